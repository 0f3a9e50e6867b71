"""Copilot CLI's MCP servers, and the other programs that it starts beside a session."""

from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import faults
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.json_files import first_file, read_lenient, read_or_drop
from skillyard.hosts.copilot.schema import SERVER
from skillyard.hosts.copilot.trust import DISTRUST
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer


def server_items(config: Config) -> list[Item]:
    """Of one name, a plugin's wins, then the working folder's, the user's, and a parent's."""
    layers = config.in_force(with_projects=config.trust.covers(config.top))
    disabled = dict(entry for settings in layers for entry in settings.listed("disabledMcpServers"))
    found: list[tuple[Item, bool]] = []
    for servers, declared, held_back in _declared_servers(config):
        for item in declared.servers(servers):
            offer = _offer(servers[item.id], servers.place(item.id))
            if held_back:
                offer = Offer.off(held_back)
            elif item.id in disabled and not offer.lost:
                offer = Offer.off(Cause("`disabledMcpServers` names it", disabled[item.id]))
            found.append((item._replace(offer=offer), not (held_back or offer.lost)))
    winners = {item.id: item for item, competes in found if competes}
    return [
        item._replace(offer=Offer.shadowed(winners[item.id].place))
        if competes and winners[item.id] is not item
        else item
        for item, competes in found
    ]


def helper_items(config: Config) -> Iterator[Item]:
    """The status line, and language servers, whose command may also be given for one shell."""
    environment = config.environment
    own = Declarations(environment, None)
    yield from own.command(config.user.section("statusLine"), "command", "statusLine")
    projects = own._replace(project_folder=config.project_folder)
    sources: list[tuple[str | Map | None, Declarations]] = [
        (layout.user_path(environment, "lsp-config.json"), own),
        (layout.at_top(environment, layout.LSP_FILE), projects),
        *(
            (p.manifest.language_servers(), p.declarations(config.environment))
            for p in config.plugins
        ),
    ]
    for source, declared in sources:
        servers = _servers_in(source, "lspServers", declared, config)
        yield from declared.language_servers(servers)
        for name in servers:
            for shell in ("bash", "powershell"):
                yield from declared.command(servers.section(name), shell, f"{name} {shell}")


def _declared_servers(config: Config) -> Iterator[tuple[Map, Declarations, Cause | None]]:
    """Weakest first, each with why the host does not read it."""
    environment = config.environment
    cwd, *parents = layout.checkout_walk(environment)
    for folder in reversed(parents):
        yield _projects_servers(folder, config)
    yield _users_servers(config), Declarations(environment, None), None
    yield _projects_servers(cwd, config)
    for plugin in config.plugins:
        declared = plugin.declarations(config.environment)
        servers = _servers_in(plugin.manifest.servers(), "mcpServers", declared, config)
        yield servers, declared, plugin.offer.cause


def _projects_servers(folder: str, config: Config) -> tuple[Map, Declarations, Cause | None]:
    declared = Declarations(config.environment, config.environment.project_folder_at(folder))
    path = first_file(config.reader, folder, layout.SERVER_FILES)
    held_back = None if config.trust.lets_in("WORKSPACE_MCP", folder) else DISTRUST
    return _servers_in(path, "mcpServers", declared, config), declared, held_back


def _users_servers(config: Config) -> Map:
    try:
        content = read_lenient(config.reader, layout.user_servers(config.environment))
    except FileError as error:
        config.reader.drop(error, "the host passes over the whole file")
        return Map()
    return _without_vs_codes(content, config).section("mcpServers")


def _servers_in(source: str | Map | None, key: str, declared: Declarations, config: Config) -> Map:
    """A file may hold them under `key`, or at its top."""
    if not isinstance(source, str):
        return source or Map()
    is_mcp = key == "mcpServers"
    content = read_or_drop(config.reader, source, declared.project_folder, needs_utf8=is_mcp)
    if is_mcp:
        content = _without_vs_codes(content, config)
    return content.section(key) if key in content else content


def _without_vs_codes(content: Map, config: Config) -> Map:
    """VS Code lists servers under `servers`, which this host takes for the name of a broken one."""
    servers = content.section("servers")
    if "mcpServers" in content or not servers or "command" in servers or "url" in servers:
        return content
    problem = "the host starts none of the MCP servers under `servers`, which is VS Code's key"
    help = "rename it to `mcpServers`"
    config.reader.note("item_dropped", "error", problem, content.place("servers"), help)
    rest = overlaid(Map(), content)
    del rest["servers"]
    return rest


def _offer(settings: Map, place: Place) -> Offer:
    if found := faults(settings, SERVER, place):
        return Offer.refused(found[0])
    if "command" not in settings and "url" not in settings:
        return Offer.dropped(Cause("it has neither `command` nor `url`", place))
    if settings.get("disabled") is True:
        return Offer.off(Cause("it has `disabled: true`", settings.place("disabled")))
    if settings.get("tools") == []:
        return Offer(cause=Cause("its `tools` let no tool through", settings.place("tools")))
    return Offer.sent(None)
