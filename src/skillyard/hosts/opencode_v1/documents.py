"""Reads one OpenCode v1 config file, or one folder of agent and command files."""

from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import frontmatter
from skillyard.formats.shapes import Shape, faults
from skillyard.formats.tree import Map, Seq, overlaid, shown
from skillyard.formats.urls import is_url
from skillyard.formats.yaml_scalars import as_key
from skillyard.hosts.opencode import schema
from skillyard.hosts.opencode.rules import agent_permission, permission_of
from skillyard.hosts.opencode_v1.schema import AGENT, CONFIG

_AGENT_SPELLINGS = {"system": "prompt", "disabled": "disable"}
_SHARED_AGENT_KEYS = ("description", "mode", "hidden", "model")


def read_config(reader: ConfigReader, text: str, path: str, folder: str) -> Map:
    """The settings in `text`, in v1's own spelling. Empty if they would stop the host."""
    try:
        config = reader.parse(text, path, folder)
    except FileError as error:
        reader.stop(error)
        return Map()
    if config is None and reader.unread:
        return Map()
    return _in_v1_spelling(reader, config) if is_acceptable(reader, config, path) else Map()


def is_acceptable(reader: ConfigReader, config: Any, path: str | None = None) -> bool:
    errors = faults(config, CONFIG, Place(path, 1, 1)) or _v2_permissions(config)
    reader.stop(*errors)
    return not errors


def read_folder(reader: ConfigReader, folder: str, project_folder: str | None) -> list[Map]:
    """The command, agent and mode files of a config folder, as layers of config."""
    commands = _definitions(
        reader, folder, project_folder, "command", "template", schema.V1_COMMAND
    )
    agents = _definitions(reader, folder, project_folder, "agent", "prompt", AGENT)
    modes = _definitions(reader, folder, project_folder, "mode", "prompt", AGENT)
    for mode in modes.values():
        mode.put("mode", "primary", mode.place("prompt"))
    return [
        Map.of("command", commands, Place()),
        Map.of("agent", _with_permissions(agents), Place()),
        Map.of("agent", _with_permissions(modes), Place()),
    ]


def _v2_permissions(config: Map) -> list[FileError]:
    agents = (a for key in ("agents", "agent", "mode") for a in config.section(key).values())
    problem = "`permissions` is OpenCode v2's spelling, which v1 refuses"
    help = 'write `"permission": {"skill": {...}}`, which both versions read'
    help += "; if `disable` wrote it, `enable --host opencode-v2` takes it out"
    return [
        FileError("v2_permissions", problem, holder.place("permissions"), help)
        for holder in (config, *agents)
        if isinstance(holder, Map) and "permissions" in holder
    ]


def _in_v1_spelling(reader: ConfigReader, config: Map) -> Map:
    if "permission" in config:
        config["permission"] = permission_of(config)
    if isinstance(config.get("skills"), Seq):
        config["skills"] = _paths_and_urls(config)
    for key, shape in (("agent", schema.V2_AGENT), ("command", schema.V2_COMMAND)):
        translated = _translated(reader, config.section(f"{key}s"), shape, key)
        config.put(key, overlaid(translated, config.section(key)), config.place(key))
    for key in ("agent", "mode"):
        config.put(key, _with_permissions(config.section(key)), config.place(key))
    config.pop("plugins", None)
    return config


def _paths_and_urls(config: Map) -> Map:
    """v2 has one list for both."""
    skills = Map()
    for key in ("paths", "urls"):
        skills.put(key, Seq(), config.place("skills"))
    for entry, place in config.listed("skills"):
        skills["urls" if is_url(entry) else "paths"].add(entry, place)
    return skills


def _translated(reader: ConfigReader, entries: Map, shape: Shape, kind: str) -> Map:
    translated = Map()
    for name, entry, place in entries.entries():
        if errors := faults(entry, shape, place, f"{kind}s.{shown(name)}"):
            reader.report(errors[0], f"the host ignores this {kind}")
        else:
            translated.put(name, _v1_agent(reader, entry) if kind == "agent" else entry, place)
    return translated


def _v1_agent(reader: ConfigReader, entry: Map) -> Map:
    if "permission" in entry:
        problem = "rules under `agents` are ignored"
        help = "move this entry under `agent`"
        reader.note("rules_ignored", "warning", problem, entry.place("permission"), help)
    agent = Map()
    for key, value, place in entry.entries():
        if key in _AGENT_SPELLINGS or key in _SHARED_AGENT_KEYS:
            agent.put(_AGENT_SPELLINGS.get(key, key), value, place)
    return agent


def _with_permissions(agents: Map) -> Map:
    """Each agent's `tools` is folded into its `permission` before layers merge."""
    for agent in agents.values():
        agent.put("permission", agent_permission(agent), agent.place("permission"))
    return agents


def _definitions(
    reader: ConfigReader,
    folder: str,
    project_folder: str | None,
    kind: str,
    body_key: str,
    shape: Shape,
) -> Map:
    definitions = Map()
    for path, name in reader.files(folder, (kind, f"{kind}s"), deep=kind != "mode"):
        document = _markdown(reader, path, project_folder, kind) if name.endswith(".md") else None
        if document is None:
            continue
        place = Place(path, 1)
        fields = overlaid(document.fields, Map.of(body_key, document.body.strip(), place))
        errors = faults(fields, shape, place)
        if errors and kind == "mode":
            reader.report(errors[0], "the host skips this mode")
        elif errors:
            reader.stop(*errors)
        else:
            definitions.put(_name(fields.get("name", name.removesuffix(".md"))), fields, place)
    return definitions


def _name(value: Any) -> str:
    return value if isinstance(value, str) else as_key(value)


def _markdown(
    reader: ConfigReader, path: str, project_folder: str | None, kind: str
) -> frontmatter.Document | None:
    text = reader.text(path, project_folder)
    if text is None:
        return None
    try:
        return frontmatter.parse(text, path)
    except FileError as error:
        if isinstance(error, LimitError) or error.code == "frontmatter_javascript":
            reader.give_up(error, path)
            return None
        repaired, _ = frontmatter.repair(text)
        if repaired != text:
            reader.report(error, f"the host skips this {kind}")
            return None
        # The host's second try finds its failed first one in a cache, as "no frontmatter".
        reader.report(error, f"the host loads this {kind} with none of its settings")
        return frontmatter.Document(None, text.removeprefix("\ufeff"))
