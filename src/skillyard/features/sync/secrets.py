"""Whether an MCP server's entry has a credential written in it."""

import re
import shlex

from skillyard.formats.command_secrets import holds_secret
from skillyard.formats.secrets import find_secrets
from skillyard.records.portable import Phrase, PortableServer

_VARIABLE = "$VARIABLE"
# A switch or a path is no secret, whatever its name.
_HARMLESS_VALUE = r"(?i)true|false|none|[01]?|(?:\.{0,2}|~)/[\w./-]*"
# These say something about a credential, and are not one: AUTH_MODE, TOKEN_URL, MAX_TOKENS
_HARMLESS_NAME = r"(?i).*[_-](?:mode|type|method|provider|url|host|file|dir|tokens|ttl|timeout)"
_PASSWORD_IN_URL = r"://[^\s/@:]*:(?!\$VARIABLE@)[^\s/@]+@"
_KEY_IN_URL = r"/(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{32,}(?![\w.-])"


def literal_secret(server: PortableServer) -> str | None:
    """The part of the entry that has one. A variable's default counts as written."""
    parts = {"its command": " ".join(map(_as_word, server.command)), "its URL": _text(server.url)}
    for values, form in ((server.variables, "{}={}"), (server.headers, "{}: {}")):
        for key, value in values.items():
            text = _text(value)
            is_harmless = re.fullmatch(_HARMLESS_VALUE, text) or re.fullmatch(_HARMLESS_NAME, key)
            parts[f"`{key}`"] = text if is_harmless else form.format(key, text)
    for name, text in parts.items():
        is_in_url = re.search(_PASSWORD_IN_URL, text) or re.search(_KEY_IN_URL, text)
        if is_in_url or find_secrets(text) or holds_secret(text):
            return name
    return None


def _text(value: Phrase) -> str:
    """A `$` that is only text must not pass for a variable."""
    return "".join(
        part.replace("$", "S") if isinstance(part, str) else part.default or _VARIABLE
        for part in value
    )


def _as_word(value: Phrase) -> str:
    text = _text(value)
    # As a variable it passes, wherever it stands.
    return _VARIABLE if re.fullmatch(_HARMLESS_VALUE, text) else shlex.quote(text)
