"""How often each item was used, by the host's own history, and how many chances it had."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.errors import Diagnostic
from skillyard.features.cost.chances import Chances, installed_by
from skillyard.features.cost.names import Key, Names, key_of
from skillyard.features.cost.sample import Sample
from skillyard.records.history import History, Load
from skillyard.records.items import Item, ItemInfo, Kind
from skillyard.records.skills import SkillFile
from skillyard.workspace import Workspace

_LAST_TIME = 32_503_680_000  # The year 3000. A damaged counter may hold any number.


class Use(NamedTuple):
    """`sample` has the conversations that could have used it. With none, `uses` may be None."""

    kind: Kind
    id: str
    uses: int | None = None
    last_used: str | None = None
    sample: Sample = Sample()

    @property
    def is_unused(self) -> bool:
        return self.uses == 0 and self.sample.enough


class Usage:
    """The use of each registered item. `sample` covers all conversations from `since` on."""

    def __init__(self, workspace: Workspace, rows: Sequence[ItemInfo], since: float = 0) -> None:
        self._project = workspace.environment.project
        self._rows = rows
        self.items = _items_by_key(workspace, self._rows)
        history = workspace.host.runner(workspace.environment).history(since)
        self.diagnostics = _unread(history)
        conversations = (each for each in history.conversations if each.start >= since)
        self._chances = Chances(workspace.environment, conversations)
        self.sample = self._chances.whole
        ids_of = cache(Names(self.items.items(), workspace.environment.files).ids)
        self._loads: dict[Key, list[Load]] = defaultdict(list)
        for load in history.loads:
            if load.time >= since:
                for id in ids_of(load.kind, load.name):
                    self._loads[load.kind, id].append(load)

    def uses(self) -> dict[Key, Use]:
        uses: dict[Key, Use] = {}
        parts: dict[str | None, list[Use]] = defaultdict(list)
        for row in sorted(self._rows, key=lambda row: row.kind == "plugin"):
            key = key_of(row.kind, row.id)
            if key is None or key not in self.items or self.items[key].kind != row.kind:
                continue
            if row.kind == "plugin":
                uses[key] = _with_parts(self._use(key, row), parts[row.id])
                continue
            uses[key] = self._use(key, row)
            if row.effect != "deny":
                parts[row.plugin].append(uses[key])
        return uses

    def _use(self, key: Key, row: ItemInfo) -> Use:
        item = self.items[key]
        folder = None
        if row.scope in ("project", "local"):
            folder = item.project_folder or self._project
        installed = installed_by(item)
        if plugin := self.items.get(("plugin", item.plugin or "")):
            installed = max(installed, installed_by(plugin))
        sample = self._chances.sample(*key, folder, installed)
        project = folder and min(folder, self._project, key=len)
        loads = [load for load in self._loads[key] if self._chances.is_in(load.cwd, project)]
        if not loads:
            return Use(row.kind, row.id, 0 if sample.conversations else None, None, sample)
        last = datetime.fromtimestamp(min(max(load.time for load in loads), _LAST_TIME), UTC)
        times = sum(load.times for load in loads)
        return Use(row.kind, row.id, times, last.isoformat(timespec="seconds"), sample)


def _items_by_key(workspace: Workspace, rows: Iterable[ItemInfo]) -> dict[Key, Item]:
    """The item behind each row whose use a history can show."""
    registered = {(row.kind, row.id) for row in rows}
    items = {}
    # Of several copies the winner comes last.
    for item in Inventory(workspace.view).items("skill", "command", "agent", "mcp", "plugin"):
        key = key_of(item.kind, item.id)
        is_logged = item.kind != "command" or isinstance(item.record, SkillFile)
        if key and is_logged and (item.kind, item.id) in registered and not item.offer.lost:
            items[key] = item
    return items


def _with_parts(plugin: Use, parts: Sequence[Use]) -> Use:
    """A plugin is used when a part is, and it has had as many chances as its newest part."""
    if not parts:
        return plugin._replace(uses=plugin.uses or None)
    sample = min((part.sample for part in parts), key=lambda s: (s.enough, s.conversations))
    times = sum(part.uses or 0 for part in parts) or plugin.uses or 0
    last = max((use.last_used for use in (plugin, *parts) if use.last_used), default=None)
    return Use("plugin", plugin.id, times if times or sample.conversations else None, last, sample)


def _unread(history: History) -> list[Diagnostic]:
    if not history.unread:
        return []
    path, reason = min(history.unread.items())
    others = len(history.unread) - 1
    what = f"this file and {others:,} more" if others else "this file"
    problem = f"use is counted without {what} of the host's history: {reason}"
    return [Diagnostic("history_unreadable", "warning", problem, path)]
