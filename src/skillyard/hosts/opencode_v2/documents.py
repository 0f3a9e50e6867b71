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
from skillyard.hosts.opencode import common, schema
from skillyard.hosts.opencode.rules import Level, agent_permission, flatten, legacy_tools
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.records.rules import Agent, Rule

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
        for error in faults(config, OBJECT, Place(path, 1, 1)):
            raise error
    except FileError as error:
        error.code = "config_dropped"
        reader.report(error, "the host silently drops the whole file, with every rule in it")
        return Layer()
    return layer_of(reader, config)


def layer_of(reader: ConfigReader, config: Map) -> Layer:
    return _Document(reader).layer(config)


def read_folder(reader: ConfigReader, folder: str, project_folder: str | None) -> Iterator[Layer]:
    """A layer for each agent, mode and command file."""
    document = _Document(reader)
    for kind in ("agent", "mode", "command"):
        for path, name in reader.files(folder, (kind, f"{kind}s"), deep=kind != "mode"):
            if name.endswith(".md") and (text := reader.text(path, project_folder)):
                yield document.markdown_layer(text, path, name.removesuffix(".md"), kind)


class _Document:
    def __init__(self, reader: ConfigReader) -> None:
        self._reader = reader

    def layer(self, config: Map) -> Layer:
        skills = config.section("skills")
        is_v1_shape = isinstance(config.get("skills"), Map)
        lists = [(skills, "paths"), (skills, "urls")] if is_v1_shape else [(config, "skills")]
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
            commands={name: common.command_of(self._reader, c) for name, c in commands.items()},
            skills=[item for holder, key in lists for item in self._items(holder, key, TEXT)],
            instructions=self._items(config, "instructions", TEXT),
            extensions=list(common.configured_code(self._reader, config)),
            settings=config,
        )

    def markdown_layer(self, text: str, path: str, name: str, kind: str) -> Layer:
        place = Place(path, 1)
        try:
            document = frontmatter.parse(text.removeprefix("\ufeff"), path)
        except FileError as error:
            if isinstance(error, LimitError) or error.code == "frontmatter_javascript":
                self._reader.give_up(error, path)
            else:
                self._reader.report(error, f"the host skips this {kind}")
            return Layer()
        fields = document.fields
        known = {*schema.V2_AGENT.fields, "variant"}
        is_native = fields.keys() <= known or any(key in fields for key in _NATIVE_ONLY)
        body_key, shape = ("system", schema.V2_AGENT) if is_native else ("prompt", _V1_AGENT)
        if kind == "command":
            body_key, shape = "template", schema.V2_COMMAND
        fields = overlaid(fields, Map.of(body_key, document.body.strip(), place))
        if not self._fits(fields, shape, place, "", f"this {kind}"):
            return Layer()
        if kind == "command":
            return Layer(commands={name: common.command_of(self._reader, fields)})
        return Layer(agents={name: self._agent(fields, is_native, is_mode=kind == "mode")})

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
        value, place = config.get("permission", Map()), config.place("permission")
        permission = value if isinstance(value, Map) else Map.of("*", value, place)
        for action, rule, place in permission.entries():
            if isinstance(rule, Map):
                rule = self._valid(permission, action, schema.EFFECT)
            elif not self._fits(rule, schema.EFFECT, place, shown(action), "this rule"):
                continue
            yield from _renamed(Map.of(action, rule, place), "shared")

    def _agents(self, config: Map) -> dict[str, Agent | None]:
        """Within one file a later spelling replaces an earlier one whole."""
        return {
            name: self._agent(entry, is_native=key == "agents", is_mode=key == "mode")
            for key, shape in (
                ("agent", _V1_AGENT),
                ("mode", _V1_AGENT),
                ("agents", schema.V2_AGENT),
            )
            for name, entry in self._entries(config, key, shape).items()
        }

    def _agent(self, entry: Map, is_native: bool, is_mode: bool) -> Agent | None:
        """What this entry adds to an agent; None if it disables the agent."""
        ignored, used = ("permission", "permissions")[:: 1 if is_native else -1]
        if ignored in entry:
            problem = f"`{ignored}` gives no rules in this kind of agent entry"
            help = f"write the rules under `{used}`"
            self._reader.note("rules_ignored", "warning", problem, entry.place(ignored), help)
        if entry.get("disabled" if is_native else "disable"):
            return None
        if is_native:
            rules = [_rule(rule, "agent") for rule in entry.get("permissions", [])]
        else:
            rules = list(_renamed(agent_permission(entry), "agent"))
        return Agent(
            rules,
            "primary" if is_mode else entry.get("mode", ""),
            entry.get("hidden"),
            entry.get("system" if is_native else "prompt"),
            common.model_name(entry.get("model")),
        )


def _renamed(permission: Map, level: Level) -> Iterator[Rule]:
    for rule in flatten(permission, level):
        yield rule._replace(action=_RENAMED.get(rule.action, rule.action))


def _rule(entry: Map, level: Level) -> Rule:
    return Rule(
        entry["action"], entry["resource"], entry["effect"], *entry.place("resource"), level
    )


def _policy(entry: Map) -> Rule:
    rule = _rule(entry, "policy")
    if rule.action == "integration.use" and shown(rule.pattern).startswith("skill:"):
        return rule._replace(action="skill.use", pattern=shown(rule.pattern).removeprefix("skill:"))
    return rule
