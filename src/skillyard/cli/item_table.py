"""Items of any kind, as a table."""

from collections.abc import Iterator, Sequence

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import column_titles, styled_effect
from skillyard.errors import Place
from skillyard.records.items import ItemInfo

_COLUMNS = column_titles("KIND", "ID", "STATE", "SCOPE", "TOKENS", "NOTE")


def item_table(items: Sequence[ItemInfo], console: Console) -> list[Line]:
    return console.table([_COLUMNS, *map(_row, items)], right=[4])


def _row(item: ItemInfo) -> list[str | Styled]:
    notes = Styled("; ".join(_notes(item)), "dim")
    return [item.kind, item.id, styled_effect(item.effect), item.scope, _tokens(item), notes]


def _tokens(item: ItemInfo) -> str:
    if item.tokens is None:
        return "?"
    return f"{item.tokens:,}" if item.tokens else "-"


def _notes(item: ItemInfo) -> Iterator[str]:
    if item.version:
        yield f"version {item.version}"
    if item.enabled_by and item.effect != "deny":
        yield f"enabled at {item.enabled_by}"
    if item.plugin and item.kind != "plugin":
        yield f"from {item.plugin}"
    elif item.line and not item.enabled_by:
        yield str(Place(item.location, item.line))
    if item.note:
        yield item.note
