"""YAML as Rust's serde_yaml reads it into a value of any type."""

from typing import Any

from yaml import MappingEndEvent

from skillyard.formats.tree import Map
from skillyard.formats.yaml_events import Builder
from skillyard.formats.yaml_scalars import as_key, serde_typed


class SerdeBuilder(Builder):
    """An unknown tag is no fault, `<<` is an ordinary key, and a repeated key is refused."""

    def _scalar(self, text: str, event: Any) -> Any:
        is_text = event.style or event.tag == "tag:yaml.org,2002:str"
        return text if is_text else serde_typed(text)

    def _allows_collection_tag(self, tag: str) -> bool:
        return True

    def _mapping(self, depth: int) -> Map:
        mapping = Map()
        event = self._next()
        while type(event) is not MappingEndEvent:
            key = as_key(self._value(event, depth))
            if key in mapping:
                raise self._invalid(f"the key `{key}` is repeated", event, "keep one of the two")
            mapping.put(key, self._value(self._next(), depth), self._place(event))
            event = self._next()
        return mapping
