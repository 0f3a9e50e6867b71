"""The plugins that could add commands or instructions, which only running them would show."""

from collections.abc import Iterator

from skillyard.core.census import Census
from skillyard.errors import Diagnostic
from skillyard.records.items import Plugin
from skillyard.workspace import Workspace


def unrun_plugins(workspace: Workspace) -> Iterator[Diagnostic]:
    view = workspace.view
    if view.reader.amend:
        return  # They are running.
    for item, offer in Census(view, workspace.agent).plugins:
        is_tool = isinstance(item.record, Plugin) and item.record.is_tool
        if offer.entry is None and not is_tool:
            problem = f"the plugin `{item.id}` was not run; it could add to this answer"
            yield Diagnostic("not_evaluated", "info", problem, *item.place)
