"""Whether an MCP server's entry has a credential written in it."""

import re
import shlex

from skillyard.formats.command_secrets import holds_secret
from skillyard.formats.secrets import find_secrets
from skillyard.records.portable import Phrase, PortableServer

# A switch, a number or a path is no secret, whatever its name.
_HARMLESS = r"(?i)true|false|none|\d{0,6}|(?:\.{0,2}|~)/[\w./-]*"
_IN_URL = r"://[^\s/@$]+:[^\s/@$]+@|/(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{32,}(?![\w.-])"


def literal_secret(server: PortableServer) -> str | None:
    """The part of the entry that has one. A variable's default counts as written."""
    parts = {"its command": " ".join(map(_as_word, server.command)), "its URL": _text(server.url)}
    for values, form in ((server.variables, "{}={}"), (server.headers, "{}: {}")):
        for key, value in values.items():
            if not re.fullmatch(_HARMLESS, _text(value)):
                parts[f"`{key}`"] = form.format(key, _text(value))
    for name, text in parts.items():
        if find_secrets(text) or holds_secret(text) or re.search(_IN_URL, text):
            return name
    return None


def _text(value: Phrase) -> str:
    return "".join(
        part if isinstance(part, str) else part.default or f"${part.name}" for part in value
    )


def _as_word(value: Phrase) -> str:
    text = _text(value)
    # As a variable it passes, wherever it stands.
    return "$HARMLESS" if re.fullmatch(_HARMLESS, text) else shlex.quote(text)
