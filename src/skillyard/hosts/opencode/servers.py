"""MCP servers as OpenCode's configs declare them: under `mcp`, or under `mcp.servers`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats import wildcard
from skillyard.formats.shapes import BOOLEAN, TEXT, TEXTS, either, faults, map_of, one_of, record
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.agents import denial
from skillyard.hosts.opencode.runs import run_of, setting_item
from skillyard.records.items import Item, Server
from skillyard.records.offers import Cause, Offer
from skillyard.records.rules import Rule

# These keys under `mcp` hold other things, unless they are written as a server is.
_NOT_SERVERS = ("servers", "timeout")
_TYPES = ("local", "remote")
_LOCAL = record(
    *("type", "command"), type=one_of("local"), command=TEXTS, cwd=TEXT, environment=map_of(TEXT)
)
_REMOTE = record("type", "url", type=one_of("remote"), url=TEXT, headers=map_of(TEXT))
_SERVER = either(_LOCAL, _REMOTE)


class Declared(NamedTuple):
    """One entry in one config. `is_nested` if it is under `mcp.servers`, as v2 spells it."""

    name: str
    value: Any
    place: Place
    is_nested: bool

    @property
    def settings(self) -> Map:
        return self.value if isinstance(self.value, Map) else Map()

    @property
    def is_switch(self) -> bool:
        """Whether it only switches a server that is defined elsewhere."""
        return "type" not in self.settings and isinstance(self.settings.get("enabled"), bool)

    def fault(self, switch: str) -> Cause | None:
        """Why this defines no server. `switch` is the key that the host reads as one."""
        name = f"mcp.{'servers.' if self.is_nested else ''}{shown(self.name)}"
        errors = faults(self.value, _SERVER, self.place, name)
        errors += faults(self.settings, record(**{switch: BOOLEAN}), self.place, name)
        return Cause(errors[0].message, errors[0].place, errors[0].help) if errors else None

    def switched_off(self, key: str) -> Offer:
        cause = Cause(f"`{key}` switches it off", self.settings.place(key))
        return Offer.off(cause)


def declared_in(config: Map) -> Iterator[Declared]:
    """The entries under `mcp`, and then those under `mcp.servers`."""
    section = config.section("mcp")
    for name, value, place in section.entries():
        if not _is_container(name, value):
            yield Declared(name, value, place, is_nested=False)
    if _is_container("servers", section.get("servers")):
        for name, value, place in section.section("servers").entries():
            yield Declared(name, value, place, is_nested=True)


def by_name(entries: Iterable[Declared]) -> Iterable[list[Declared]]:
    groups: dict[str, list[Declared]] = {}
    for entry in entries:
        groups.setdefault(entry.name, []).append(entry)
    return groups.values()


def server_item(reader: ConfigReader, entry: Declared, offer: Offer) -> Item:
    run = run_of("MCP server", entry.name, entry.place, entry.value)
    url = entry.settings.get("url")
    server = Server(run.command, url if isinstance(url, str) else None)
    item = Item("mcp", shown(entry.name), entry.place, reader.project_folder(entry.place), server)
    # Trust covers all of `mcp.servers` as one run, which `containers` gives.
    runs = () if entry.is_nested else (run,)
    return item._replace(runs=runs, offer=offer)


def containers(reader: ConfigReader, configs: Iterable[Map]) -> Iterator[Item]:
    for config in configs:
        for name, value, place in config.section("mcp").entries():
            if _is_container(name, value):
                yield setting_item(reader, name, run_of("MCP server", name, place, value))


def server_offer(item: Item, rules: Sequence[Rule]) -> Offer:
    """With every tool denied, the model is told nothing."""
    prefix = tool_prefix(item.id)
    for rule in reversed(rules):
        if rule.effect != "deny" or rule.pattern != "*":
            if _may_match(rule.action, prefix):
                break
        elif rule.action.endswith("*") and wildcard.matches(rule.action, prefix):
            return Offer.off(denial(rule))
    return item.offer


def tool_prefix(server: str) -> str:
    """Rules know a tool as `SERVER_TOOL`."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", server) + "_"


def _may_match(pattern: str, prefix: str) -> bool:
    """Whether `pattern` could match some name that starts with `prefix`."""
    head, *after_wildcard = re.split(r"[*?]", pattern, maxsplit=1)
    return head.startswith(prefix) or bool(after_wildcard and prefix.startswith(head))


def _is_container(name: str, value: Any) -> bool:
    return name in _NOT_SERVERS and not (isinstance(value, Map) and value.get("type") in _TYPES)
