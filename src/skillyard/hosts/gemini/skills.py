"""How Gemini CLI reads a skill file: as YAML, or else as two plain lines."""

import re

from skillyard.core.host import Header
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.loose_yaml import no_frontmatter

_FENCED = re.compile(r"(?s)---[ \t]*(\r?\n.*?)\r?\n---[ \t]*(?:\r?\n|\Z)")
_NAME = r"(?im)^[ \t]*name[ \t]*:(.*)"
# It runs on until a blank line, a comment, one of the two keys, or any key that is no deeper.
_DESCRIPTION = r"""(?imx) ^([ \t]*)description[ \t]*:(.*
    (?:\n(?![ \t]*(?:\r?$|\#|(?:name|description)[ \t]*:))
       (?:(?=\1[ \t])|(?![ \t]*[\w-]+[ \t]*:)) .*)*)"""


def read_header(data: bytes, path: str) -> Header:
    if not (fenced := _FENCED.match(_decoded(data))):
        raise no_frontmatter(data)
    try:
        fields = yaml.parse(fenced[1])
        name, description = fields["name"], fields["description"]
    except LimitError:
        raise
    except (FileError, KeyError, TypeError):
        name = description = None
    if not (isinstance(name, str) and isinstance(description, str)):
        name, description = _plain_lines(fenced[1], path)
    return Header(id := re.sub(r'[:\\/<>*?"|]', "-", name), id, description)


def read_body(data: bytes) -> str:
    fenced = _FENCED.match(text := _decoded(data))
    return text[fenced.end() if fenced else 0 :]


def _decoded(data: bytes) -> str:
    return data.decode(
        "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace"
    )


def _plain_lines(block: str, path: str) -> tuple[str, str]:
    names, descriptions = re.findall(_NAME, block), re.findall(_DESCRIPTION, block)
    if not (names and descriptions):
        key = "description" if names else "name"
        raise FileError(
            "field_missing", f"there is no `{key}`", Place(path, 1), f"add `{key}: ...`"
        )
    first, *rest = map(str.strip, descriptions[-1][1].split("\n"))
    lines = filter(None, [re.sub(r"^[>|][-+]?$", "", first), *rest])
    return _unquoted(names[-1].strip()), _unquoted(" ".join(lines))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
