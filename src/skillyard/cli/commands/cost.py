"""Estimate what every request carries and what each skill adds when loaded, with
use counts from the host's own history, and say what could be saved.

examples:
  skillyard cost
  skillyard cost --budget 5000
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import context_of, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.cli.summary import summary_lines
from skillyard.errors import SkillyardError
from skillyard.features.cost.estimate import Cost, SkillCost, cost
from skillyard.features.cost.savings import Saving

_COLUMNS = [Styled(title, "bold") for title in ("", "TOKENS", "", "LOADED", "USES")]
_BAR_WIDTH = 16
_ROWS_PER_SAVING = 4
_WORTH_SEARCH = 5_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--budget", metavar="N", type=int, help="fail above N tokens a request")
    parser.add_argument("--limit", metavar="N", type=int, default=20, help="rows; default: 20")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result = cost(workspace)

    def text() -> Iterator[Line]:
        yield from summary_lines(workspace, result, console)
        yield from ["", *_chart(_rows(result), arguments.limit, console), ""]
        connector = workspace.host.connector(workspace.environment)
        yield from _advice(result, arguments.limit, can_search=connector.can_replace_catalog)

    fields = {**context_of(workspace), **result._asdict()}
    return Reply(fields, text, result.diagnostics, _over_budget(result, arguments.budget))


def _over_budget(result: Cost, budget: int | None) -> SkillyardError | None:
    if budget is None or result.tokens <= budget:
        return None
    message = f"about {result.tokens:,} tokens is over the budget of {budget:,}"
    return SkillyardError(message, code="over_budget")


class _Row(NamedTuple):
    name: str
    tokens: int
    loaded: str = ""
    use: str = ""


def _rows(result: Cost) -> list[_Row]:
    """The largest first."""
    in_catalog = {skill.id for skill in result.skills}
    rows = [
        _Row(item.id if item.kind == "instruction" else f"{item.id} ({item.kind})", item.tokens)
        for item in result.items
        if item.tokens and not (item.kind in ("skill", "command") and item.id in in_catalog)
    ]
    for skill in result.skills:
        loaded = f"{skill.load_tokens:,}" if skill.load_tokens else ""
        rows.append(_Row(skill.id, skill.tokens, loaded, _use(skill)))
    return sorted(rows, key=lambda row: -row.tokens)


def _chart(rows: list[_Row], limit: int, console: Console) -> Iterator[Line]:
    largest = max([1, *(row.tokens for row in rows)])
    table: list[Sequence[str | Styled]] = [_COLUMNS]
    for row in rows[:limit]:
        bar = Styled("█" * max(_BAR_WIDTH * row.tokens // largest, 1), "cyan")
        table.append((row.name, f"{row.tokens:,}", bar, row.loaded, row.use))
    yield from console.table(table, right=[1, 3])
    if rest := rows[limit:]:
        tokens = sum(row.tokens for row in rest)
        yield Styled(f"and {len(rest):,} more, with {tokens:,} tokens", "dim")


def _use(skill: SkillCost) -> str:
    if skill.last_used:
        day, _, _ = skill.last_used.partition("T")
        return f"{skill.uses}, {day}"
    return "unknown" if skill.uses is None else "unused"


def _advice(result: Cost, limit: int, *, can_search: bool) -> Iterator[Line]:
    if cut := [skill for skill in result.skills if skill.cut]:
        yield f"The host cuts {plural(len(cut), 'description')}; `skillyard list` says which."
    for saving in result.savings[: max(limit // _ROWS_PER_SAVING, 1)]:
        yield from _saving_lines(saving, limit)
    if result.catalog_tokens > _WORTH_SEARCH and can_search:
        yield "`skillyard connect --search` keeps the skills and drops their catalog."
    elif result.savings:
        return
    elif any(skill.uses is None for skill in result.skills):
        yield "Nothing to cut is known. The host has no history for some skills."
    else:
        yield "Nothing to cut."


def _saving_lines(saving: Saving, limit: int) -> Iterator[Line]:
    what = "no load in the history"
    if saving.kept:
        what = f"nearly the same description as `{saving.kept}`"
    yield f"{plural(len(saving.ids), 'skill')} with {what}: save about {saving.tokens:,} tokens"
    is_short = len(saving.ids) <= limit
    command = saving.command if is_short else "raise --limit to see the `disable` line"
    yield Styled(f"  {command}", "cyan")
