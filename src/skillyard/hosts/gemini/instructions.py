"""Gemini CLI's instruction files, with their imports."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from skillyard.core.host import Source
from skillyard.core.instructions import passed_over
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.tree import Map
from skillyard.hosts.shared.reading import outside_code
from skillyard.system.environment import Environment
from skillyard.system.files import read_text
from skillyard.system.paths import ancestors, is_within
from skillyard.system.worktree import find_worktree

_USUAL = "GEMINI.md"
_IMPORT_LEVELS = 5


def pick(
    environment: Environment,
    home: str,
    extensions: Mapping[str, Map],
    named: object,
    notes: list[Diagnostic],
    *,
    is_trusted: bool,
) -> list[Source]:
    names = list(dict.fromkeys([*_names(named), _USUAL]))
    walk = ancestors(environment.cwd, environment.worktree or environment.cwd)[::-1]
    project = [os.path.join(folder, name) for folder in walk for name in names]
    own = [os.path.join(home, name) for name in names]
    for folder, manifest in extensions.items():
        own += (
            os.path.join(folder, name)
            for name in _names(manifest.get("contextFileName")) or [_USUAL]
        )
    if not is_trusted:
        notes += passed_over(project, "Gemini CLI does not trust this folder")
    if "AGENTS.md" not in names:
        shared = (os.path.join(folder, "AGENTS.md") for folder in walk)
        notes += passed_over(
            shared, "the host does not know this name", "add it to `context.fileName`"
        )
    starts = [
        *(Source(path, None) for path in own),
        *(Source(path, walk[0]) for path in project if is_trusted),
    ]
    seen: set[str] = set()

    def with_imports(source: Source, top: str, level: int) -> Iterator[Source]:
        if (
            not os.path.isfile(source.location)
            or (real := os.path.realpath(source.location)) in seen
        ):
            return
        seen.add(real)
        yield source
        with suppress(FileError):
            for name in re.findall(r"(?:^|\s)@([a-zA-Z./][^\s\0]*)", outside_code(read_text(real))):
                path = os.path.normpath(os.path.join(os.path.dirname(source.location), name))
                if level == _IMPORT_LEVELS:
                    notes.extend(passed_over([path], f"imports go {_IMPORT_LEVELS} levels deep"))
                elif not is_within(os.path.realpath(path), os.path.realpath(top)):
                    notes.extend(passed_over([path], "an import must stay in the project"))
                else:
                    yield from with_imports(source._replace(location=path), top, level + 1)

    tops = (os.path.dirname(source.location) for source in starts)
    return [
        s
        for start, top in zip(starts, tops, strict=True)
        for s in with_imports(start, find_worktree(top, environment.files) or top, 0)
    ]


def _names(value: object) -> list[str]:
    return [
        name
        for name in (value if isinstance(value, list) else [value])
        if isinstance(name, str) and "\0" not in name
    ]
