"""A set-up's items, grouped by where they come from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillyard.records.items import ItemInfo, Kind

_SCOPE_ORDER = ("project", "user", "plugin", "builtin")


class Origin(NamedTuple):
    """`scope` is `project`, `user`, `builtin`, or `plugin` with that plugin's id in `plugin`.

    `counts` are of the items that are on, and `unsized` of those that only running could size.
    """

    scope: str
    plugin: str | None
    is_on: bool
    counts: dict[Kind, int]
    tokens: int
    unsized: int

    @property
    def size(self) -> str:
        """The tokens for a table, with `?` for what only running could size."""
        if not self.unsized:
            return f"{self.tokens:,}"
        return f"{self.tokens:,} + ?" if self.tokens else "?"


def origins(items: Iterable[ItemInfo]) -> list[Origin]:
    """The project, the user, each plugin with the largest first, and then the host itself."""
    groups: dict[tuple[str, str | None], list[ItemInfo]] = {}
    for item in items:
        plugin = item.id if item.kind == "plugin" else item.plugin
        groups.setdefault(("plugin" if plugin else item.scope, plugin), []).append(item)
    found = [_origin(scope, plugin, group) for (scope, plugin), group in groups.items()]
    return sorted(found, key=_turn)


def cost_phrase(items: Sequence[ItemInfo]) -> str:
    """What these items add together."""
    tokens = sum(item.tokens or 0 for item in items)
    known = f"about {tokens:,} tokens on every request"
    if any(item.tokens is None for item in items):
        unknown = "what only `skillyard cost --measure` can size"
        return f"{known}, and {unknown}" if tokens else unknown
    if tokens:
        return known
    is_off = all(item.effect == "deny" for item in items)
    return "nothing while it is off" if is_off else "nothing until it is used"


def _origin(scope: str, plugin: str | None, items: list[ItemInfo]) -> Origin:
    switched_on = [item for item in items if item.effect != "deny" or item.listed]
    return Origin(
        scope=scope,
        plugin=plugin,
        is_on=not plugin or bool(switched_on),
        counts=dict(Counter(item.kind for item in switched_on if _is_counted(item))),
        tokens=sum(item.tokens or 0 for item in items),
        unsized=sum(item.tokens is None for item in items),
    )


def _is_counted(item: ItemInfo) -> bool:
    """A built-in that costs nothing here is part of the host's own prompt."""
    return item.kind != "plugin" and (item.scope != "builtin" or bool(item.tokens))


def _turn(origin: Origin) -> tuple[int, bool, int, int]:
    return _SCOPE_ORDER.index(origin.scope), not origin.is_on, -origin.tokens, -origin.unsized
