"""What pi requires of an entry in mcp.json. It drops a faulty entry, and keeps the others."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from skillyard.formats.tree import Map

OVERRIDE_KEYS = ("enabled", "exposure", "toolExposure")
_EXPOSURES = ("codemode", "codemode-deferred", "deferred", "direct", "hidden")
# For each key, a test and the words for what passes it.
_Fields = Mapping[str, tuple[Callable[[Any], object], str]]


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_text_map(value: object) -> bool:
    return isinstance(value, Map) and all(map(_is_text, value.values()))


def _is_exposure_map(value: object) -> bool:
    return isinstance(value, Map) and all(each in _EXPOSURES for each in value.values())


_COMMON: _Fields = {
    "enabled": (lambda value: isinstance(value, bool), "true or false"),
    "description": (_is_text, "text"),
    "timeout": (lambda value: type(value) in (int, float) and value > 0, "a positive number"),
    "exposure": (lambda value: value in _EXPOSURES, "codemode, deferred, direct or hidden"),
    "toolExposure": (_is_exposure_map, "an object of exposures"),
}
_LOCAL: _Fields = {
    "args": (_is_text_list, "a list of texts"),
    "env": (_is_text_map, "an object of texts"),
    "cwd": (_is_text, "text"),
}
_REMOTE: _Fields = {
    "url": (lambda value: re.match(r"(?i)\s*https?:/*[^/\s]", value), "an http or https URL"),
    "headers": (_is_text_map, "an object of texts"),
    "oauth": (lambda value: isinstance(value, Map), "an object"),
    "auth": (lambda value: isinstance(value, Map) and value.get("provider"), "a provider's name"),
}


def is_override(entry: Map) -> bool:
    return entry.keys().isdisjoint(("command", "url", "type"))


def fault_in(entry: Map) -> str | None:
    if entry.get("type") == "sse":
        return "pi does not speak the `sse` transport"
    if _is_text(entry.get("url")) and entry.get("type", "http") in ("http", "streamable-http"):
        fields = {**_COMMON, **_REMOTE}
    elif _is_text(entry.get("command")) and entry.get("type", "stdio") == "stdio":
        fields = {**_COMMON, **_LOCAL}
    else:
        return "it needs a `command` (type `stdio`) or a `url` (type `http`), as text"
    for key, (is_sound, wanted) in fields.items():
        if key in entry and not is_sound(entry[key]):
            return f"`{key}` must be {wanted}"
    return None
