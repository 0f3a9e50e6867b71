"""Finds a `$1` that belongs to a code sample's own language, and not to the template around it."""

import re
from collections.abc import Iterable, Iterator

from skillyard.core.templates import Trap
from skillyard.formats.markdown import regions
from skillyard.formats.regex import any_of

ESCAPE_IT = "write `\\{}`, or move the code to a file of its own"
MOVE_IT = "move the code to a file of its own, since the host has no way to escape `{}`"

_CODE_SPAN = r"(?<![!`])`[^`\n]+`"
# How far back from a placeholder its meaning is looked for.
_CONTEXT_CHARS = 600
# What comes before a field in awk '{print $1}'. In awk -v n="$1" it is an argument.
_IN_AWK = r"""\b[gmn]?awk +(?:-[Fv] *(?:'[^'\n]*'|"[^"\n]*"|[^\s'"]+) +)*(?:'[^']*|"\{[^"]*)\Z"""
# These could be meant as an argument, in a template that takes some.
_IN_OTHER_CODE = any_of(
    r"\b(?:WHERE|VALUES|SET|LIMIT)\b[^\n]*[=<>(,] *\Z",  # WHERE id = $1
    r"""\.replace(?:All)?\(/[^\n]*, *["'`][^\n"'`]*\Z""",  # text.replace(/(a)/, "$1")
    r"\w\(\) *\{(?:(?!\n *\})[^}]|\$\{[^}]*\})*\Z",  # greet() { echo $1
    r"\A\s*#!/[\s\S]*\Z",  # A whole script.
)


def placeholder_in_code(
    template: str, placeholders: Iterable[re.Match[str]], help: str
) -> Iterator[Trap]:
    """The first such one among the numbered `placeholders`, which the host would replace."""
    found = list(placeholders)
    if not found:
        return
    samples = iter(sorted(_samples(template)))
    start = end = 0
    in_code = []
    in_prose = set()
    for placeholder in found:
        while end <= placeholder.start():
            start, end = next(samples, (len(template), len(template)))
        if start <= placeholder.start() and template[start:end] != f"`{placeholder[0]}`":
            before = template[
                max(start, placeholder.start() - _CONTEXT_CHARS) : placeholder.start()
            ]
            in_code.append((placeholder, before))
        else:
            in_prose.add(placeholder[0])
    for placeholder, before in in_code:
        name = placeholder[0]
        if re.search(_IN_AWK, before) or (
            name not in in_prose and re.search(_IN_OTHER_CODE, before)
        ):
            line = template[placeholder.start() :].partition("\n")[0]
            problem = f"the host puts an argument in place of `{name}` in this code sample"
            _, _, lead = before.rpartition("\n")
            yield Trap("placeholder_in_code", lead + line, problem, help.format(name), len(lead))
            return


def _samples(template: str) -> Iterator[tuple[int, int]]:
    """Where each code block and code span starts and ends."""
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", template))]
    for region in regions(template):
        start = line_starts[region.line - 1]
        if region.language is None:
            for span in re.finditer(_CODE_SPAN, region.text):
                yield start + span.start(), start + span.end()
        else:
            yield start, start + len(region.text)
