"""The text of a request to a model, in any of the APIs that hosts speak."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillyard.records.measuring import Size

_PROMPT_KEYS = ("system", "systemInstruction", "instructions", "messages", "input", "contents")
_TOOL_KEYS = ("tools", "functionDeclarations")
# These steer the API, and the model does not read their values.
_ENVELOPE_KEYS = ("type", "role", "id", "cache_control")


class Tool(NamedTuple):
    """`text` is its whole definition, as compact JSON."""

    name: str
    description: str
    text: str


class Request:
    """`texts` are the strings of the system prompt and the messages, in order."""

    def __init__(self, body: Mapping[str, Any]) -> None:
        self.texts: list[str] = []
        self.tools = list(_tools(body.get("tools")))
        self._read([body.get(key) for key in _PROMPT_KEYS])
        # No text of a host holds this character, so a search cannot run from one into the next.
        self.text = "\0".join(self.texts)

    @property
    def size(self) -> Size:
        return Size.of("".join([*self.texts, *(tool.text for tool in self.tools)]))

    @property
    def tool_texts(self) -> list[tuple[str, str]]:
        """Each tool's name, with its whole definition."""
        return [(tool.name, tool.text) for tool in self.tools]

    def has_line(self, line: str) -> bool:
        return any(line in text.splitlines() for text in self.texts)

    def _read(self, value: object) -> None:
        if isinstance(value, str):
            self.texts.append(value)
        elif isinstance(value, list):
            for entry in value:
                self._read(entry)
        elif isinstance(value, dict):
            for key, entry in value.items():
                if key in _TOOL_KEYS:
                    self.tools += _tools(entry)
                elif key not in _ENVELOPE_KEYS:
                    self._read(entry)


def _tools(definitions: object) -> Iterator[Tool]:
    for definition in definitions if isinstance(definitions, list) else []:
        if not isinstance(definition, dict):
            continue
        if "functionDeclarations" in definition:
            yield from _tools(definition["functionDeclarations"])
        else:
            named = definition.get("function") or definition
            text = json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
            yield Tool(str(named.get("name", "")), str(named.get("description", "")), text)
