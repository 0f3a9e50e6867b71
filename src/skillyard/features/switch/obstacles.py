"""Why a switch does not take effect, and what the user can do. Each reason follows "would stay"."""

from skillyard.errors import NOWHERE, Place
from skillyard.features.switch.states import is_on
from skillyard.records.items import Item, Plugin
from skillyard.records.offers import Cause


def cause_of(item: Item) -> str:
    return str(item.offer.cause or "the host does not load it")


def decided_by_project(item: Item, line: Place) -> Cause:
    """`line` is the project's own switch for the item, if it has one."""
    return _obstacle(item, "this project decides; add --project to switch it here", line)


def decided_elsewhere(item: Item) -> Cause:
    help = _own_help(item) or "change that yourself; Skillyard removes no rule of yours"
    return _obstacle(item, help)


def in_project(item: Item) -> Cause:
    """For a switch that was to go in the project's config."""
    help = "leave out --project, or have the host trust this project; or change that line"
    return _obstacle(item, _own_help(item) or help)


def _own_help(item: Item) -> str | None:
    return item.offer.cause.help if item.offer.cause and not is_on(item) else None


def _obstacle(item: Item, help: str, line: Place = NOWHERE) -> Cause:
    if not is_on(item):
        place = item.offer.cause.place if item.offer.cause else NOWHERE
        return Cause(f"off: {cause_of(item)}", place if place.path else item.place, help)
    enabled_by = item.record.enabled_by if isinstance(item.record, Plugin) else NOWHERE
    place = next((place for place in (line, enabled_by) if place.path), item.place)
    return Cause(f"on, by {place}" if place.path else "on", place, help)
