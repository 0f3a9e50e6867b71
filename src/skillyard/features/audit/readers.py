"""Chooses the reader for a piece of code."""

import textwrap

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.python import read_python
from skillyard.features.audit.scripts import read_javascript, read_powershell
from skillyard.features.audit.shell import read_shell

_READERS = {
    **dict.fromkeys(
        ["sh", "bash", "zsh", "dash", "ksh", "fish", "shell", "console", "terminal", "command"],
        read_shell,
    ),
    **dict.fromkeys(["py", "python", "python3"], read_python),
    **dict.fromkeys(
        ["js", "mjs", "cjs", "ts", "javascript", "typescript", "node", "bun", "deno"],
        read_javascript,
    ),
    **dict.fromkeys(["ps1", "powershell", "pwsh", "bat", "cmd"], read_powershell),
}


def knows(language: str) -> bool:
    return language in _READERS


def read_code(
    collector: Collector, language: str, text: str, line: int, *, is_one_place: bool = False
) -> bool:
    """Whether the code was understood in full."""
    if not (reader := _READERS.get(language)):
        return False
    if reader is read_shell:
        read_powershell(collector, text, line, is_one_place=is_one_place)
    code = textwrap.dedent(text) if reader is read_python and text.startswith((" ", "\t")) else text
    return reader(collector, code, line, is_one_place=is_one_place)
