"""YAML 1.2 as the `yaml` package for JavaScript reads it, which is stricter than libyaml."""

from collections.abc import Callable
from typing import Any

from yaml import MappingEndEvent, MappingStartEvent, ScalarEvent

from skillyard.errors import Place
from skillyard.formats.tree import Map, Seq
from skillyard.formats.yaml_events import Builder, unmasked
from skillyard.formats.yaml_scalars import as_key, core_typed

_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
_QUOTES = ("'", '"')


class CoreBuilder(Builder):
    """An unknown tag is no fault, `<<` is an ordinary key, and a repeated key is refused."""

    def __init__(self, text: str, locate: Callable[[int, int], Place]) -> None:
        super().__init__(text, locate)
        self._lines = text.split("\n")
        self._read_event = self._next
        self._next = self._remember_next
        self._last: Any = None
        # The column of the keys of the nearest mapping that has no braces.
        self._indent = -1

    def _remember_next(self) -> Any:
        self._last = self._read_event()
        return self._last

    def _unmasked_text(self, event: Any) -> str:
        return "".join(map(unmasked, event.value))

    def _scalar(self, text: str, event: Any) -> Any:
        if event.style in _QUOTES:
            self._require_sound_layout(event, closers=())
        is_typed = event.tag in _TYPED_TAGS if event.tag else not event.style
        return core_typed(text) if is_typed else text

    def _allows_collection_tag(self, tag: str) -> bool:
        return True

    def _collection(self, event: Any, depth: int) -> Map | Seq:
        outer_indent = self._indent
        if type(event) is MappingStartEvent and not event.flow_style and event.end_mark:
            self._indent = event.end_mark.column
        collection = super()._collection(event, depth)
        self._indent = outer_indent
        if event.flow_style:
            self._require_sound_layout(event, closers=("]", "}", "#"))
        return collection

    def _mapping(self, depth: int) -> Map:
        mapping = Map()
        event = self._next()
        while type(event) is not MappingEndEvent:
            key = as_key(self._value(event, depth))
            value = self._value(self._next(), depth)
            if key in mapping and type(event) is ScalarEvent:
                raise self._invalid(f"the key `{key}` is repeated", event, "keep one of the two")
            mapping.put(key, value, self._place(event))
            event = self._next()
        return mapping

    def _require_sound_layout(self, start: Any, closers: tuple[str, ...]) -> None:
        """For the quoted or bracketed value just read. `closers` may stand in line with its key."""
        end = self._last.end_mark
        for line in self._lines[start.start_mark.line + 1 : end.line + 1]:
            text = line.lstrip(" ")
            is_indented = len(line) - len(text) > self._indent
            if text.strip() and not is_indented and not text.startswith(closers):
                problem = "this value goes on in a line that is not indented"
                raise self._invalid(problem, start, "indent each further line of it")
        if self._lines[end.line][end.column :].startswith("#"):
            raise self._invalid("no space comes before this comment", start, "add one")
