"""Chooses the reader for a piece of code by its language."""

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.javascript import read_javascript
from skillyard.features.audit.powershell import read_powershell
from skillyard.features.audit.python import read_python
from skillyard.features.audit.shell import read_shell
from skillyard.features.audit.snippet import Snippet

# A language is named by a file's extension, a code fence's label or an interpreter.
_SHELL = {"sh", "bash", "zsh", "dash", "ksh", "fish", "shell", "console", "terminal", "command"}
_PYTHON = {"py", "python", "python3"}
_JAVASCRIPT = {"js", "mjs", "cjs", "ts", "javascript", "typescript", "node", "bun", "deno"}
_POWERSHELL = {"ps1", "powershell", "pwsh", "bat", "cmd"}
KNOWN_LANGUAGES = _SHELL | _PYTHON | _JAVASCRIPT | _POWERSHELL


def read_code(collector: Collector, language: str, snippet: Snippet) -> bool:
    """Audit the code. Returns False if the language is unknown, or part of it did not parse."""
    if language in _SHELL:
        # Blocks that are labelled as shell often hold the commands for Windows too.
        read_powershell(collector, snippet)
        return _read_shell(collector, snippet)
    if language in _PYTHON:
        return read_python(collector, snippet, _read_shell)
    if language in _JAVASCRIPT:
        read_javascript(collector, snippet, _read_shell)
        return True
    if language in _POWERSHELL:
        read_powershell(collector, snippet)
        return True
    return False


def _read_shell(collector: Collector, snippet: Snippet) -> bool:
    return read_shell(collector, snippet, read_code)
