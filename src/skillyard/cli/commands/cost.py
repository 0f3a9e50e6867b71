"""Estimate what every request carries and what each skill adds when loaded, with
use counts from the host's own history, and say what could be saved.

examples:
  skillyard cost
  skillyard cost --measure
  skillyard cost --since 30d
  skillyard cost --budget 5000
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import context_of, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.cli.summary import summary_lines
from skillyard.core import project_settings
from skillyard.errors import SkillyardError, UsageError
from skillyard.features.cost.estimate import Cost, cost
from skillyard.features.cost.sample import LEAST_CONVERSATIONS, LEAST_DAYS, Sample
from skillyard.features.cost.savings import Saving
from skillyard.features.cost.use import Use
from skillyard.records.items import NOUNS
from skillyard.records.measuring import SHARED

_COLUMNS = [Styled(title, "bold") for title in ("", "TOKENS", "", "LOADED", "USES")]
_BAR_WIDTH = 16
_ROWS_PER_SAVING = 4
_WORTH_SEARCH = 5_000
_WORTH_SPLITTING = 5_000


def configure(parser: ArgumentParser) -> None:
    help = "fail above N tokens a request; default: `budget` in skillyard.toml"
    parser.add_argument("--budget", metavar="N", type=int, help=help)
    parser.add_argument("--limit", metavar="N", type=int, default=20, help="rows; default: 20")
    parser.add_argument("--since", metavar="WHEN", help="count use from 30d or 2w ago, or a date")
    parser.add_argument(
        "--measure",
        action="store_true",
        help="start the host against a stand-in model, to size hooks, servers and plugin code",
    )


def run(arguments: Namespace, console: Console) -> Reply:
    if arguments.limit < 0:
        raise UsageError("--limit cannot be negative")
    workspace = open_workspace(arguments, console)
    budget = arguments.budget
    if budget is None:
        budget = project_settings.budget(workspace.environment)
    result = cost(workspace, since=arguments.since, measure=arguments.measure)

    def text() -> Iterator[Line]:
        yield from summary_lines(workspace, result, console)
        yield from ["", *_chart(_rows(result), arguments.limit, console), ""]
        yield from _measurement(result)
        connector = workspace.host.connector(workspace.environment)
        yield from _advice(result, arguments.limit, can_search=connector.can_replace_catalog)

    fields = {**context_of(workspace), **result._asdict(), "budget": budget}
    return Reply(fields, text, result.diagnostics, _over_budget(result, budget))


def _measurement(result: Cost) -> Iterator[Line]:
    if result.measured is None:
        return
    size = f"about {result.measured.tokens:,} tokens"
    yield f"The host's real first request has {size}, with its own prompt and tools."
    if shared := [item.id for item in result.items if item.note and SHARED in item.note]:
        names = ", ".join(dict.fromkeys(shared))
        yield f"Some text cannot be told apart, and is split evenly among: {names}."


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
    loaded = {skill.id: skill.load_tokens for skill in result.skills}
    uses = {(use.kind, use.id): _use(use) for use in result.usage}
    rows = []
    for item in result.items:
        use = uses.get((item.kind, item.id), "")
        if item.kind in ("skill", "command") and item.listed and item.id in loaded:
            size = f"{loaded[item.id]:,}" if loaded[item.id] else ""
            rows.append(_Row(item.id, item.tokens or 0, size, use))
        elif item.tokens:
            name = item.id if item.kind == "instruction" else f"{item.id} ({item.kind})"
            rows.append(_Row(name, item.tokens, use=use))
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


def _use(use: Use) -> str:
    if use.last_used:
        day, _, _ = use.last_used.partition("T")
        return f"{use.uses}, {day}"
    if use.uses is None:
        return "unknown"
    return "unused" if use.is_unused else "none yet"


def _advice(result: Cost, limit: int, *, can_search: bool) -> Iterator[Line]:
    yield _history_line(result.sample)
    if cut := [skill for skill in result.skills if skill.cut]:
        yield f"The host cuts {plural(len(cut), 'description')}; `skillyard list` says which."
        if result.savings:
            yield "Room that is freed may go to those, and then less is saved."
    for saving in result.savings[: max(limit // _ROWS_PER_SAVING, 1)]:
        yield from _saving_lines(saving, limit)
    bulky = list(_bulky_instruction_lines(result))
    yield from bulky
    if result.catalog_tokens > _WORTH_SEARCH and can_search:
        yield "`skillyard connect --search` keeps the skills and drops their catalog."
    elif result.savings or bulky:
        return
    elif result.sample.enough and all(use.uses or use.is_unused for use in result.usage):
        yield "Nothing to cut."
    else:
        floor = f"{LEAST_CONVERSATIONS} conversations on {LEAST_DAYS} days"
        yield f"Nothing to cut is known. An item is unused only after {floor} could have used it."


def _bulky_instruction_lines(result: Cost) -> Iterator[Line]:
    for item in result.items:
        tokens = item.tokens or 0
        if item.kind == "instruction" and tokens > max(_WORTH_SPLITTING, result.tokens // 3):
            share = f"{tokens / result.tokens:.0%} of the total"
            yield f"{item.id} is {share}. Move what only some tasks need into a skill."


def _history_line(sample: Sample) -> str:
    if not sample.conversations:
        return "The host has no conversations to count use in."
    days = sample.first if sample.days == 1 else f"{sample.first} to {sample.last}"
    return f"Use is counted in {_size(sample)} ({days})."


def _size(sample: Sample) -> str:
    return f"{plural(sample.conversations, 'conversation')} on {plural(sample.days, 'day')}"


def _saving_lines(saving: Saving, limit: int) -> Iterator[Line]:
    what = f"nearly the same description as `{saving.kept}`"
    if saving.sample:
        what = f"no use in {'at least ' if len(saving.ids) > 1 else ''}{_size(saving.sample)}"
    gain = f"save about {saving.tokens:,} tokens"
    if not saving.complete:
        gain = f"{gain}, and what MCP tools add" if saving.tokens else "save what MCP tools add"
    yield f"{plural(len(saving.ids), NOUNS[saving.kind])} with {what}: {gain}"
    is_short = len(saving.ids) <= limit
    command = saving.command if is_short else "raise --limit to see the `disable` line"
    yield Styled(f"  {command}", "cyan")
