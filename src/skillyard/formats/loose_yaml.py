"""YAML frontmatter, read forgivingly: a second try after a repair, and scalars taken as text."""

import re
from collections.abc import Callable
from contextlib import suppress

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map, Opaque, kind_of

_KEY_LINE = r"^(?P<key>[\w-]+):(?:[ \t].*)?"  # name: value
_CONTINUATION = r"\n(?:[ \t-].*)?$"  # An indented line, a list item or a blank line.
_ENTRY = rf"(?m){_KEY_LINE}(?:{_CONTINUATION})*"
_TAGGED_KEY = r"(?m)^([\w-]+: +)!\w+ "  # name: !important value


def parse_fields(block: str, repair: Callable[[str], str]) -> Map:
    """`block` is what stands between the fences. A repeated key or an unknown tag is no fault."""
    block = numbered_as_in_file(block)
    try:
        data = _parse(block)
    except LimitError:
        raise
    except FileError as error:
        data = _parse_repaired(block, repair, error)
    return as_fields(data)


def numbered_as_in_file(block: str) -> str:
    """`block` with LF line ends, after a blank line that stands for the opening fence."""
    return "\n" + block.replace("\r\n", "\n")


def as_fields(data: object) -> Map:
    """Parsed frontmatter, which must be a mapping or empty."""
    if data is None:
        return Map()
    if isinstance(data, Map):
        return data
    problem = f"the frontmatter is {kind_of(data)}, not `key: value` lines"
    raise FileError("frontmatter_shape", problem, Place(None, 2), "put a space after each colon")


def _parse(block: str) -> object:
    from skillyard.formats import yaml  # A warm run has no frontmatter to parse.

    return yaml.parse(block)


def _parse_repaired(block: str, repair: Callable[[str], str], first_error: FileError) -> object:
    tidied = re.sub(_TAGGED_KEY, r"\1", _without_repeats(block))
    for attempt in dict.fromkeys([tidied, repair(tidied)]):
        with suppress(FileError):
            return _parse(attempt)
    raise first_error from None


def _without_repeats(block: str) -> str:
    """Only the last entry for each key stays. The others become blank lines."""
    last_start = {entry["key"]: entry.start() for entry in re.finditer(_ENTRY, block)}

    def keep_if_last(entry: re.Match[str]) -> str:
        if entry.start() == last_start[entry["key"]]:
            return entry[0]
        return "\n" * entry[0].count("\n")

    return re.sub(_ENTRY, keep_if_last, block)


def scalar_text(value: object) -> str | None:
    """A scalar as JavaScript prints it. None for a list, a mapping or no value."""
    if isinstance(value, str):
        return value
    if isinstance(value, Opaque):
        return value.text
    if isinstance(value, bool | int | float):
        return str(value).lower().removesuffix(".0")
    return None


def no_frontmatter(data: bytes) -> FileError:
    """The likeliest reason that a file gave no fields."""
    text = data[:4096].decode("utf-8-sig", "replace")
    first_line = text.partition("\n")[0].strip()
    if "\0" in text:
        return _at_top("encoding", "the file is UTF-16 or binary", "save it as UTF-8")
    if "\r" in first_line:
        return _at_top("encoding", "lines end in a bare CR", "save it with LF or CRLF")
    if text.startswith("---"):
        if first_line != "---":
            return _at_top("frontmatter_fence", "the opening `---` is not alone on its line")
        if re.match(r"---\s*---", text):
            return _at_top("frontmatter_missing", "the frontmatter is empty")
        return _at_top("frontmatter_fence", "no line of `---` alone closes the fields")
    _, _, after_fence = text.partition("---")
    if "name:" in after_fence[:200]:
        help = "make `---` the very first characters of the file"
        return _at_top("frontmatter_fence", "something comes before the opening `---`", help)
    return _at_top("frontmatter_missing", "there is no frontmatter")


def _at_top(code: str, problem: str, help: str | None = None) -> FileError:
    usual_help = "start the file with `---`, then `name:` and `description:` lines, then `---`"
    return FileError(code, problem, Place(None, 1), help or usual_help)
