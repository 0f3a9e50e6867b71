"""The one line that says that an answer is not whole."""

from collections.abc import Iterable

from skillyard.cli.console import Line, Styled
from skillyard.cli.reply import first_few, help_lines
from skillyard.errors import Diagnostic

_CAUSES_SHOWN = 3
# Causes such as "the hook `a` was not run" share a clause if they end alike.
_LINK = " was not "


def is_gap(found: Diagnostic) -> bool:
    return found.code == "not_evaluated"


def incomplete_lines(diagnostics: Iterable[Diagnostic]) -> list[Line]:
    """Nothing for a whole answer. Of each cause's message, the part before `; ` is shown."""
    gaps = list(filter(is_gap, diagnostics))
    if not gaps:
        return []
    subjects: dict[str, dict[str, None]] = {}
    for gap in gaps:
        cause, _, _ = gap.message.partition("; ")
        subject, _, verb = cause.partition(_LINK)
        subjects.setdefault(verb, {})[subject] = None
    text = "; ".join(_clause(list(names), verb) for verb, names in subjects.items())
    help = "; ".join(dict.fromkeys(gap.help for gap in gaps if gap.help))
    return [[Styled("Not complete: ", "yellow"), f"{text}."], *help_lines(help)]


def _clause(subjects: list[str], verb: str) -> str:
    names = first_few(subjects, _CAUSES_SHOWN)
    if not verb:
        return names
    return f"{names} {'was' if len(subjects) == 1 else 'were'} not {verb}"
