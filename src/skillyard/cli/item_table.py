"""Items of any kind, as a table or one by one."""

from collections.abc import Iterator, Mapping, Sequence

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import column_titles, on_one_line, pinned_from, styled_effect
from skillyard.errors import Place
from skillyard.features.item_runs import own_description, runs_of
from skillyard.features.origins import Origin, cost_phrase
from skillyard.records.inspection import Inspection
from skillyard.records.items import NOUNS, ItemInfo
from skillyard.records.skills import Skill

_COLUMNS = column_titles("KIND", "ID", "STATE", "SCOPE", "TOKENS", "NOTE")


def item_table(
    items: Sequence[ItemInfo], console: Console, brought: Mapping[str | None, Origin] = {}
) -> list[Line]:
    """`brought` has what each plugin's parts add, which its row gives in brackets."""
    rows = (_row(item, brought.get(item.id) if item.kind == "plugin" else None) for item in items)
    return console.table([_COLUMNS, *rows], right=[4])


def inspection_lines(inspection: Inspection, console: Console) -> Iterator[Line]:
    """What is known of an item that is not in the catalog of skills."""
    for item in inspection.items:
        facts = [*_facts(item, inspection), *runs_of(item, inspection)]
        yield ""
        yield from console.table([(Styled(label, "dim"), fact) for label, fact in facts if fact])
    if inspection.parts:
        yield ""
        yield from item_table([part._replace(plugin=None) for part in inspection.parts], console)


def pin_facts(row: Skill | ItemInfo, inspection: Inspection) -> Iterator[tuple[str, str]]:
    if not (row.source and row.pin):
        return
    yield "Source", f"{row.source}, with a patch" if inspection.patched else row.source
    yield (
        "Pinned at",
        row.pin if inspection.ref in (None, row.pin) else f"{row.pin} ({inspection.ref})",
    )
    if row.owner:
        yield "Owner", row.owner


def _facts(item: ItemInfo, inspection: Inspection) -> Iterator[tuple[str, str | None]]:
    yield "Kind", NOUNS[item.kind]
    yield "Description", on_one_line(own_description(inspection) or "")
    yield "File", f"{Place(item.location, item.line)} ({item.scope})"
    yield "Plugin", item.plugin if item.kind != "plugin" else None
    yield from pin_facts(item, inspection)
    yield "Marketplace", item.marketplace
    yield "Version", item.version
    yield "Enabled by", item.enabled_by if item.effect != "deny" else None
    yield "Off because" if item.effect == "deny" else "Note", item.note
    yield "Cost", cost_phrase([item, *inspection.parts])


def _row(item: ItemInfo, parts: Origin | None) -> list[str | Styled]:
    notes = Styled("; ".join(_notes(item)), "dim")
    tokens = f"({parts.size})" if parts and parts.is_on and parts.counts else _tokens(item)
    return [item.kind, item.id, styled_effect(item.effect), item.scope, tokens, notes]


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
    if not (item.plugin and item.kind != "plugin") and (pinned := pinned_from(item)):
        yield pinned
