"""How Codex reads the frontmatter of a skill file."""

import os
import re

from skillyard.core.host import Header
from skillyard.errors import FileError, Place
from skillyard.formats.loose_yaml import no_frontmatter, parse_fields
from skillyard.formats.tree import Map, kind_of

_FENCED = re.compile(r"(?s)[ \t]*---[ \t]*\r?\n(.*?)\n[ \t]*---[ \t]*(?:\r?\n|$)")
_NAME_CHARS = 64


def read_header(data: bytes, path: str) -> Header:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        raise FileError("encoding", "the file is not UTF-8", place, "save it as UTF-8") from None
    if text.startswith("\ufeff"):
        help = "save it as UTF-8 without a BOM"
        raise FileError("encoding", "the file starts with a byte-order mark", Place(path, 1), help)
    if not (fenced := _FENCED.match(text)):
        raise no_frontmatter(data)
    block = fenced[1].removesuffix("\r")
    fields = parse_fields(block, _quoted)
    name, description = (_text(fields, key, block) for key in ("name", "description"))
    if not isinstance(fields.get("metadata") or Map(), Map):
        problem, help = "`metadata` is not a mapping", "indent `key: value` lines below it"
        raise FileError("field_type", problem, fields.place("metadata"), help)
    if isinstance((metadata := fields.section("metadata")).get("short-description"), Map | list):
        problem, place = "`short-description` is not text", metadata.place("short-description")
        raise FileError("field_type", problem, place, "put the value in double quotes")
    if "\n\t" in block and (tabbed := re.search(r":[ \r]*\n\t+\S", block)):
        place = Place(path, block.count("\n", 0, tabbed.end()) + 2)
        raise FileError("yaml_invalid", "a tab cannot indent YAML", place, "use spaces")
    if not description:
        raise FileError("field_missing", "there is no description", Place(path, 1), "add one")
    if len(name := name or os.path.basename(os.path.dirname(path))) > _NAME_CHARS:
        raise FileError(
            "field_type",
            f"the name is over {_NAME_CHARS} characters",
            fields.place("name"),
            "shorten it",
        )
    return Header(name, name, description)


def read_body(data: bytes) -> str:
    fenced = _FENCED.match(text := data.decode(errors="replace"))
    return text[fenced.end() if fenced else 0 :]


def _text(fields: Map, key: str, block: str) -> str:
    """A scalar of any type counts as the text that was written."""
    value, written = fields.get(key), re.findall(rf"(?m)^{key}:(.*)", block)
    if len(written) > 1:
        raise FileError("yaml_invalid", f"`{key}` is given twice", fields.place(key), "keep one")
    if not isinstance(value, str | None):
        is_flow_map = isinstance(value, Map) and written and ": " in written[0]
        if not written or (
            isinstance(value, Map | list) and not is_flow_map and ": " not in written[0]
        ):
            problem, help = (
                f"`{key}` is {kind_of(value)}, not text",
                "put the value in double quotes",
            )
            raise FileError("field_type", problem, fields.place(key), help)
        value = written[0].partition(" #")[0]
    return " ".join((value or "").split())


def _quoted(block: str) -> str:
    def quote(line: re.Match[str]) -> str:
        if line["block"] or line["value"][0] in "\"'":
            return line[0]
        value = line["value"].partition(" #")[0].strip()
        is_doubtful = re.search(r":\s", value) or value[0] in "[{@`"
        return f"""{line["key"]} '{value.replace("'", "''")}'""" if is_doubtful else line[0]

    entry = r"(?m)^(?P<key>( *)[^:\n]+:)[ \t]+"
    entry += r"(?:(?P<block>[|>].*(?:\n(?:\2 .*| *)$)*)|(?P<value>[^\s#].*))"
    return re.sub(entry, quote, block)
