"""The one line that says that an answer is not whole."""

from collections.abc import Iterable

from skillyard.cli.console import Line, Styled
from skillyard.cli.reply import help_lines
from skillyard.errors import Diagnostic

_CAUSES_SHOWN = 3


def is_gap(found: Diagnostic) -> bool:
    return found.code == "not_evaluated"


def incomplete_lines(diagnostics: Iterable[Diagnostic]) -> list[Line]:
    """Nothing for a whole answer. Of each cause's message, the part before `; ` is shown."""
    gaps = list(filter(is_gap, diagnostics))
    if not gaps:
        return []
    causes = list(dict.fromkeys(gap.message.partition("; ")[0] for gap in gaps))
    text = "; ".join(causes[:_CAUSES_SHOWN])
    if len(causes) > _CAUSES_SHOWN:
        text += f"; and {len(causes) - _CAUSES_SHOWN:,} more, which --json names"
    help = "; ".join(dict.fromkeys(gap.help for gap in gaps if gap.help))
    return [[Styled("Not complete: ", "yellow"), f"{text}."], *help_lines(help)]
