"""How pi reads a skill or a prompt template: as strict YAML, with no second try."""

import os

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError, Place
from skillyard.formats import yaml
from skillyard.formats.loose_yaml import as_fields, no_frontmatter
from skillyard.formats.tree import Map, kind_of

_FENCE = "---"
_HIDDEN = "`disable-model-invocation` is true"


def split(data: bytes) -> tuple[str | None, str]:
    """The frontmatter, if there is any, and the body. Any line that starts with `---` closes it."""
    text = data.decode("utf-8-sig", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    end = text.find(f"\n{_FENCE}", len(_FENCE)) if text.startswith(_FENCE) else -1
    if end < 0:
        return None, text
    # The host skips one character after the fence. A line end stays, so that lines count right.
    start = len(_FENCE) if text[len(_FENCE)] == "\n" else len(_FENCE) + 1
    return text[start:end], text[end + 1 + len(_FENCE) :].strip()


def parse(block: str, path: str | None = None) -> object:
    """Raises FileError."""
    return yaml.parse(block, path, schema="core")


def read_header(data: bytes, path: str) -> Header:
    block, _ = split(data)
    if not block:
        raise no_frontmatter(data)
    # Without the path, lines that many skills share are parsed once.
    fields = as_fields(parse(block))
    name = fields.get("name")
    if not (name and isinstance(name, str)):
        name = os.path.basename(os.path.dirname(path))
    hidden = _HIDDEN if fields.get("disable-model-invocation") is True else None
    return Header(name, name, _description(fields, path), hidden)


def _description(fields: Map, path: str) -> str:
    description = fields.get("description")
    if isinstance(description, str) and description.strip():
        return description
    if description is None or isinstance(description, str):
        place = fields.places.get("description", Place(path, 1))
        problem = "`description` is empty" if place.column else "there is no `description`"
        raise FileError("field_missing", problem, place, "say what the skill does, and when")
    problem = f"`description` is {kind_of(description)}, not text"
    raise FileError("field_type", problem, fields.place("description"), "put it in double quotes")
