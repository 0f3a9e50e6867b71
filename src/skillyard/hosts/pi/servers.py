"""pi's MCP servers: which entry of each name counts, and whether the host starts it."""

import re
from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.pi.config import DISTRUST, Layer
from skillyard.hosts.pi.filters import Filter, Pattern
from skillyard.hosts.pi.origins import Origins
from skillyard.hosts.pi.server_schema import OVERRIDE_KEYS, fault_in, is_override
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Server
from skillyard.records.offers import Cause, Offer

_CLIENT = "builtin:mcp"


def namespace(name: str) -> str:
    """The start of the name of each of a server's tools."""
    return f"mcp__{name.replace('-', '_')}"


def server_items(origins: Origins) -> Iterator[Item]:
    config = origins.config
    chosen: dict[str, tuple[Item, Map]] = {}
    for layer in reversed(config.layers):
        servers = layer.servers.section("mcpServers")
        declared = Declarations(config.environment, layer.project_folder)
        for name, entry, place in servers.entries():
            item = _item(name, entry, place, declared)
            if not layer.is_read:
                yield item._replace(offer=Offer.off(DISTRUST))
            elif cause := _refusal(name, entry, layer, chosen):
                yield item._replace(offer=Offer.dropped(Cause(cause, place, "correct the entry")))
            elif is_override(entry):
                base, settings = chosen[name]
                chosen[name] = base, overlaid(settings, entry)
                yield from declared.setting(servers, name, f"mcpServers.{name}")
            else:
                if name in chosen:
                    loser, _ = chosen[name]
                    yield loser._replace(offer=Offer.shadowed(item.place))
                chosen[name] = item, entry
    client_off = _client_off(origins)
    for item, settings in chosen.values():
        yield item._replace(offer=_offer(settings, client_off))


def _item(name: str, entry: object, place: Place, declared: Declarations) -> Item:
    if not isinstance(entry, Map):
        return Item("mcp", name, place, declared.project_folder, Server(None, None))
    [item] = declared.servers(Map.of(name, entry, place))
    # A value that starts with `!` is a line of shell, whose output the host uses.
    values = [*entry.section("env").entries(), *entry.section("headers").entries()]
    values += [each for each in entry.section("oauth").entries() if "clientSecret" in each]
    runs = list(item.runs)
    for key, value, line in values:
        if isinstance(value, str) and value.startswith("!"):
            runs += declared.helper(f"{name} {key}", value.removeprefix("!"), line).runs
    return item._replace(runs=tuple(runs))


def _refusal(
    name: str, entry: object, layer: Layer, chosen: dict[str, tuple[Item, Map]]
) -> str | None:
    if not isinstance(entry, Map):
        return "it is not an object"
    if layer.scope == "project" and is_override(entry):
        if name not in chosen:
            return "it has no `command` or `url`, and you have no server of that name to adjust"
        if not entry.keys() <= set(OVERRIDE_KEYS):
            return f"an entry that adjusts your server may set only {', '.join(OVERRIDE_KEYS)}"
        _, settings = chosen[name]
        return fault_in(overlaid(settings, entry))
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return "its name may hold only letters, digits, `_` and `-`"
    for other in chosen:
        if other != name and namespace(other) == namespace(name):
            return f"its tools would have the same names as those of `{other}`"
    if layer.scope == "project" and "url" in entry and entry.get("auth"):
        return "only your own mcp.json may use `auth`"
    return fault_in(entry)


def _offer(settings: Map, client_off: Cause | None) -> Offer:
    if settings.get("enabled") is False:
        return Offer.off(Cause("`enabled` is false", settings.place("enabled")))
    return Offer.off(client_off) if client_off else Offer.sent(None)


def _client_off(origins: Origins) -> Cause | None:
    """The client is a built-in extension. In a project's list, the last match decides."""
    project, user = origins.config.layers

    def signed(layer: Layer) -> list[Pattern]:
        return [each for each in origins.switches(layer, "extensions") if each.sign]

    matching = Filter(project.folder, signed(project)).matching(_CLIENT) if project.is_read else []
    matching = matching or Filter.by_sign(user.folder, signed(user)).matching(_CLIENT)
    if not matching or matching[-1].is_on:
        return None
    return Cause(f"`{matching[-1].label}` switches pi's MCP client off", matching[-1].place)
