"""Which script a package manager's command runs, and which scripts the project's packages have."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from skillyard.features.check.references.project import Project, keys_of

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MANIFEST = "package.json"
_CHOOSES_PACKAGE = (
    "--filter",
    "-F",
    "--workspace",
    "workspace",
    "--prefix",
    "--dir",
    "-C",
    "--cwd",
)
_SWITCHES = ("-r", "--recursive", "-s", "--silent", "--workspaces", "--parallel", "--bun")
_NAME = re.compile(r"[a-z][\w-]*(?::[\w-]+)*")
# Where another word could be the manager's own command or an installed program, these are not.
_USUAL_SCRIPT = re.compile(r".+:.+|build|dev|test|lint|format|type-?check|e2e|coverage")


class Call(NamedTuple):
    """`package` is a name, a folder or a filter, if the command gives one."""

    script: str
    package: str | None


class _Package(NamedTuple):
    folder: str
    name: object
    scripts: set[str]


def bears_on_scripts(name: str) -> bool:
    return name.startswith(_MANIFEST)


def script_called(words: list[str]) -> Call | None:
    """None unless the command can only mean a script."""
    manager, *rest = words
    if "--if-present" in rest:
        return None
    rest = [part for word in rest for part in (word.split("=", 1) if word[0] == "-" else [word])]
    choosers = (*_CHOOSES_PACKAGE, "-w") if manager == "npm" else _CHOOSES_PACKAGE
    package = None
    plain: list[str] = []
    remaining = iter(rest)
    for word in remaining:
        if word == "--" or (plain and plain != ["run"] and manager != "npm"):
            break  # What follows is for the script.
        if word in choosers:
            package = next(remaining, "").strip("\"'")
        elif word not in (*_SWITCHES, "-w"):
            plain.append(word)
    has_run = plain[:1] in (["run"], ["run-script"])
    script = next(iter(plain[1:] if has_run else plain), "")
    if not _NAME.fullmatch(script):
        return None
    is_usual = bool(_USUAL_SCRIPT.fullmatch(script))
    if has_run:
        is_script = manager in ("npm", "pnpm") or is_usual
    elif manager == "npm":
        is_script = script == "test"
    else:
        is_builtin = manager == "bun" and script in ("test", "build")
        is_script = not is_builtin and is_usual
    return Call(script, package) if is_script else None


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project

    def scripts_for(self, call: Call) -> set[str] | None:
        """The scripts that the call could reach. None if that cannot be told."""
        if not self._all:
            return None
        if call.package is None:
            # The text may have named any folder to run it in, even after a sample's `cd`.
            return self._every_script
        ending = os.sep + os.path.normpath(call.package)
        chosen = [p for p in self._all if p.name == call.package or p.folder.endswith(ending)]
        if not chosen:
            return None
        named = [p for p in self._all if str(p.name).endswith(f"/{call.package}")]
        return {script for package in (*chosen, *named) for script in package.scripts}

    @cached_property
    def _every_script(self) -> set[str]:
        return {script for package in self._all for script in package.scripts}

    @cached_property
    def _all(self) -> list[_Package]:
        paths = self._project.ending_in(_MANIFEST)
        manifests = ((path, self._project.json_object(path)) for path in paths)
        return [
            _Package(os.path.dirname(path), fields.get("name"), keys_of(fields.get("scripts")))
            for path, fields in manifests
            if fields
        ]
