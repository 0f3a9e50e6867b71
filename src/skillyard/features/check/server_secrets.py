"""Finds a credential in the entry of an MCP server that a project shares.

`sync` holds back whatever could be one. A finding has to be surer, so it needs a known form of
token, or a generated-looking value under a name that says what it is.
"""

import re
from collections.abc import Iterable, Iterator

from skillyard.errors import Diagnostic, Place
from skillyard.features.check.ignored_paths import ignored_paths
from skillyard.formats.regex import any_of
from skillyard.formats.secrets import find_secrets
from skillyard.formats.tree import Map, shown
from skillyard.records.items import Item
from skillyard.system.environment import Environment

_NAME = r"(?:token|secret|password|passwd|authorization|(?:api|access|secret|private)[_-]?key|_pat)"
_GENERATED = r"(?=[\w.+/=-]{0,200}?\d)(?=[\w.+/=-]{0,200}?[a-z])\w[\w.+/=-]{11,}"
_LOCAL_HOST = r"(?:localhost|127\.|host\.docker\.internal|[\w-]+(?![\w.-]))"
_CREDENTIAL = any_of(
    rf"{_NAME}(?:[=:] ?| )(?:(?:bearer|basic|token) )?(?P<named>{_GENERATED})",  # API_KEY=a1b2...
    rf"://[^\s/@:]*:(?P<password>[^\s/@$<{{]{{6,}})@(?!{_LOCAL_HOST})",  # db://me:a1b2c3@host.org
)
_STAND_IN = r"(?i)your|example|placeholder|change|replace|dummy|fake|test|local|x{4}|passw|[_-]here"


def check_secrets(items: Iterable[Item], environment: Environment) -> Iterator[Diagnostic]:
    found = []
    for item in items:
        definition = item.runs[0].definition
        if item.kind == "mcp" and item.project_folder and isinstance(definition, Map):
            found += [(item, key, place) for key, place in _secrets_in(definition)]
    ignored = ignored_paths([item.place.path or "" for item, _, _ in found], environment)
    for item, key, place in found:
        if item.place.path not in ignored:
            problem = f"the MCP server `{item.id}` has a credential written in `{key}`"
            help = "replace the credential, and have the entry read it from an environment variable"
            yield Diagnostic(
                "secret_in_config", "warning", problem, item.place.path, place.line, help=help
            )


def _secrets_in(settings: Map) -> Iterator[tuple[str, Place]]:
    for key, value, place in settings.entries():
        if isinstance(value, Map):
            yield from _secrets_in(value)
            continue
        words = value if isinstance(value, list) else [value]
        text = " ".join(shown(word) for word in words if isinstance(word, str))
        if _has_credential(f"{shown(key)}={text}"):
            yield shown(key), place


def _has_credential(text: str) -> bool:
    values = (found["named"] or found["password"] for found in re.finditer(_CREDENTIAL, text, re.I))
    return bool(find_secrets(text)) or any(not re.search(_STAND_IN, value) for value in values)
