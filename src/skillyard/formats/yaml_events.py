"""Builds a tree from libyaml's events, by the rules of a schema and within Skillyard's limits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    StreamEndEvent,
)
from yaml._yaml import CParser

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.advice import QUOTE_IT
from skillyard.formats.tree import Map, Opaque, Seq
from skillyard.formats.yaml_scalars import (
    COMPLEX_KEY,
    NULL_WORDS,
    REPEATED,
    as_key,
    as_written,
    typed,
)

_CONTROLS = "\x01-\x08\x0b\x0c\x0e-\x1f"  # All below the space but NUL, tab, LF and CR.
_NOT_IN_QUOTES = f"[{_CONTROLS}]"
_NOT_UNQUOTED = f"[{_CONTROLS}\x7f-\x84\x86-\x9f\ufffe\uffff]"
# libyaml refuses these or takes them for line breaks, while js-yaml mostly keeps them as text.
# So they are masked: moved to a private plane of Unicode while they pass through the parser.
_NEEDS_MASK = re.compile(f"[{_CONTROLS}\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PRIVATE_PLANE = 0x100000

_STANDARD = "tag:yaml.org,2002:"  # What `!!` stands for.
_TEXT_TAGS = {"!", f"{_STANDARD}str"}
_TYPED_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null", "timestamp")}
_COLLECTION_TAGS = {_STANDARD + name for name in ("map", "seq", "set", "omap", "pairs")}


def masked(char: str) -> str:
    return chr(_PRIVATE_PLANE + ord(char))


def unmasked(char: str) -> str:
    return chr(ord(char) - _PRIVATE_PLANE) if ord(char) >= _PRIVATE_PLANE else char


class _Anchor(NamedTuple):
    """`size` counts the values in it, which each alias of it adds to the document."""

    value: Any
    size: int


class Builder(ABC):
    """Reads one document. Raises PyYAML's errors for bad syntax, and FileError for the rest."""

    def __init__(self, text: str, locate: Callable[[int, int], Place]) -> None:
        text = _NEEDS_MASK.sub(lambda char: masked(char[0]), text)
        self._has_masks = not text.isascii() and ord(max(text)) >= _PRIVATE_PLANE
        self._next: Callable[[], Any] = CParser(text).get_event
        self._locate = locate
        self._anchors: dict[str, _Anchor] = {}
        self._value_count = 0

    def document(self) -> Any:
        self._next()  # The start of the stream.
        if isinstance(self._next(), StreamEndEvent):
            return None
        value = self._value(self._next(), depth=0)
        self._next()  # The end of the document.
        event = self._next()
        if not isinstance(event, StreamEndEvent):
            raise self._invalid("more text follows the end of the YAML document", event)
        return value

    @abstractmethod
    def _scalar(self, text: str, event: Any) -> Any:
        """The value of a scalar. `event.style` is empty if it has no quotes and is no block."""

    @abstractmethod
    def _mapping(self, depth: int) -> Map:
        """The mapping whose start has just been read."""

    @abstractmethod
    def _allows_collection_tag(self, tag: str) -> bool:
        """Whether a list or a mapping may have this tag."""

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event)
        count_before = self._value_count
        self._value_count += 1
        if kind is ScalarEvent:
            text = self._unmasked_text(event) if self._has_masks else event.value
            value = self._scalar(text, event)
        else:
            value = self._collection(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(value, self._value_count - count_before)
        return value

    def _alias(self, event: Any) -> Any:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            problem = "a value that starts with `*` is read as an alias, and has no anchor"
            raise self._invalid(problem, event, QUOTE_IT)
        self._value_count += anchor.size
        if self._value_count > limits.YAML_VALUES:
            problem = f"aliases expand to more than {limits.YAML_VALUES:,} values"
            raise LimitError(problem, self._place(event))
        return anchor.value

    def _unmasked_text(self, event: Any) -> str:
        text = "".join(map(unmasked, event.value))
        forbidden = _NOT_IN_QUOTES if event.style in ("'", '"') else _NOT_UNQUOTED
        if re.search(forbidden, text):
            raise self._invalid("a value holds a control character", event, "delete it")
        return text

    def _collection(self, event: Any, depth: int) -> Map | Seq:
        if depth > limits.NESTING:
            raise LimitError(f"nested more than {limits.NESTING} levels deep", self._place(event))
        if event.tag is not None and not self._allows_collection_tag(event.tag):
            raise self._unknown_tag(event)
        if type(event) is MappingStartEvent:
            return self._mapping(depth)
        sequence = Seq()
        item = self._next()
        while type(item) is not SequenceEndEvent:
            sequence.add(self._value(item, depth), self._place(item))
            item = self._next()
        return sequence

    def _place(self, event: Any) -> Place:
        return self._locate(event.start_mark.line, event.start_mark.column)

    def _invalid(self, problem: str, event: Any, help: str | None = None) -> FileError:
        return FileError("yaml_invalid", problem, self._place(event), help)

    def _unknown_tag(self, event: Any) -> FileError:
        problem = "a value that starts with `!` is read as a tag, and this one is unknown"
        return self._invalid(problem, event, QUOTE_IT)


class JsYamlBuilder(Builder):
    """Types scalars, follows `<<`, and refuses an unknown tag or a repeated key."""

    def _scalar(self, text: str, event: Any) -> Any:
        if event.tag is None:
            return text if event.style else typed(text)
        if event.tag in _TEXT_TAGS:
            return text if text or event.style else None
        if event.tag == f"{_STANDARD}binary":
            return Opaque("binary data", text)
        if event.tag in _TYPED_TAGS:
            value = typed(text)
            if not isinstance(value, str):
                return value
        raise self._unknown_tag(event)

    def _allows_collection_tag(self, tag: str) -> bool:
        return tag == "!" or tag in _COLLECTION_TAGS

    def _mapping(self, depth: int) -> Map:
        mapping = Map()
        own_keys = set()  # A key that `<<` brought in may be given again.
        event = self._next()
        while type(event) is not MappingEndEvent:
            key = self._value(event, depth)
            if type(key) is not str:
                key = as_key(key)
            value = self._value(self._next(), depth)
            if key == "<<" and not getattr(event, "style", None):
                self._merge(mapping, value, event)
            elif key in own_keys:
                raise self._invalid(f"the key `{key}` is repeated", event, "keep one of the two")
            else:
                own_keys.add(key)
                mapping.put(key, value, self._place(event))
            event = self._next()
        return mapping

    def _merge(self, mapping: Map, value: Any, event: Any) -> None:
        sources = value if isinstance(value, Seq) else [value]
        for source in sources:
            if not isinstance(source, Map):
                raise self._invalid("`<<` needs a mapping", event)
            for key, item, place in source.entries():
                if key not in mapping:
                    mapping.put(key, item, place)


class AsWrittenBuilder(Builder):
    """Keeps scalars as text whatever their tag, gives `<<` no meaning, and marks repeated keys."""

    def _scalar(self, text: str, event: Any) -> Any:
        if event.style:
            return text
        if event.tag is None or not text:
            return as_written(text)
        if event.tag != f"{_STANDARD}null":
            return text
        if text not in NULL_WORDS:
            raise self._invalid("a value that is tagged `!!null` is not null", event, QUOTE_IT)
        return as_written(text)

    def _allows_collection_tag(self, tag: str) -> bool:
        return True

    def _mapping(self, depth: int) -> Map:
        mapping = Map()
        event = self._next()
        while type(event) is not MappingEndEvent:
            key = self._value(event, depth)
            key = COMPLEX_KEY if isinstance(key, Map | Seq) else as_key(key)
            value = self._value(self._next(), depth)
            mapping.put(key, REPEATED if key in mapping else value, self._place(event))
            event = self._next()
        return mapping
