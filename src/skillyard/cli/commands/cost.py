"""Estimate what every request carries and what each skill adds when loaded, with
use counts from the host's own history, and say what could be saved.

examples:
  skillyard cost
  skillyard cost --budget 5000
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import context_of, heading, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.errors import SkillyardError
from skillyard.features.cost.estimate import Cost, SkillCost, cost

_COLUMNS = [Styled(title, "bold") for title in ("", "TOKENS", "", "LOADED", "USES")]
_BAR = 16
_WORTH_SEARCH = 5_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--budget", metavar="N", type=int, help="fail above N tokens a request")
    parser.add_argument("--limit", metavar="N", type=int, default=20, help="rows; default: 20")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result, error = cost(workspace), None
    if arguments.budget is not None and result.tokens > arguments.budget:
        message = f"about {result.tokens:,} tokens is over the budget of {arguments.budget:,}"
        error = SkillyardError(message, code="over_budget")

    def text() -> Iterator[Line]:
        yield [
            Styled(f"{heading(workspace)}: ", "bold"),
            f"about {result.tokens:,} tokens on every request",
        ]
        own = result.tokens - result.catalog_tokens
        yield f"Catalog {result.catalog_tokens:,}, instructions {own:,}. All are estimates."
        yield from ["", *_chart(result, arguments.limit, console), ""]
        yield from _advice(result, arguments.limit, can_search=bool(workspace.host.plugin_style))

    return Reply({**context_of(workspace), **result._asdict()}, text, result.diagnostics, error)


def _chart(result: Cost, limit: int, console: Console) -> Iterator[Line]:
    rows = [(file.tokens, file.source, "", "") for file in result.instructions]
    rows += [
        (s.tokens, s.id, f"{s.load_tokens:,}" if s.load_tokens else "", _use(s))
        for s in result.skills
    ]
    if frame := result.catalog_tokens - sum(skill.tokens for skill in result.skills):
        rows.append((frame, "(the catalog's own text)", "", ""))
    rows.sort(key=lambda row: -row[0])
    table: list[tuple[str | Styled, ...]] = [
        (
            name,
            f"{tokens:,}",
            Styled("█" * max(_BAR * tokens // max(rows[0][0], 1), 1), "cyan"),
            *rest,
        )
        for tokens, name, *rest in rows[:limit]
    ]
    yield from console.table([_COLUMNS, *table], right=[1, 3])
    if rest := rows[limit:]:
        yield Styled(f"and {len(rest):,} more, with {sum(row[0] for row in rest):,} tokens", "dim")


def _use(skill: SkillCost) -> str:
    if skill.last_used:
        return f"{skill.uses}, {skill.last_used[:10]}"
    return "unknown" if skill.uses is None else "unused"


def _advice(result: Cost, limit: int, *, can_search: bool) -> Iterator[Line]:
    if cut := sum(bool(skill.cut) for skill in result.skills):
        yield f"The host cuts {plural(cut, 'description')}; `skillyard list` says which."
    for saving in result.savings[: max(limit // 4, 1)]:
        what = (
            f"nearly the same description as `{saving.kept}`"
            if saving.kept
            else "no load in the history"
        )
        yield f"{plural(len(saving.ids), 'skill')} with {what}: save about {saving.tokens:,} tokens"
        is_short = len(saving.ids) <= limit
        yield Styled(
            f"  {saving.command if is_short else 'raise --limit to see the `disable` line'}", "cyan"
        )
    if result.catalog_tokens > _WORTH_SEARCH and can_search:
        yield "`skillyard connect --search` keeps the skills and drops their catalog."
    elif not result.savings:
        is_unknown = any(skill.uses is None for skill in result.skills)
        yield "Nothing to cut" + (
            " is known. The host has no history for some skills." if is_unknown else "."
        )
