"""The `glob` and `grep` tools. They show only files that the agent may read unasked."""

import os
from collections.abc import Iterable
from functools import cache
from itertools import islice

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.runtime.tools.tool import Call, Tool, text
from skillyard.system.globs import expand_braces, glob_files
from skillyard.system.processes import run
from skillyard.system.walk import CLUTTER

_FOLDER = text("Where to look. By default, the working folder.")


def _start(call: Call, tool: str) -> str:
    path = call.path("path")
    access = call.access
    call.require(
        [*access.tool(tool, call.arguments["pattern"]), *access.place(os.path.realpath(path))]
    )
    return path


def _rows(rows: Iterable[str]) -> str:
    shown = list(islice(rows, limits.TOOL_ROWS + 1))
    more = ["(There are more: narrow the search.)"] if shown[limits.TOOL_ROWS :] else []
    return "\n".join(shown[: limits.TOOL_ROWS] + more) or "Nothing was found."


def _glob(call: Call) -> str:
    folder, pattern = _start(call, "glob"), call.arguments["pattern"]
    paths = glob_files(
        pattern if "/" in pattern else f"**/{pattern}",
        folder,
        call.workspace.environment.files,
        dot=True,
    )
    tidy = (path for path in paths if CLUTTER.isdisjoint(path[len(folder) :].split(os.sep)))
    return _rows(path for path in tidy if call.may_read(path, within=folder))


def _grep(call: Call) -> str:
    """Through git, which honours ignore files and can be stopped if a pattern runs away."""
    path, environment = _start(call, "grep"), call.workspace.environment
    folder, only = (
        (path, call.arguments.get("include")) if os.path.isdir(path) else os.path.split(path)
    )
    options = [
        "--no-index",
        "--exclude-standard",
        "--no-color",
        "--no-full-name",
        "-PInz",
        "-e",
        call.arguments["pattern"],
    ]
    names = [f":(glob)**/{name}" for name in expand_braces(only)] if only else []
    command = [environment.program("git"), "grep", *options, "--", *names]
    finished = run(command, folder, environment.variables, seconds=limits.SHELL_BLOCK_SECONDS)
    if finished.status > 1:
        raise SkillyardError(f"the search failed: {finished.complaint}")
    matches = (line.split("\0", 2) for line in finished.output.split("\n") if line.count("\0") > 1)
    may_read = cache(lambda name: call.may_read(os.path.join(folder, name), within=folder))
    return _rows(
        f"{os.path.join(folder, name)}:{line}: {found[:500]}"
        for name, line, found in matches
        if may_read(name)
    )


GLOB = Tool(
    "glob",
    "Find files by name.",
    {"pattern": text("A glob, such as `src/**/*.py`."), "path": _FOLDER},
    ("pattern",),
    _glob,
)
GREP = Tool(
    "grep",
    "Find lines in files.",
    {
        "pattern": text("A regular expression."),
        "path": _FOLDER,
        "include": text("A glob for file names."),
    },
    ("pattern",),
    _grep,
)
