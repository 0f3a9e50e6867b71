"""What the OpenCode versions do alike when they read a skill file."""

from skillyard.errors import FileError, Place
from skillyard.formats import frontmatter
from skillyard.formats.tree import Map, kind_of

NO_DESCRIPTION = "it has no description"


def parse_head(data: bytes, *, keep_bom: bool) -> frontmatter.Document:
    """The frontmatter of a skill file, without decoding its body."""
    end = data.find(b"\n---", 3)
    text = (data if end < 0 else data[: end + 4]).decode(errors="replace")
    return frontmatter.parse(text if keep_bom else text.removeprefix("\ufeff"))


def read_body(data: bytes) -> str:
    return frontmatter.parse(data.decode("utf-8-sig", "replace")).body


def text_field(fields: Map, key: str) -> str | None:
    """A field that may be absent, but must be text if it is there."""
    value = fields.get(key)
    if isinstance(value, str) or key not in fields:
        return value
    if value is None:
        problem, help = f"`{key}:` has no value", f"write the {key} after the colon"
    else:
        problem, help = f"`{key}` is {kind_of(value)}, not text", "put the value in double quotes"
    raise FileError("field_type", problem, fields.place(key), help)


def require_mapping(document: frontmatter.Document) -> Map:
    if document.data is not None and not isinstance(document.data, Map):
        problem = f"the frontmatter is {kind_of(document.data)}, not `key: value` lines"
        raise FileError(
            "frontmatter_shape", problem, Place(None, 2), "put a plain space after each colon"
        )
    return document.fields
