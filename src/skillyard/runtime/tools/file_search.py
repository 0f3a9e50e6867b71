"""The `glob` and `grep` tools. They show only files that the agent may read unasked."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.runtime.tools.tool import Call, Tool, text
from skillyard.system.globs import expand_braces, glob_files
from skillyard.system.processes import run
from skillyard.system.walk import CLUTTER

_FOLDER = text("Where to look. By default, the working folder.")
_LINE_CHARS = 500
_GREP_OPTIONS = (
    "--no-index",
    "--exclude-standard",
    "--no-color",
    "--no-full-name",
    "--perl-regexp",
    "-I",  # Skip binary files.
    "--line-number",
    "--null",
)


class _Match(NamedTuple):
    path: str
    line: str
    text: str


def _permitted_path(call: Call, tool: str) -> str:
    path = call.path("path")
    checks = [
        *call.access.tool(tool, call.arguments["pattern"]),
        *call.access.place(os.path.realpath(path)),
    ]
    call.require(checks)
    return path


def _listing(rows: Iterable[str]) -> str:
    shown = list(islice(rows, limits.TOOL_ROWS + 1))
    if len(shown) > limits.TOOL_ROWS:
        shown[-1] = "(There are more: narrow the search.)"
    return "\n".join(shown) or "Nothing was found."


def _glob(call: Call) -> str:
    folder = _permitted_path(call, "glob")
    pattern = call.arguments["pattern"]
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    return _listing(
        path
        for path in glob_files(pattern, folder, call.workspace.environment.files, dot=True)
        if not _is_clutter(path, folder) and call.may_read(path, within=folder)
    )


def _is_clutter(path: str, folder: str) -> bool:
    """Only the part below `folder` counts, so that one can search inside `node_modules`."""
    parts = path[len(folder) :].split(os.sep)
    return not CLUTTER.isdisjoint(parts)


def _grep(call: Call) -> str:
    path = _permitted_path(call, "grep")
    if os.path.isdir(path):
        folder = path
        include = call.arguments.get("include")
    else:
        folder, include = os.path.split(path)

    @cache
    def may_read(path: str) -> bool:
        return call.may_read(path, within=folder)

    return _listing(
        f"{match.path}:{match.line}: {match.text[:_LINE_CHARS]}"
        for match in _git_grep(call, folder, include)
        if may_read(match.path)
    )


def _git_grep(call: Call, folder: str, include: str | None) -> Iterator[_Match]:
    """git honours ignore files, and can be stopped if a pattern runs away."""
    environment = call.workspace.environment
    pattern = call.arguments["pattern"]
    command = [environment.program("git"), "grep", *_GREP_OPTIONS, "-e", pattern, "--"]
    if include:
        command += [f":(glob)**/{name}" for name in expand_braces(include)]
    finished = run(command, folder, environment.variables, seconds=limits.SHELL_BLOCK_SECONDS)
    if finished.status > 1:  # 1 means only that nothing matched.
        raise SkillyardError(f"the search failed: {finished.complaint}")
    for row in finished.output.split("\n"):
        if row.count("\0") >= 2:
            name, line, found = row.split("\0", 2)
            yield _Match(os.path.join(folder, name), line, found)


GLOB = Tool(
    name="glob",
    description="Find files by name.",
    properties={"pattern": text("A glob, such as `src/**/*.py`."), "path": _FOLDER},
    required=("pattern",),
    answer=_glob,
)
GREP = Tool(
    name="grep",
    description="Find lines in files.",
    properties={
        "pattern": text("A regular expression."),
        "path": _FOLDER,
        "include": text("A glob for file names."),
    },
    required=("pattern",),
    answer=_grep,
)
