"""What a text quotes: its code spans, and the commands in its shell samples."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillyard.formats import markdown

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "terminal")
_SPAN = re.compile(r"(?<!`)`([^`\n]{3,300})`(?!`)|`[^`\n]*`")
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)|<(example|good-example|bad-example)>.*?(?:</\1>|\Z)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"&&|\|\||[;|]")
_PROMPT_OR_SETTING = re.compile(r"[$>]|\w+=\S*")
# After one of these, the sample works on files that are not the project's.
_LEAVES = re.compile(r"git clone|<<|mktemp|\b(?:ssh|mkdir|init|create)\b|docker (?:exec|run)")


class Quote(NamedTuple):
    """One command, or a span's other words. `folder` is where `cd` has led before it."""

    words: list[str]
    line: int
    is_span: bool
    folder: str = ""


def quotes(regions: Iterable[markdown.Region]) -> Iterator[Quote]:
    for region in regions:
        if region.language is None:
            yield from _spans(region)
        elif region.language in _SHELLS and _may_refer(region.text):
            yield from _commands(region.text, region.line, is_span=False)


def _may_refer(text: str) -> bool:
    """Most text names no path and no task, and this is much quicker than taking it apart."""
    return "/" in text or "npm " in text or "yarn " in text or "bun " in text or "make " in text


def _spans(region: markdown.Region) -> Iterator[Quote]:
    text = region.text
    if "<" in text:
        text = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), region.line):
        if "`" not in line or not _may_refer(line):
            continue
        for span in _SPAN.findall(line):
            if " " in span:
                yield from _commands(span, number, is_span=True)
            elif "/" in span:
                yield Quote([span], number, is_span=True)


def _commands(script: str, first_line: int, *, is_span: bool) -> Iterator[Quote]:
    folder = ""
    for number, line in enumerate(script.split("\n"), first_line):
        for command in _SEPARATOR.split(_COMMENT.sub("", line)):
            if _LEAVES.search(command) and " run " not in command.replace("docker run", ""):
                return
            words = command.strip("() \t\r").split()
            while words and _PROMPT_OR_SETTING.fullmatch(words[0]):
                del words[0]
            if words:
                yield Quote(words, number, is_span, folder)
            if len(words) > 1 and words[0] in ("cd", "pushd"):
                folder = words[1]
