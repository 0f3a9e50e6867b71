"""Which files of a plugin's npm package can run, as opposed to its tests and docs."""

import os
from collections.abc import Iterator
from typing import Any

from skillyard.core.code import JAVASCRIPT, loaded_code
from skillyard.core.config.plain_json import object_in
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.files import Files
from skillyard.system.walk import files_below

_MANIFEST = "package.json"
_DEPENDENCIES = "node_modules"
_IDLE_FOLDERS = frozenset({".github", "test", "tests", "__tests__", "doc", "docs", "examples"})
_IDLE_ENDINGS = (".map", ".d.ts", ".test.js", ".test.ts", ".spec.js", ".spec.ts")


def is_package(path: str, files: Files) -> bool:
    return files.is_file(os.path.join(path, _MANIFEST))


def dependencies(package: str, files: Files) -> list[str]:
    names = _manifest(package, files).get("dependencies")
    return list(names) if isinstance(names, dict) else []


def idle_parts(package: str, environment: Environment) -> frozenset[str]:
    """What is there for people or for development, and that no code of the package loads."""
    files = environment.files
    paths = files_below(package, files, skip=frozenset({".git", _DEPENDENCIES}))
    idle = {path for path in paths if _is_idle(path, package, files)}
    manifest = _manifest(package, files)
    entries = _texts([manifest.get(key) for key in ("main", "module", "exports", "bin")])
    starts = [environment.resolve(entry, package) for entry in entries]
    starts += (path for path in paths if path not in idle and path.endswith(JAVASCRIPT))
    inside = environment._replace(cwd=files.realpath(package), worktree=None)
    loaded: set[str] = set()
    for start in starts:
        if files.is_file(start) and files.realpath(start) not in loaded:
            loaded.update(loaded_code(start, inside).files)
    unused = (path for path in idle if files.realpath(path) not in loaded)
    return frozenset([*unused, os.path.join(package, _DEPENDENCIES)])


def _is_idle(path: str, package: str, files: Files) -> bool:
    *folders, name = os.path.relpath(path, package).split(os.sep)
    for depth, folder in enumerate(folders, start=1):
        if folder in _IDLE_FOLDERS:
            return True
        # A model reads a skill's own docs and examples, and is told to run its scripts.
        if files.is_file(os.path.join(package, *folders[:depth], SKILL_FILE)):
            return False
    is_prose = not folders and name.endswith(".md") and name != SKILL_FILE
    return is_prose or name.endswith(_IDLE_ENDINGS)


def _texts(value: object) -> Iterator[str]:
    """The strings at any depth, since `exports` nests its paths by condition."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _manifest(package: str, files: Files) -> dict[str, Any]:
    return object_in(os.path.join(package, _MANIFEST), files)
