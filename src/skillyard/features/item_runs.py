"""What one of an inspection's items runs, in words for a person."""

from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.records.inspection import Inspection, ShownRun
from skillyard.records.items import ItemInfo


def runs_of(item: ItemInfo, inspection: Inspection) -> Iterator[str]:
    """A hook's or server's command stands alone, since its label only repeats the id."""
    for run in inspection.runs:
        if _owner(run, inspection) != item:
            continue
        _, opening, command = run.name.partition(" (runs ")
        if opening and item.kind in ("hook", "mcp"):
            yield command.removesuffix(")")
        elif (item.kind, run.name) != ("mcp", item.id):  # A server at a URL runs nothing here.
            yield run.name


def own_description(inspection: Inspection) -> str | None:
    """None if the item is described only by what it runs."""
    if any(run.name == inspection.description for run in inspection.runs):
        return None
    return inspection.description


def _owner(run: ShownRun, inspection: Inspection) -> ItemInfo:
    """The item on whose line the run is written, or else the last one."""
    for item in inspection.items:
        if f"{run.place}:".startswith(f"{Place(item.location, item.line)}:"):
            return item
    return inspection.items[-1]
