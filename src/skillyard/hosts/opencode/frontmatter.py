"""What the OpenCode versions do alike when they read a skill file."""

from skillyard.errors import FileError, Place
from skillyard.formats import frontmatter
from skillyard.formats.tree import Map, kind_of

NO_DESCRIPTION = "it has no description"


def read_fields(data: bytes, *, keep_bom: bool) -> Map:
    """The frontmatter of a skill file, without decoding its body."""
    end = data.find(b"\n---", len("---"))
    head = data if end < 0 else data[: end + len("\n---")]
    text = head.decode(errors="replace")
    document = frontmatter.parse(text if keep_bom else text.removeprefix("\ufeff"))
    if document.data is not None and not isinstance(document.data, Map):
        problem = f"the frontmatter is {kind_of(document.data)}, not `key: value` lines"
        help = "put a plain space after each colon"
        raise FileError("frontmatter_shape", problem, Place(None, 2), help)
    return document.fields


def read_body(data: bytes) -> str:
    return frontmatter.parse(data.decode("utf-8-sig", "replace")).body


def text_field(fields: Map, key: str) -> str | None:
    """A field that may be absent, but must be text if it is there."""
    value = fields.get(key)
    if isinstance(value, str) or key not in fields:
        return value
    place = fields.place(key)
    if value is None:
        help = f"write the {key} after the colon"
        raise FileError("field_type", f"`{key}:` has no value", place, help)
    problem = f"`{key}` is {kind_of(value)}, not text"
    raise FileError("field_type", problem, place, "put the value in double quotes")
