"""Claude Code's MCP servers: which copy of each wins, and the settings that switch one off."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from skillyard.errors import Place
from skillyard.formats import shapes
from skillyard.formats.shapes import TEXT, TEXTS
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.manifest import as_list
from skillyard.hosts.shared.items import Declarations
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer

_LOCAL = shapes.record("command", command=TEXT, args=TEXTS, env=shapes.map_of(TEXT))
_REMOTE = shapes.record("url", url=TEXT, headers=shapes.map_of(TEXT))
_SHAPES = {"stdio": _LOCAL, **dict.fromkeys(("http", "streamable-http", "sse", "ws"), _REMOTE)}
_RESERVED = ("workspace",)
_EDITOR = "ide"
_NO = ("0", "false", "no", "off")
_DEFERRED = "the host defers its definitions, and sends only its tools' names and its instructions"
_UNAPPROVED = "an interactive session asks before it first starts it, and `claude -p` does not"


class Servers:
    """Give it the strongest first: local, the project's, the user's, and then plugins'."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._layout = config.layout
        self._winners: dict[str, Place] = {}
        # What each server that is on runs or reaches. A plugin's copy of one is left out.
        self._endpoints: dict[tuple[str, ...], Place] = {}

    def of(self, servers: Map, declared: Declarations, held: Offer | None = None) -> Iterator[Item]:
        """`held` is the offer of each server, if something other than the server decides it."""

        def offer(id: str, settings: Map) -> Offer:
            place = servers.place(id.removeprefix(declared.server_prefix))
            return (
                held or _invalid(id, settings, place) or self._offer(id, settings, place, declared)
            )

        return declared._replace(server_offer=offer).servers(servers)

    def _offer(self, id: str, settings: Map, place: Place, declared: Declarations) -> Offer:
        is_shared = not declared.plugin and place.path != self._layout.state_file
        if is_shared and (rejection := self._listing("disabledMcpjsonServers", id)):
            return Offer.off(Cause("`disabledMcpjsonServers` switches it off", rejection))
        if id in self._winners:
            return Offer.shadowed(self._winners[id])
        self._winners[id] = place
        endpoint = _endpoint(settings, declared.plugin_folder)
        if cause := self._switch(id, endpoint):
            return Offer.off(cause)
        if declared.plugin and endpoint in self._endpoints:
            cause = Cause("another server runs or reaches the same", self._endpoints[endpoint])
            return Offer("deny", cause=cause, lost="shadowed")
        self._endpoints.setdefault(endpoint, place)
        if denial := self._tools_denied(id):
            reason = "`permissions.deny` removes its tools, but it runs and sends its instructions"
            return Offer(entry=None, cause=Cause(reason, denial))
        if id == _EDITOR:
            reason = "the host keeps this name for its editor link, and hides the server's tools"
            return Offer(entry=None, cause=Cause(reason, help="rename it"))
        reason = self._whole_definitions(settings) or _DEFERRED
        if is_shared and not self._is_approved(id):
            reason += f"; {_UNAPPROVED}"
        return Offer.sent(None)._replace(cause=Cause(reason))

    def _switch(self, id: str, endpoint: tuple[str, ...]) -> Cause | None:
        config = self._config
        for entry, place in config.listed("deniedMcpServers"):
            if _is_meant(as_object(entry), id, endpoint):
                return Cause("`deniedMcpServers` switches it off", place)
        if "allowedMcpServers" in config.settings:
            allowed = [as_object(entry) for entry, _ in config.listed("allowedMcpServers")]
            if not any(_is_meant(entry, id, endpoint) for entry in allowed):
                place = config.settings.place("allowedMcpServers")
                return Cause("`allowedMcpServers` does not list it", place)
        if place_in_state := self._in_state("disabledMcpServers", id):
            return Cause("`disabledMcpServers` switches it off", place_in_state, "see `/mcp`")
        return None

    def _listing(self, key: str, id: str) -> Place | None:
        """The line that lists a server under `key`, in the settings or the host's own state."""
        places = (place for name, place in self._config.listed(key) if name == id)
        return next(places, None) or self._in_state(key, id)

    def _in_state(self, key: str, id: str) -> Place | None:
        layout = self._layout
        if id in as_list(layout.project_state(layout.top).get(key)):
            return layout.state_place("projects", layout.state_key, key)
        return None

    def _is_approved(self, id: str) -> bool:
        key = "enableAllProjectMcpServers"
        is_all = self._config.settings.get(key) or self._layout.project_state(self._layout.top).get(
            key
        )
        return self._layout.is_trusted and bool(
            is_all or self._listing("enabledMcpjsonServers", id)
        )

    def _tools_denied(self, id: str) -> Place | None:
        name = namespace(id)
        for entry, place in self._config.permissions("deny"):
            if entry == name or (entry.endswith("*") and f"{name}__".startswith(entry[:-1])):
                return place
        return None

    def _whole_definitions(self, settings: Map) -> str | None:
        if settings.get("alwaysLoad") is True:
            return "it sets `alwaysLoad`, so the host sends its whole definitions"
        return self._without_deferral

    @cached_property
    def _without_deferral(self) -> str | None:
        config = self._config

        def variable(name: str) -> str:
            return str(config.settings.section("env").get(name, config.variable(name))).lower()

        search = variable("ENABLE_TOOL_SEARCH")
        whole = "so the host sends its whole definitions"
        if search in (*_NO, "auto:100"):
            return f"`ENABLE_TOOL_SEARCH` is off, {whole}"
        if variable("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS") not in ("", *_NO):
            return f"`CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS` is set, {whole}"
        if any(entry == "ToolSearch" for entry, _ in config.permissions("deny")):
            return f"`ToolSearch` is denied, {whole}"
        if search.startswith("auto") and search != "auto:0":
            return f"`ENABLE_TOOL_SEARCH` is `auto`, {whole} while they are small"
        return None


def _invalid(id: str, settings: Map, place: Place) -> Offer | None:
    if id in _RESERVED:
        return Offer.dropped(Cause("the host reserves its name", place, "rename it"))
    if "url" in settings and "type" not in settings and "command" not in settings:
        return Offer.dropped(Cause("it has a `url` but no `type`", place, 'add `"type": "http"`'))
    shape = _SHAPES.get(str(settings.get("type", "stdio")))
    if shape is None:
        help = "use `stdio`, `http`, `sse` or `ws`"
        return Offer.dropped(Cause("the host does not know its `type`", place, help))
    if faults := shapes.faults(settings, shape, place, id):
        return Offer.dropped(Cause(faults[0].message, faults[0].place, faults[0].help))
    return None


def _endpoint(settings: Map, plugin_folder: str | None) -> tuple[str, ...]:
    is_local = settings.get("type", "stdio") == "stdio"
    words = [settings["command"], *settings.get("args", ())] if is_local else [settings["url"]]
    # Both variables differ from one plugin to the next.
    own = plugin_folder or ""
    words = [word.replace("${CLAUDE_PLUGIN_ROOT}", own) for word in words]
    return tuple(word.replace("${CLAUDE_PLUGIN_DATA}", f"data of {own}") for word in words)


def _is_meant(entry: dict[str, Any], id: str, endpoint: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    url = entry.get("serverUrl")
    if isinstance(url, str) and "://" in endpoint[0] and fnmatchcase(endpoint[0], url):
        return True
    return entry.get("serverName") == id or entry.get("serverCommand") == list(endpoint)


def namespace(server: str) -> str:
    """A server's tools are named `NAMESPACE__TOOL`, and a rule for all of them `NAMESPACE`."""
    return "mcp__" + re.sub(r"[^a-zA-Z0-9_-]", "_", server)
