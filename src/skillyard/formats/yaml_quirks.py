"""Parses YAML with libyaml, mending the invalid forms that js-yaml 3 lets pass."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Any

from yaml import MarkedYAMLError, YAMLError

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.yaml_events import Builder, masked

_MOST_MENDS = 50
_SURROGATE_PAIR = r"(?i)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})"
_QUOTE_IT = "put the value in double quotes, or write it as a `>-` block"
_UNSURE = f"{_QUOTE_IT}; the host's own parser lets a few such faults pass"
_WORDING = {
    "mapping values are not allowed in this context": (
        "a value holds `: ` and is not quoted",
        _QUOTE_IT,
    ),
    "found character that cannot start any token": (
        "a value starts with a character that YAML reserves, such as `@`, a backtick or a tab",
        _QUOTE_IT,
    ),
    "could not find expected ':'": (
        "this line is not `key: value`",
        "put a space after the colon, indent a continued line, or close the frontmatter with `---`",
    ),
    "found unexpected end of stream": ("a quote is never closed", "close the quote"),
    "did not find expected key": (
        "text follows a finished value, or a line is indented wrongly",
        "quote the whole value, and line up the keys",
    ),
}


# Skills from one author tend to share their licence and metadata lines.
@lru_cache(maxsize=4096)
def load(text: str, path: str | None, inserted: tuple[int, ...]) -> Any:
    """The value of `text`. Callers share it, and must not change it."""
    added = list(inserted)

    def locate(line: int, column: int) -> Place:
        return Place(path, line + 1 - bisect_right(added, line), column + 1)

    for mends_left in range(_MOST_MENDS, -1, -1):
        try:
            return Builder(text, locate).document()
        except MarkedYAMLError as error:
            lines = text.split("\n")
            line, column = _position(error)
            if "nesting" in (error.problem or ""):
                raise LimitError("the YAML is nested too deeply", locate(line, column)) from None
            can_mend = mends_left and line < len(lines)
            mended = _mended(lines[line], column, error.context or "") if can_mend else None
            if mended is None:
                problem, help = _explained(error, text)
                raise FileError("yaml_invalid", problem, locate(line, column), help) from None
            if "\n" in mended:
                added = sorted([line + 1, *(n + (n > line) for n in added)])
            text = "\n".join([*lines[:line], mended, *lines[line + 1 :]])
        except YAMLError:
            break
    raise FileError("yaml_invalid", "the text holds a NUL byte", Place(path), "save it as UTF-8")


def _explained(error: MarkedYAMLError, text: str) -> tuple[str, str]:
    if re.search(r"(?m)^[\w-]+:\xa0|^ *\xa0", text):
        return "a non-breaking space stands where YAML needs a space", "retype the spaces"
    return _WORDING.get(error.problem or "", (str(error.problem), _UNSURE))


def _position(error: MarkedYAMLError) -> tuple[int, int]:
    # These two are noticed only after the line that is at fault.
    late = error.problem in ("could not find expected ':'", "found unexpected end of stream")
    mark = error.context_mark if late else error.problem_mark
    return (mark.line, mark.column) if mark else (0, 0)


def _mended(line: str, column: int, context: str) -> str | None:
    """`line` as js-yaml understands it, or None if js-yaml rejects it too."""
    indent = line[: len(line) - len(line.lstrip(" "))]
    if line.startswith(f"{indent}\t"):
        if indent and "block scalar" in context:
            return line.replace("\t", masked("\t"), 1)
        return None if line.lstrip().startswith("- ") else indent + line.lstrip(" \t")
    if line[column : column + 1] == "\t":
        return f"{line[:column]} {line[column + 1 :]}"
    if re.search(_SURROGATE_PAIR, line):
        return re.sub(_SURROGATE_PAIR, _joined_pair, line)
    before, after = line[:column], line[column:]
    if "flow node" in context and after.startswith(","):
        return f"{before}null{after}"
    follows_a_value = re.fullmatch(r""" *\w[^:]*:\s+["'\[{].*["'\]}]\s*""", before)
    if follows_a_value and re.match(r"[^#]*?:(\s|$)", after):
        return f"{before}\n{indent}{after}"
    return None


def _joined_pair(pair: re.Match[str]) -> str:
    return bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be")
