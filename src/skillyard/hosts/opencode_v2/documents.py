"""Reads one OpenCode v2 config file, or one folder of agent and command files.

v2 never stops over its config. It drops the file, entry or rule that is at fault, in silence.
"""

from collections.abc import Iterator
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import frontmatter
from skillyard.formats.shapes import BOOLEAN, OBJECT, TEXT, Shape, faults, one_of, record
from skillyard.formats.tree import Map, Seq, overlaid, shown
from skillyard.hosts.opencode import schema
from skillyard.hosts.opencode.agents import Absent
from skillyard.hosts.opencode.config import command_of
from skillyard.hosts.opencode.models import model_name
from skillyard.hosts.opencode.plugins import named_plugins
from skillyard.hosts.opencode.rules import agent_permission, as_matched, flatten, legacy_tools
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.records.rules import Agent, Level, Rule

_V1_AGENT = schema.v1_agent(schema.permission("question", "websearch", "doom_loop"))
_NATIVE_ONLY = ("permissions", "request", "system", "disabled")
_POLICY_ACTIONS = ("provider", "tool", "integration", "mcp", "skill", "plugin")
_POLICY = record(
    *("action", "resource", "effect"),
    action=one_of("integration.connect", *(f"{name}.use" for name in _POLICY_ACTIONS)),
    resource=TEXT,
    effect=one_of("allow", "deny"),
)
_RENAMED = {"bash": "shell", "task": "subagent"} | dict.fromkeys(
    ["write", "patch", "apply_patch"], "edit"
)


def read_config(reader: ConfigReader, text: str, path: str, folder: str) -> Layer:
    try:
        config = reader.parse(text, path, folder, lenient=True)
        if config is None and reader.unread:
            return Layer()
        if errors := faults(config, OBJECT, Place(path, 1, 1)):
            raise errors[0]
    except FileError as error:
        reader.drop(error, "the host silently drops the whole file, with every rule in it")
        return Layer()
    return layer_of(reader, config)


def layer_of(reader: ConfigReader, config: Map) -> Layer:
    return _Document(reader).layer(config)


def read_folder(reader: ConfigReader, folder: str, project_folder: str | None) -> Iterator[Layer]:
    """A layer for each agent, mode and command file."""
    for kind in ("agent", "mode", "command"):
        for path, name in reader.files(folder, (kind, f"{kind}s"), deep=kind != "mode"):
            if name.endswith(".md") and (text := reader.text(path, project_folder)):
                yield _Document(reader).markdown_layer(text, path, name.removesuffix(".md"), kind)


class _Document:
    def __init__(self, reader: ConfigReader) -> None:
        self._reader = reader
        self._descriptions: dict[str, str] = {}
        self._absent: list[Absent] = []

    def layer(self, config: Map) -> Layer:
        native = (rule for rule, _ in self._items(config, "permissions", schema.V2_RULE))
        commands = self._entries(config, "command", schema.V1_COMMAND)
        commands |= self._entries(config, "commands", schema.V2_COMMAND)
        return Layer(
            rules=[*self._v1_rules(config), *(_rule(rule, "shared") for rule in native)],
            policies=[
                _policy(policy)
                for holder in (config.section("experimental"), config)
                for policy, _ in self._items(holder, "policies", _POLICY)
            ],
            agents=self._agents(config),
            descriptions=self._descriptions,
            absent=self._absent,
            commands={name: command_of(self._reader, c) for name, c in commands.items()},
            skills=self._skill_entries(config),
            instructions=self._items(config, "instructions", TEXT),
            code=list(named_plugins(self._reader, config)),
            settings=config,
        )

    def markdown_layer(self, text: str, path: str, name: str, kind: str) -> Layer:
        place = Place(path, 1)
        try:
            document = frontmatter.parse(text.removeprefix("\ufeff"), path)
        except FileError as error:
            if isinstance(error, LimitError) or error.code == "frontmatter_javascript":
                self._reader.give_up(error, path)
                return Layer()
            self._reader.report(error, f"the host skips this {kind}")
            return _dropped(name, place, kind, error)
        fields = document.fields
        is_native = _is_native(fields)
        body_key, shape = _body_key_and_shape(kind, is_native)
        fields = overlaid(fields, Map.of(body_key, document.body.strip(), place))
        if not self._fits(fields, shape, place, "", f"this {kind}"):
            return _dropped(name, place, kind, faults(fields, shape, place)[0])
        if kind == "command":
            return Layer(commands={name: command_of(self._reader, fields)})
        agent = self._agent(name, fields, place, is_native, is_mode=kind == "mode")
        return Layer(agents={name: agent}, descriptions=self._descriptions, absent=self._absent)

    def _skill_entries(self, config: Map) -> list[tuple[str, Place]]:
        skills = config.get("skills")
        if isinstance(skills, Map):  # v1's spelling.
            return [*self._items(skills, "paths", TEXT), *self._items(skills, "urls", TEXT)]
        return self._items(config, "skills", TEXT)

    def _fits(self, value: Any, shape: Shape, place: Place, name: str, lost: str) -> bool:
        errors = faults(value, shape, place, name)
        for error in errors:
            self._reader.report(error, f"the host silently drops {lost}")
        return not errors

    def _items(self, holder: Map, key: str, shape: Shape) -> list[tuple[Any, Place]]:
        a_list = Shape("a list", lambda value: isinstance(value, Seq))
        self._fits(holder.get(key, Seq()), a_list, holder.place(key), key, "it")
        return [
            (item, place)
            for index, (item, place) in enumerate(holder.listed(key))
            if self._fits(item, shape, place, f"{key}.{index}", "this entry")
        ]

    def _valid(self, holder: Map, key: str, shape: Shape) -> Map:
        """The entries under `key` that have this shape."""
        self._fits(holder.get(key, Map()), OBJECT, holder.place(key), shown(key), "it")
        valid = Map()
        for name, entry, place in holder.section(key).entries():
            if self._fits(entry, shape, place, f"{shown(key)}.{shown(name)}", "this whole entry"):
                valid.put(name, entry, place)
        return valid

    def _entries(self, config: Map, key: str, shape: Shape) -> dict[str, Map]:
        return {shown(name): entry for name, entry in self._valid(config, key, shape).items()}

    def _v1_rules(self, config: Map) -> Iterator[Rule]:
        tools = Map.of("tools", self._valid(config, "tools", BOOLEAN), Place())
        yield from _renamed(legacy_tools(tools), "shared")
        permission = config.get("permission", Map())
        if not isinstance(permission, Map):
            permission = Map.of("*", permission, config.place("permission"))
        for action, rule, place in permission.entries():
            if isinstance(rule, Map):
                rule = self._valid(permission, action, schema.EFFECT)
            elif not self._fits(rule, schema.EFFECT, place, shown(action), "this rule"):
                continue
            yield from _renamed(Map.of(action, rule, place), "shared")

    def _agents(self, config: Map) -> dict[str, Agent | None]:
        """Within one file a later spelling replaces an earlier one whole."""
        agents = {}
        for key in ("agent", "mode", "agents"):
            is_native = key == "agents"
            shape = schema.V2_AGENT if is_native else _V1_AGENT
            valid = self._valid(config, key, shape)
            for name, entry, place in config.section(key).entries():
                if name in valid:
                    agents[shown(name)] = self._agent(name, entry, place, is_native, key == "mode")
                else:
                    errors = faults(entry, shape, place, f"{key}.{shown(name)}")
                    self._absent.append(Absent.dropped(name, place, errors[0]))
        return agents

    def _agent(
        self, name: str, entry: Map, place: Place, is_native: bool, is_mode: bool
    ) -> Agent | None:
        """What this entry adds to an agent; None if it disables the agent."""
        used = "permissions" if is_native else "permission"
        ignored = "permission" if is_native else "permissions"
        if ignored in entry:
            problem = f"`{ignored}` gives no rules in this kind of agent entry"
            help = f"write the rules under `{used}`"
            self._reader.note("rules_ignored", "warning", problem, entry.place(ignored), help)
        switch = "disabled" if is_native else "disable"
        if entry.get(switch):
            self._absent.append(Absent.disabled(name, place, switch, entry.place(switch)))
            return None
        self._descriptions.pop(shown(name), None)
        if "description" in entry:
            self._descriptions[shown(name)] = shown(entry["description"])
        if is_native:
            rules = [_rule(rule, "agent") for rule in entry.get("permissions", [])]
        else:
            rules = list(_renamed(agent_permission(entry), "agent"))
        return Agent(
            rules,
            mode="primary" if is_mode else entry.get("mode", ""),
            hidden=entry.get("hidden"),
            prompt=entry.get("system" if is_native else "prompt"),
            model=model_name(entry.get("model")),
            place=place,
        )


def _dropped(name: str, place: Place, kind: str, error: FileError) -> Layer:
    return Layer() if kind == "command" else Layer(absent=[Absent.dropped(name, place, error)])


def _is_native(fields: Map) -> bool:
    """Whether an agent's file is in v2's spelling."""
    known = {*schema.V2_AGENT.fields, "variant"}
    return fields.keys() <= known or any(key in fields for key in _NATIVE_ONLY)


def _body_key_and_shape(kind: str, is_native: bool) -> tuple[str, Shape]:
    if kind == "command":
        return "template", schema.V2_COMMAND
    return ("system", schema.V2_AGENT) if is_native else ("prompt", _V1_AGENT)


def _renamed(permission: Map, level: Level) -> Iterator[Rule]:
    for rule in flatten(permission, level):
        yield rule._replace(action=_RENAMED.get(rule.action, rule.action))


def _rule(entry: Map, level: Level) -> Rule:
    place = entry.place("resource")
    return as_matched(Rule(entry["action"], entry["resource"], entry["effect"], *place, level))


def _policy(entry: Map) -> Rule:
    rule = _rule(entry, "policy")
    kind, colon, name = shown(rule.pattern).partition(":")
    if rule.action == "integration.use" and colon and kind in ("skill", "mcp", "plugin"):
        return rule._replace(action=f"{kind}.use", pattern=name)
    return rule
