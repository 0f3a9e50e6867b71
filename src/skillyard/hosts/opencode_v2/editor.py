"""The files that take a rule in OpenCode v2, and its switches."""

import os
from collections.abc import Iterator

from skillyard.core.config import owned_rules
from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.formats.urls import without_secrets
from skillyard.hosts.opencode.editor import OpenCodeEditor, flag, flags_in_entries
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, Layout
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Item, Plugin
from skillyard.records.offers import Cause
from skillyard.system.environment import Environment

# It matches the action `subagent` and, unlike `task`, moves none of v1's rules.
_SUBAGENT_KEY = "subagen?"


class V2Editor(OpenCodeEditor):
    def __init__(self, environment: Environment) -> None:
        folder = Layout(environment).global_folder
        global_files = [os.path.join(folder, name) for name in JSON_NAMES]
        super().__init__("opencode-v2", environment, global_files, JSON_NAMES)

    def missing_switch(self, item: Item) -> Cause | None:
        if not isinstance(item.record, Plugin):
            return super().missing_switch(item)
        name = _policy_name(item.record.source)
        if without_secrets(shown(item.record.source)).startswith(name):
            return None
        reason = "a policy would have to repeat the plugin's source, which may hold a secret"
        return Cause(reason, help=f"take it out at {item.place}")

    def switches(self, request: SwitchRequest) -> Iterator[Switch]:
        drafts = self.usable_drafts(request)
        item = request.item
        if item.kind == "agent":
            yield from _agent_switches(drafts, request)
            return
        if item.kind == "mcp":
            yield from flags_in_entries(drafts, [("mcp", "servers"), ("mcp",)], request)
        name = _policy_name(item.record.source) if isinstance(item.record, Plugin) else item.id
        if not request.turns_on and wildcard.is_literal(name):
            # Under `experimental`, this would keep v1 from starting.
            policy = {"action": f"{item.kind}.use", "resource": name, "effect": "deny"}
            yield Switch(drafts[0].path, ("policies",), policy, "add")


def _agent_switches(drafts: list[Draft], request: SwitchRequest) -> Iterator[Switch]:
    yield from flags_in_entries(drafts, [("agents",), ("agent",)], request)
    if request.turns_on:
        return
    yield flag(drafts[0].path, ("agent",), request)
    # An agent's own file is read after the config beside it, and brings the agent back.
    id = request.item.id
    if not wildcard.is_literal(id):
        return
    for draft in drafts:
        yield Switch(draft.path, ("permission", _SUBAGENT_KEY, id), "deny")
        if "permissions" in owned_rules.top_keys(draft):
            rule = {"action": "subagent", "resource": id, "effect": "deny"}
            yield Switch(draft.path, ("permissions",), rule, "add")


def _policy_name(source: str) -> str:
    """A path, or a package without its version."""
    return source if os.path.isabs(source) else source.rpartition("@")[0] or source
