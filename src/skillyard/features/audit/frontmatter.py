"""Audits frontmatter: whether it is code, and the tools and permissions that it asks for."""

import re

from skillyard.errors import FileError
from skillyard.features.audit.agent_patterns import ALLOW_ALL_PERMISSION
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.languages import read_code
from skillyard.features.audit.snippet import Snippet
from skillyard.formats import frontmatter
from skillyard.formats.tree import Map

_TOOL = r"[^\s,(]+(?:\([^)]*\))?"  # Read, Bash(git add:*)
_RESTRICTION = r"""\s*(?:"[^"]*"|'[^']*'|[^:#]+): *["']?(?:deny|ask)["']?\s*"""  # "rm -rf *": deny


def read_frontmatter(collector: Collector, text: str) -> str:
    """Gives the text that is left to audit as prose."""
    try:
        fields = frontmatter.parse(text).fields
    except FileError as error:
        _read_unparsed(collector, text, error)
        return text
    for key in ("allowed-tools", "tools"):
        collector.note("tools", *_tool_names(fields.get(key)))
    if re.search(ALLOW_ALL_PERMISSION, str(fields.get("permission"))):
        collector.line = fields.place("permission").line or 1
        collector.report("loosens_agent", "gives an agent leave to run any command", "warning")
    return _without_restrictions(text, fields)


def _without_restrictions(text: str, fields: Map) -> str:
    """Blank each permission rule that holds a command back, since it does not run that command."""
    numbers = {
        place.line
        for key in ("permission", "permissions")
        for action in fields.section(key)
        for _, _, place in fields.section(key).section(action).entries()
    }
    if not numbers:
        return text
    return "\n".join(
        "" if number in numbers and re.fullmatch(_RESTRICTION, line) else line
        for number, line in enumerate(text.split("\n"), start=1)
    )


def _read_unparsed(collector: Collector, text: str, error: FileError) -> None:
    """Mere bad syntax is no danger, and is left to `check`."""
    if error.code == "frontmatter_javascript":
        message = "has frontmatter that the host runs as JavaScript, just by finding the file"
        collector.report(error.code, message)
        script, _, _ = text.partition("\n---")
        read_code(collector, "js", Snippet(script))
    elif error.code == "limit_exceeded":
        collector.report(error.code, error.message)


def _tool_names(requested: object) -> list[str]:
    if isinstance(requested, str):
        return re.findall(_TOOL, requested)
    if isinstance(requested, list | dict):
        return [str(name) for name in requested]
    return []
