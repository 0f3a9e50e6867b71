"""How Gemini CLI reads a skill file: as YAML, or else as two plain lines."""

import re

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.loose_yaml import no_frontmatter

_FENCED = re.compile(r"(?s)---[ \t]*(?P<block>\r?\n.*?)\r?\n---[ \t]*(?:\r?\n|\Z)")
_NAME = r"(?im)^[ \t]*name[ \t]*:(.*)"
_DESCRIPTION = r"""(?imx)
    ^(?P<indent>[ \t]*) description [ \t]*:
    (?P<value> .*
        (?:\n
            (?![ \t]*(?:\r?$|\#|(?:name|description)[ \t]*:))  # no blank, comment or known key
            (?:(?=(?P=indent)[ \t])|(?![ \t]*[\w-]+[ \t]*:))   # deeper, or else no key at all
            .*
        )*
    )"""
_NOT_IN_IDS = r'[:\\/<>*?"|]'


def read_header(data: bytes, path: str) -> Header:
    fenced = _FENCED.match(_decoded(data))
    if not fenced:
        raise no_frontmatter(data)
    name, description = _as_yaml(fenced["block"]) or _as_plain_lines(fenced["block"], path)
    id = re.sub(_NOT_IN_IDS, "-", name)
    return Header(id, id, description)


def read_fields(data: bytes, path: str) -> object:
    """A subagent's frontmatter, which must be YAML. None if it has none. Raises FileError."""
    fenced = _FENCED.match(_decoded(data))
    return yaml.parse(fenced["block"], path) if fenced else None


def read_body(data: bytes) -> str:
    text = _decoded(data)
    fenced = _FENCED.match(text)
    return text[fenced.end() :] if fenced else text


def _decoded(data: bytes) -> str:
    """The host goes by the byte-order mark."""
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")


def _as_yaml(block: str) -> tuple[str, str] | None:
    try:
        fields = yaml.parse(block)
    except LimitError:
        raise
    except FileError:
        return None
    match fields:
        case {"name": str(name), "description": str(description)}:
            return name, description
    return None


def _as_plain_lines(block: str, path: str) -> tuple[str, str]:
    """The last mention of each key counts."""
    names = re.findall(_NAME, block)
    descriptions = [found["value"] for found in re.finditer(_DESCRIPTION, block)]
    if not (names and descriptions):
        key = "description" if names else "name"
        raise FileError(
            "field_missing", f"there is no `{key}`", Place(path, 1), f"add `{key}: ...`"
        )
    lines = [line.strip() for line in descriptions[-1].split("\n")]
    if re.fullmatch(r"[>|][-+]?", lines[0]):
        del lines[0]
    return _unquoted(names[-1].strip()), _unquoted(" ".join(filter(None, lines)))


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return text[1:-1] if is_quoted else text
