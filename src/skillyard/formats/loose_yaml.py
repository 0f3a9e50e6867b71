"""Frontmatter as the more forgiving hosts read it: with one retry, and scalars taken as text."""

import re
from collections.abc import Callable

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.tree import Map, Opaque, kind_of

_ENTRY = r"(?m)^([\w-]+):(?:[ \t].*)?(?:\n(?:[ \t-].*)?$)*"


def parse_fields(block: str, repair: Callable[[str], str]) -> Map:
    """`block` is what stands between the fences. A repeated key or an unknown tag is no fault."""
    block = "\n" + block.replace("\r\n", "\n")
    try:
        data = yaml.parse(block)
    except LimitError:
        raise
    except FileError as error:
        block = re.sub(r"(?m)^([\w-]+: +)!\w+ ", r"\1", _without_repeats(block))
        for attempt in dict.fromkeys([block, repair(block)]):
            try:
                data = yaml.parse(attempt)
                break
            except FileError:
                continue
        else:
            raise error from None
    if data is not None and not isinstance(data, Map):
        problem = f"the frontmatter is {kind_of(data)}, not `key: value` lines"
        raise FileError(
            "frontmatter_shape", problem, Place(None, 2), "put a space after each colon"
        )
    return data or Map()


def _without_repeats(block: str) -> str:
    last = {entry[1]: entry.start() for entry in re.finditer(_ENTRY, block)}
    return re.sub(
        _ENTRY, lambda e: e[0] if last[e[1]] == e.start() else "\n" * e[0].count("\n"), block
    )


def scalar_text(value: object) -> str | None:
    """None for a list, a mapping or no value."""
    if isinstance(value, str | Opaque):
        return value if isinstance(value, str) else value.text
    return str(value).lower().removesuffix(".0") if isinstance(value, int | float) else None


def no_frontmatter(data: bytes) -> FileError:
    """The likeliest reason that a file gave no fields."""
    text = data[:4096].decode("utf-8-sig", "replace")
    first_line = text.partition("\n")[0].strip()
    help = "start the file with `---`, then `name:` and `description:` lines, then `---`"
    code, problem = "frontmatter_missing", "there is no frontmatter"
    if "\0" in text:
        code, problem, help = "encoding", "the file is UTF-16 or binary", "save it as UTF-8"
    elif "\r" in first_line:
        code, problem, help = "encoding", "lines end in a bare CR", "save it with LF or CRLF"
    elif text.startswith("---") and first_line != "---":
        code, problem = "frontmatter_fence", "the opening `---` is not alone on its line"
    elif re.match(r"---\s*---", text):
        problem = "the frontmatter is empty"
    elif text.startswith("---"):
        code, problem = "frontmatter_fence", "no line of `---` alone closes the fields"
    elif "---" in text and "name:" in text.partition("---")[2][:200]:
        code, problem = "frontmatter_fence", "something comes before the opening `---`"
        help = "make `---` the very first characters of the file"
    return FileError(code, problem, Place(None, 1), help)
