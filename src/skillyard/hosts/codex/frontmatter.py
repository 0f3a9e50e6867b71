"""How Codex reads the frontmatter of a skill file."""

import os
import re

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.loose_yaml import as_fields, no_frontmatter, numbered_as_in_file
from skillyard.formats.tree import Map, Seq, kind_of
from skillyard.formats.yaml_scalars import COMPLEX_KEY, REPEATED
from skillyard.hosts.codex.encoding import decoded

_NAME_CHARS = 64
_FENCE = r"[ \t]*---[ \t]*"
_FRONTMATTER = re.compile(rf"(?s){_FENCE}\r?\n(?P<block>.*?)\n{_FENCE}(?:\r?\n|$)")

_KEY = r"(?P<key>(?P<indent> *)[^:\n]+:)"  # description:
_BLOCK_SCALAR = r"[|>].*(?:\n(?:(?P=indent) .*| *)$)*"  # `|` and the deeper or blank lines below
_ONE_LINE_VALUE = r"(?P<value>[^\s#].*)"  # Use when: asked
_ENTRY = rf"(?m)^{_KEY}[ \t]+(?:{_BLOCK_SCALAR}|{_ONE_LINE_VALUE})"


def read_header(data: bytes, path: str) -> Header:
    frontmatter = _FRONTMATTER.match(decoded(data, path))
    if not frontmatter:
        raise no_frontmatter(data)
    fields = _read_fields(frontmatter["block"].removesuffix("\r"))
    description = _one_line(fields.get("description"))
    if not description:
        raise FileError("field_missing", "there is no description", Place(path, 1), "add one")
    name = _one_line(fields.get("name")) or os.path.basename(os.path.dirname(path))
    if len(name) > _NAME_CHARS:
        problem = f"the name is over {_NAME_CHARS} characters"
        raise FileError("field_type", problem, fields.place("name"), "shorten it")
    return Header(name, name, description)


def read_body(data: bytes) -> str:
    text = data.decode(errors="replace")
    frontmatter = _FRONTMATTER.match(text)
    return text[frontmatter.end() :] if frontmatter else text


def _one_line(value: object) -> str:
    """Text with each run of white space as one space. Null counts as no text."""
    return " ".join(value.split()) if isinstance(value, str) else ""


def _read_fields(block: str) -> Map:
    """After bad syntax or a wrong type, Codex quotes doubtful values and tries once more."""
    block = numbered_as_in_file(block)
    try:
        return _checked(_parse(block))
    except LimitError:
        raise
    except FileError as first_error:
        try:
            repaired = _parse(re.sub(_ENTRY, _quoted_if_doubtful, block))
        except FileError:
            raise first_error from None
    return _checked(repaired)


def _parse(text: str) -> object:
    return yaml.parse(text, schema="as-written")


def _checked(data: object) -> Map:
    """The fields, if those that Codex knows have the right shape. It ignores the others."""
    fields = as_fields(data)
    _require_text(fields, "name")
    _require_text(fields, "description")
    _require_once(fields, "metadata")
    _require_scalar_keys(fields)
    metadata = fields.get("metadata")
    if isinstance(metadata, Map):
        _require_text(metadata, "short-description")
        _require_scalar_keys(metadata)
    elif metadata is not None:  # It may be empty, but not even `null` may be written there.
        help = "indent `key: value` lines below it"
        raise FileError("field_type", "`metadata` is not a mapping", fields.place("metadata"), help)
    return fields


def _require_text(fields: Map, key: str) -> None:
    _require_once(fields, key)
    value = fields.get(key)
    if isinstance(value, Map | Seq):
        problem = f"`{key}` is {kind_of(value)}, not text"
        raise FileError("field_type", problem, fields.place(key), "put the value in double quotes")


def _require_once(fields: Map, key: str) -> None:
    if fields.get(key) is REPEATED:
        raise FileError("yaml_invalid", f"`{key}` is given twice", fields.place(key), "keep one")


def _require_scalar_keys(fields: Map) -> None:
    if COMPLEX_KEY in fields:
        place = fields.place(COMPLEX_KEY)
        help = "put the key in double quotes"
        raise FileError("field_type", "a key is a list or a mapping", place, help)


def _quoted_if_doubtful(entry: re.Match[str]) -> str:
    if not entry["value"]:  # A block scalar is matched only so that its lines are passed over.
        return entry[0]
    value = entry["value"].partition(" #")[0].strip()
    if not _is_doubtful(value):
        return entry[0]
    escaped = value.replace("'", "''")
    return f"{entry['key']} '{escaped}'"


def _is_doubtful(value: str) -> bool:
    if value.startswith(("'", '"')):
        return False
    if re.search(r":\s", value):
        return True
    return value.startswith(("[", "{", "@", "`")) and not _is_yaml(value)


def _is_yaml(text: str) -> bool:
    try:
        _parse(text)
    except FileError:
        return False
    return True
