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
from skillyard.hosts.opencode.agents import Absent
from skillyard.hosts.opencode.rules import agent_permission, permission_of
from skillyard.hosts.opencode_v1.schema import AGENT, CONFIG

_AGENT_SPELLINGS = {"system": "prompt", "disabled": "disable"}
_SHARED_AGENT_KEYS = ("description", "mode", "hidden", "model")


def read_config(
    reader: ConfigReader, text: str, path: str, folder: str, absent: list[Absent]
) -> Map:
    """The settings in `text`, in v1's own spelling. Empty if they would stop the host.

    The agents that the host drops are added to `absent`.
    """
    try:
        config = reader.parse(text, path, folder)
    except FileError as error:
        reader.stop(error)
        return Map()
    if config is None and reader.unread:
        return Map()
    return _in_v1_spelling(reader, config, absent) if is_acceptable(reader, config, path) else Map()


def is_acceptable(reader: ConfigReader, config: Any, path: str | None = None) -> bool:
    errors = faults(config, CONFIG, Place(path, 1, 1)) or _v2_permissions(config)
    reader.stop(*errors)
    return not errors


def read_folder(
    reader: ConfigReader, folder: str, project_folder: str | None, absent: list[Absent]
) -> list[Map]:
    """The command, agent and mode files of a config folder, as layers of config."""
    commands = _definitions(reader, folder, project_folder, "command", [])
    agents = _definitions(reader, folder, project_folder, "agent", absent)
    modes = _definitions(reader, folder, project_folder, "mode", absent)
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


def _in_v1_spelling(reader: ConfigReader, config: Map, absent: list[Absent]) -> Map:
    if "permission" in config:
        config["permission"] = permission_of(config)
    if isinstance(config.get("skills"), Seq):
        config["skills"] = _paths_and_urls(config)
    for key, shape in (("agent", schema.V2_AGENT), ("command", schema.V2_COMMAND)):
        translated = _translated(reader, config.section(f"{key}s"), shape, key, absent)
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


def _translated(
    reader: ConfigReader, entries: Map, shape: Shape, kind: str, absent: list[Absent]
) -> Map:
    translated = Map()
    for name, entry, place in entries.entries():
        if errors := faults(entry, shape, place, f"{kind}s.{shown(name)}"):
            reader.report(errors[0], f"the host ignores this {kind}")
            if kind == "agent":
                absent.append(Absent.dropped(name, place, errors[0]))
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
    reader: ConfigReader, folder: str, project_folder: str | None, kind: str, absent: list[Absent]
) -> Map:
    definitions = Map()
    for path, name in reader.files(folder, (kind, f"{kind}s"), deep=kind != "mode"):
        place = Place(path, 1)
        try:
            fields = _fields(reader, path, project_folder, kind) if name.endswith(".md") else None
        except FileError as error:
            reader.report(error, f"the host skips this {kind}")
            absent.append(Absent.dropped(name.removesuffix(".md"), place, error))
            continue
        if fields is not None:
            definitions.put(_name(fields.get("name", name.removesuffix(".md"))), fields, place)
    return definitions


def _fields(reader: ConfigReader, path: str, project_folder: str | None, kind: str) -> Map | None:
    """A file's settings with its body. Raises FileError if the host skips the file."""
    document = _markdown(reader, path, project_folder, kind)
    if document is None:
        return None
    body_key, shape = ("template", schema.V1_COMMAND) if kind == "command" else ("prompt", AGENT)
    place = Place(path, 1)
    fields = overlaid(document.fields, Map.of(body_key, document.body.strip(), place))
    errors = faults(fields, shape, place)
    if errors and kind == "mode":
        raise errors[0]
    reader.stop(*errors)
    return None if errors else fields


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
            raise
        # The host's second try finds its failed first one in a cache, as "no frontmatter".
        reader.report(error, f"the host loads this {kind} with none of its settings")
        return frontmatter.Document(None, text.removeprefix("\ufeff"))
