"""What one of an inspection's items runs, in words for a person."""

import re
from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.records.inspection import Inspection, ShownRun
from skillyard.records.items import ItemInfo

_NAMED_RUN = r".*? \((?P<verb>runs|reaches) (?P<what>.*)\)"  # Stop (runs make lint)


def runs_of(item: ItemInfo, inspection: Inspection) -> Iterator[tuple[str, str]]:
    """A label and a text for each. A hook's or server's own name would only repeat its id."""
    for run in inspection.runs:
        if _owner(run, inspection) != item:
            continue
        named = re.fullmatch(_NAMED_RUN, run.name, re.DOTALL)
        if named and item.kind in ("hook", "mcp"):
            yield named["verb"].title(), named["what"]
        elif (item.kind, run.name) != ("mcp", item.id):
            yield "Runs", run.name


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
