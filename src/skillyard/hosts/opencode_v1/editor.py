"""The files that take a rule in OpenCode v1, and its switches."""

from collections.abc import Iterator

from skillyard.core.host import Host
from skillyard.hosts.opencode.editor import OpenCodeEditor, flag, flags_in_entries
from skillyard.hosts.opencode_v1.layout import Layout
from skillyard.records.editing import Switch, SwitchRequest
from skillyard.records.items import Item
from skillyard.records.offers import Cause


class V1Editor(OpenCodeEditor):
    def __init__(self, host: Host, layout: Layout) -> None:
        super().__init__(host.id, layout.environment, layout.global_files, layout.json_names)
        self.restart_note = f"a running {host.title} keeps its old rules until it is restarted"

    def missing_switch(self, item: Item) -> Cause | None:
        if item.kind != "plugin":
            return super().missing_switch(item)
        help = f"take it out at {item.place}; or start the host with --pure, which loads no plugin"
        return Cause("it loads every plugin that it finds", help=help)

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        drafts = self.usable_drafts(request)
        section = ("agent",) if request.item.kind == "agent" else ("mcp",)
        yield from flags_in_entries(drafts, [section], request)
        # The layers are merged, so an entry may hold nothing but the switch.
        for draft in drafts:
            yield flag(draft.path, section, request)
