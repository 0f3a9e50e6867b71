"""The one line that says that an answer is not whole."""

from collections import Counter
from collections.abc import Iterable

from skillyard.cli.console import Line, Styled
from skillyard.cli.reply import help_lines, plural
from skillyard.errors import Diagnostic
from skillyard.formats.printable import first_few
from skillyard.records.items import NOUNS

_CAUSES_SHOWN = 3
# Causes such as "the hook `a` was not run" share a clause if they end alike.
_LINK = " was not "


def incomplete_lines(diagnostics: Iterable[Diagnostic]) -> list[Line]:
    """Nothing for a whole answer. Of each cause's message, the part before `; ` is shown."""
    gaps = [found for found in diagnostics if found.is_gap]
    if not gaps:
        return []
    subjects: dict[str, list[str]] = {}
    for gap in gaps:
        cause, _, _ = gap.message.partition("; ")
        subject, _, verb = cause.partition(_LINK)
        subjects.setdefault(verb, []).append(subject)
    text = "; ".join(_clause(names, verb) for verb, names in subjects.items())
    help = "; ".join(dict.fromkeys(gap.help for gap in gaps if gap.help))
    return [[Styled("Not complete: ", "yellow"), f"{text}."], *help_lines(help)]


def _clause(subjects: list[str], verb: str) -> str:
    if not verb:
        return first_few(list(dict.fromkeys(subjects)), _CAUSES_SHOWN)
    return f"{_named(subjects)} {'was' if len(subjects) == 1 else 'were'} not {verb}"


def _named(subjects: list[str]) -> str:
    """A few by name, and more as a count of each kind, such as `4 hooks, 1 MCP server`."""
    nouns = Counter(subject.removeprefix("the ").partition(" `")[0] for subject in subjects)
    if len(subjects) >= _CAUSES_SHOWN and nouns.keys() <= set(NOUNS.values()):
        subjects = [plural(count, noun) for noun, count in nouns.items()]
    if len(subjects) == 2:
        return " and ".join(subjects)
    return first_few(subjects, _CAUSES_SHOWN)
