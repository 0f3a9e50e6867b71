"""Finds the shell for a command's blocks, a model's commands and a test's checks."""

import os
from collections.abc import Iterator

from skillyard.errors import SkillyardError
from skillyard.system.environment import Environment

# A bash.exe in one of these folders starts Linux, which has other paths and none of our variables.
_WSL_FOLDERS = ("system32", "sysnative", "windowsapps")


def shell_path(environment: Environment, variable: str | None = None) -> str:
    """`variable` is the one in which a host lets users of Windows name their Git Bash."""
    if os.name != "nt":
        return environment.program("bash", "sh")
    for path in _windows_candidates(environment, variable):
        # A relative path would mean the project's own.
        if os.path.isabs(path) and os.path.isfile(path):
            return os.path.normpath(path)
    help = "install Git for Windows" + (f", or set {variable} to its bash.exe" if variable else "")
    raise SkillyardError("this needs Git Bash", code="program_missing", help=help)


def _windows_candidates(environment: Environment, variable: str | None) -> Iterator[str]:
    if variable:
        yield environment.variables.get(variable, "")
    # Git's installer puts `Git\cmd\git.exe` on PATH, but not `Git\bin\bash.exe`.
    for git in environment.programs("git"):
        yield os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "bash.exe")
    yield os.path.join(environment.variables.get("PROGRAMFILES", ""), "Git", "bin", "bash.exe")
    for bash in environment.programs("bash"):
        if os.path.basename(os.path.dirname(bash)).lower() not in _WSL_FOLDERS:
            yield bash
