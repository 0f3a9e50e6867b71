"""What both OpenCode versions do alike with their items: settings, and each agent's offer."""

from collections.abc import Iterable, Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Permissions
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.agents import Delegation, agent_offer
from skillyard.records.items import Item, RunKind, Setting
from skillyard.records.offers import Offer

_SECTIONS: dict[str, RunKind] = {
    "formatter": "formatter",
    "lsp": "language server",
    "provider": "provider",
    "providers": "provider",
}


def settings(reader: ConfigReader, configs: Iterable[Map]) -> Iterator[Item]:
    """The formatters, language servers and providers of each config, and its shell."""
    for config in configs:
        yield from _references(reader, config)
        if config.keys().isdisjoint([*_SECTIONS, "shell"]):
            continue
        from skillyard.hosts.opencode.runs import run_of, setting_item, shell_run

        for key, kind in _SECTIONS.items():
            for name, value, place in config.section(key).entries():
                yield setting_item(reader, name, run_of(kind, name, place, value))
        if "shell" in config:
            yield setting_item(reader, "shell", shell_run(config))


def _references(reader: ConfigReader, config: Map) -> Iterator[Item]:
    """The host tells the model of each reference that has a description."""
    for key in ("reference", "references"):
        for name, value, place in config.section(key).entries():
            if isinstance(value, Map) and value.get("description"):
                folder = reader.project_folder(place)
                offer = Offer.sent(None)
                yield Item("instruction", shown(name), place, folder, Setting(None), offer=offer)


def offer_to(permissions: Permissions, delegation: Delegation, item: Item, agent: str) -> Offer:
    """What `agent` gets of an item, under its own rules."""
    if item.offer.effect == "deny":
        return item.offer
    if item.kind == "agent":
        return agent_offer(item, agent, permissions, delegation)
    if item.kind == "mcp":
        from skillyard.hosts.opencode.servers import server_offer

        return server_offer(item, permissions.agents[agent].rules)
    return item.offer
