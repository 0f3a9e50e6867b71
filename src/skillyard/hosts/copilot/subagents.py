"""Copilot CLI's custom agents. Copies collide by file name, and the model sees their `name`."""

import json
import os
import re
from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.shapes import (
    BOOLEAN,
    OBJECT,
    TEXT,
    TEXTS,
    Shape,
    either,
    faults,
    list_of,
    map_of,
    one_of,
    record,
)
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import frontmatter, layout
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.encoding import strict_text
from skillyard.hosts.copilot.schema import SERVER
from skillyard.hosts.copilot.skills import markdown_at
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Subagent
from skillyard.records.offers import Cause, Offer

_ENDING = r"(?i)(?:\.agent)?\.md$"
_OWN_SERVER = either(
    record("command", "args", "tools", **SERVER.fields), record("url", "tools", **SERVER.fields)
)
_SWITCHES = """deferred-tool-loading disable-model-invocation include-custom-instructions infer
    strict-tools-list user-invocable"""
# The one built-in subagent whose name a custom one may not share.
_RESERVED = "general-purpose"
_EMPTY = Shape("a mapping", lambda value: value is None)
_FIELDS = record(
    "description",
    name=TEXT,
    description=TEXT,
    tools=either(TEXT, TEXTS),
    model=either(TEXT, TEXTS),
    skills=TEXTS,
    hooks=map_of(list_of(OBJECT)),
    github=record(toolsets=TEXTS),
    **dict.fromkeys(_SWITCHES.split(), BOOLEAN),
    **{
        "mcp-servers": either(map_of(_OWN_SERVER), _EMPTY),
        "model-policy": one_of("preferred", "required"),
        "reasoning-effort": TEXT,
    },
)


def subagent_items(config: Config) -> Iterator[Item]:
    disabled = dict(config.user.section("subagents").listed("disabledSubagents"))
    winners: dict[str, Place] = {}
    for key, path, declared, held_back in _files(config):
        item = _read(key, declared._replace(path=path))
        if held_back:
            item = item._replace(offer=Offer.off(held_back))
        elif item.offer.lost:
            pass
        elif winners.setdefault(key, item.place) != item.place:
            item = item._replace(offer=Offer.shadowed(winners[key]))
        elif item.id in disabled:
            cause = Cause("`disabledSubagents` names it", disabled[item.id])
            item = item._replace(offer=Offer.off(cause))
        yield item


def _files(config: Config) -> Iterator[tuple[str, str, Declarations, Cause | None]]:
    """Strongest first: what each collides by, its path, and why the host does not read it."""
    environment = config.environment
    for folder, project_folder in layout.agent_folders(environment):
        found = config.reader.files(os.path.dirname(folder), ("agents",), deep=True)
        for path, inside in sorted(found, key=lambda file: not file[0].endswith(".agent.md")):
            if re.search(_ENDING, inside) and "/." not in f"/{inside}":
                yield (
                    _stem(inside.replace("/", "--")),
                    path,
                    Declarations(environment, project_folder),
                    None,
                )
    for plugin in config.plugins:
        declared = plugin.declarations(config.environment)
        for named in plugin.manifest.paths("agents"):
            for path in markdown_at(named, environment.files, config.reader.stamps):
                yield f"{plugin.name}:{_stem(path)}", path, declared, plugin.offer.cause


def _stem(path: str) -> str:
    return re.sub(_ENDING, "", os.path.basename(path))


def _read(key: str, declared: Declarations) -> Item:
    path = declared.path or ""
    item = Item("agent", key, Place(path), declared.project_folder, Subagent(), (path,))
    item = item._replace(plugin=declared.plugin)
    try:
        data = declared.environment.files.read(path)
        strict_text(data, path)
        fields, _ = frontmatter.split(data, path)
        if fields is None:
            raise no_frontmatter(data)
    except FileError as error:
        error.place = error.place._replace(path=path)
        return item._replace(offer=Offer.refused(error))
    parts = list(declared.servers(fields.section("mcp-servers")))
    if "hooks" in fields:
        from skillyard.hosts.copilot.hooks import in_events

        parts += in_events(fields.section("hooks"), declared, None)
    item = item._replace(runs=tuple(run for part in parts for run in part.runs))
    if found := faults(fields, _FIELDS, Place(path, 1)):
        found[0].place = found[0].place._replace(path=path)
        return item._replace(offer=Offer.refused(found[0]))
    id = key if declared.plugin else fields.get("name") or key
    offer = _offer(id, fields, path)
    if _RESERVED in (key, id):
        help = "give it another `name` and file name"
        offer = Offer.dropped(Cause(f"the host keeps `{_RESERVED}` for its own", Place(path), help))
    return item._replace(
        id=id, record=_record(fields), description=fields["description"], offer=offer
    )


def _record(fields: Map) -> Subagent:
    tools = fields.get("tools", [])
    if isinstance(tools, str):
        tools = [tool.strip() for tool in tools.split(",")]
    model = fields.get("model")
    model = ", ".join(model) if isinstance(model, list) else model
    return Subagent(tuple(tools), model, has_only_these="tools" in fields and "*" not in tools)


def _offer(id: str, fields: Map, path: str) -> Offer:
    for key, hiding in (("disable-model-invocation", True), ("infer", False)):
        if fields.get(key) is hiding:
            place = frontmatter.place_of(fields, key, path)
            return Offer(cause=Cause(f"its `{key}` leaves it to the user to choose", place))
    # The tool that starts one names it in its description, and again in its schema.
    line = f"\n\n- **{id}**: {fields['description']}"
    return Offer.sent(json.dumps(line, ensure_ascii=False).strip('"') + f',"{id}"')
