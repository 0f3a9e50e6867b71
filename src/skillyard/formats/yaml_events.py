"""Builds a tree from libyaml's events, with js-yaml 3's rules and Skillyard's limits."""

import re
from collections.abc import Callable
from typing import Any

from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml import StreamEndEvent as EndOfText
from yaml._yaml import CParser

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map, Opaque, Seq
from skillyard.formats.yaml_scalars import as_key, typed

# libyaml refuses these or takes them for line breaks, while js-yaml mostly keeps them as text.
# They pass through the parser moved to a private plane.
_AWKWARD = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLANE = 0x100000
_NOT_IN_QUOTES = "[\x01-\x08\x0b\x0c\x0e-\x1f]"
_NOT_BARE = "[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]"
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", f"{_STANDARD}str"}
_TYPED_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null", "timestamp")}
_COLLECTION_TAGS = {None, "!", *(_STANDARD + n for n in ("map", "seq", "set", "omap", "pairs"))}


def masked(char: str) -> str:
    return chr(_PLANE + ord(char))


class Builder:
    """Reads one document. Raises PyYAML's errors for bad syntax, and FileError for the rest."""

    def __init__(self, text: str, locate: Callable[[int, int], Place]) -> None:
        text = _AWKWARD.sub(lambda char: masked(char[0]), text)
        self._masked = not text.isascii() and ord(max(text)) >= _PLANE
        self._next: Callable[[], Any] = CParser(text).get_event
        self._locate = locate
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        self._next()
        if isinstance(self._next(), EndOfText):
            return None
        value = self._value(self._next(), depth=0)
        self._next()
        if not isinstance(event := self._next(), EndOfText):
            raise self._invalid("more text follows the end of the YAML document", event)
        return value

    def _place(self, event: Any) -> Place:
        return self._locate(event.start_mark.line, event.start_mark.column)

    def _invalid(self, problem: str, event: Any, help: str | None = None) -> FileError:
        return FileError("yaml_invalid", problem, self._place(event), help)

    def _value(self, event: Any, depth: int) -> Any:
        kind, before = type(event), self._values
        if kind is AliasEvent:
            return self._alias(event)
        self._values += 1
        value = self._scalar(event) if kind is ScalarEvent else self._collection(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            problem = "a value that starts with `*` is read as an alias, and has no anchor"
            raise self._invalid(problem, event, "put the value in double quotes")
        value, size = self._anchors[event.anchor]
        self._values += size
        if self._values > limits.YAML_VALUES:
            problem = f"aliases expand to more than {limits.YAML_VALUES:,} values"
            raise LimitError(problem, self._place(event))
        return value

    def _scalar(self, event: Any) -> Any:
        text = self._unmasked(event) if self._masked else event.value
        if event.tag is None:
            return text if event.style else typed(text)
        if event.tag in _TEXT_TAGS:
            return text if text or event.style else None
        if event.tag in _TYPED_TAGS and not isinstance(value := typed(text), str):
            return value
        if event.tag == f"{_STANDARD}binary":
            return Opaque("binary data", text)
        raise self._unknown_tag(event)

    def _unmasked(self, event: Any) -> str:
        text = "".join(chr(ord(c) - _PLANE) if ord(c) >= _PLANE else c for c in event.value)
        if re.search(_NOT_IN_QUOTES if event.style in ("'", '"') else _NOT_BARE, text):
            raise self._invalid("a value holds a control character", event, "delete it")
        return text

    def _unknown_tag(self, event: Any) -> FileError:
        problem = "a value that starts with `!` is read as a tag, and this one is unknown"
        return self._invalid(problem, event, "put the value in double quotes")

    def _collection(self, event: Any, depth: int) -> Map | Seq:
        if depth > limits.NESTING:
            raise LimitError(f"nested more than {limits.NESTING} levels deep", self._place(event))
        if event.tag not in _COLLECTION_TAGS:
            raise self._unknown_tag(event)
        if type(event) is MappingStartEvent:
            return self._mapping(depth)
        sequence = Seq()
        while type(item := self._next()) is not SequenceEndEvent:
            sequence.add(self._value(item, depth), self._place(item))
        return sequence

    def _mapping(self, depth: int) -> Map:
        mapping, own = Map(), set()
        while type(event := self._next()) is not MappingEndEvent:
            key = self._value(event, depth)
            key = key if type(key) is str else as_key(key)
            value = self._value(self._next(), depth)
            if key == "<<" and not getattr(event, "style", None):
                self._merge(mapping, value, event)
            elif key in own:
                raise self._invalid(f"the key `{key}` is repeated", event, "keep one of the two")
            else:
                own.add(key)
                mapping.put(key, value, self._place(event))
        return mapping

    def _merge(self, mapping: Map, value: Any, event: Any) -> None:
        for source in value if isinstance(value, Seq) else [value]:
            if not isinstance(source, Map):
                raise self._invalid("`<<` needs a mapping", event)
            for key, item, place in source.entries():
                if key not in mapping:
                    mapping.put(key, item, place)
