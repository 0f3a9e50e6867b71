"""How Copilot CLI reads a skill or a command: as strict YAML, with a type for each known field."""

import os
import re
from itertools import islice

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError, Place
from skillyard.formats import yaml
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import Map, kind_of

FENCED = re.compile(r"(?s)---[ \t]*+(?P<block>(?:\r?\n.*?)??)\r?\n---[ \t]*+(?:\r?\n|\Z)")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
_NAME_CHARS = 64
_DESCRIPTION_CHARS = 1024
_SUMMARY_LINES = 3
_TEXT = ("text", "put the value in double quotes")
_SWITCH = ("true or false", "write `true` or `false`, without quotes")
# For each known field: the types that it may have, their name, and the usual cure.
_FIELDS: dict[str, tuple[tuple[type, ...], str, str]] = {
    "name": ((str,), *_TEXT),
    "description": ((str,), *_TEXT),
    "argument-hint": ((str, type(None)), *_TEXT),
    "allowed-tools": ((str, list), "text or a list", "name the tools, or delete the line"),
    "user-invocable": ((bool,), *_SWITCH),
    "disable-model-invocation": ((bool,), *_SWITCH),
}
_HIDDEN = "its frontmatter has `disable-model-invocation: true`"


def read_skill(data: bytes, path: str) -> Header:
    fields, body = split(data, path)
    if fields is None:
        raise no_frontmatter(data)
    return _header(fields, body, path, os.path.basename(os.path.dirname(path)))


def read_command(data: bytes, path: str) -> Header:
    fields, body = split(data, path)
    if fields is None and body.startswith("---"):
        raise no_frontmatter(data)
    return _header(fields or Map(), body, path, os.path.splitext(os.path.basename(path))[0])


def split(data: bytes, path: str) -> tuple[Map | None, str]:
    """The fields, None without frontmatter, and the body. Raises FileError."""
    text = data.decode("utf-8-sig", "replace")
    fenced = FENCED.match(text)
    if not fenced:
        return None, text
    return parse_fields(fenced["block"], path), text[fenced.end() :].lstrip("\r\n")


def parse_fields(block: str, path: str) -> Map:
    """YAML that is no mapping has no fields, and is no fault."""
    try:
        fields = yaml.parse(block, schema="serde")
    except FileError as error:
        error.place = error.place._replace(path=path)
        raise
    return fields if isinstance(fields, Map) else Map()


def read_body(data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace")
    fenced = FENCED.match(text)
    return text[fenced.end() :] if fenced else text


def place_of(fields: Map, key: str, path: str) -> Place:
    """Parsed fields know only their line, so that files can share a parse."""
    return fields.place(key)._replace(path=path)


def js_length(text: str) -> int:
    """The host counts in UTF-16, where an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _header(fields: Map, body: str, path: str, usual_name: str) -> Header:
    _check_types(fields, path)
    name = fields.get("name", usual_name).strip()
    if problem := _name_problem(name):
        help = "set `name` to letters, digits and hyphens"
        raise FileError("field_type", problem, place_of(fields, "name", path), help)
    description = fields.get("description")
    if description is None:
        description = _summary(body)
    elif (size := js_length(description)) > _DESCRIPTION_CHARS:
        problem = f"the description has {size:,} characters, and may have {_DESCRIPTION_CHARS:,}"
        raise FileError("field_type", problem, place_of(fields, "description", path), "shorten it")
    id = "-".join(name.split())
    return Header(id, id, description, _HIDDEN if fields.get("disable-model-invocation") else None)


def _check_types(fields: Map, path: str) -> None:
    for key, value in fields.items():
        if key not in _FIELDS:
            continue
        types, expected, help = _FIELDS[key]
        if not isinstance(value, types):
            problem = f"`{key}` is {kind_of(value)}, not {expected}"
            raise FileError("field_type", problem, place_of(fields, key, path), help)
        if isinstance(value, list) and not all(isinstance(entry, str) for entry in value):
            problem = f"`{key}` lists something that is not text"
            raise FileError("field_type", problem, place_of(fields, key, path), "quote each entry")


def _name_problem(name: str) -> str | None:
    if len(name) > _NAME_CHARS:
        return f"the name is over {_NAME_CHARS} characters"
    if not _NAME.fullmatch(name):
        return (
            "the name must start with an ASCII letter or digit, "
            "and may also hold `-`, `_`, `.`, `:` and spaces"
        )
    return None


def _summary(body: str) -> str:
    """What stands in for a description: the first lines that are neither blank nor headings."""
    lines = (line.strip() for line in body.split("\n"))
    prose = (line for line in lines if line and not line.startswith("#"))
    return " ".join(islice(prose, _SUMMARY_LINES))[:_DESCRIPTION_CHARS]
