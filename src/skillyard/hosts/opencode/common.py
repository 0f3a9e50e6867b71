"""What the OpenCode versions do alike when they read their config."""

import os
import sys
from collections.abc import Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Catalog, Extension, Root, Scan, Source
from skillyard.core.instructions import passed_over
from skillyard.errors import Diagnostic, Place
from skillyard.formats.tree import Map, Seq, shown
from skillyard.formats.urls import without_secrets
from skillyard.records.commands import Command
from skillyard.records.rules import Agent
from skillyard.system.environment import Environment
from skillyard.system.files import read_text

OUR_PLUGIN = os.path.join("plugins", "skillyard.js")
V2_NAMES = {
    "tools": {"bash": "shell"},
    "args": {
        "skill": {"name": "id"},
        **{tool: {"filePath": "path"} for tool in ("read", "edit", "write")},
    },
}
_RUNNING_SECTIONS = {
    "mcp": "MCP server",
    "formatter": "formatter",
    "lsp": "language server",
    "provider": "provider",
    "providers": "provider",
}


def is_on(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true")


def system_folder(environment: Environment) -> str:
    windows = os.path.join(environment.variables.get("ProgramData", r"C:\ProgramData"), "opencode")
    folders = {"darwin": "/Library/Application Support/opencode", "win32": windows}
    return folders.get(sys.platform, "/etc/opencode")


def sources(reader: ConfigReader, entries: list[tuple[str, Place]]) -> list[Source]:
    return [Source(entry, reader.project_folder(place), place) for entry, place in entries]


def catalog(url: Source, scan: Scan, cache: str) -> Catalog:
    def kept_copy(name: str, version: str | None) -> str | None:
        folder = os.path.join(cache, name)
        marker = os.path.join(folder, ".opencode-version")
        is_kept = version is None or (os.path.isfile(marker) and read_text(marker) == version)
        return folder if is_kept else None

    return Catalog(url, scan, kept_copy)


def named_root(reader: ConfigReader, entry: Source, scan: Scan) -> Root:
    """The root for a `skills` entry, which is relative to the working folder."""
    path = reader.environment.resolve(entry.location)
    if not os.path.isdir(path):
        problem = f"the skills path `{shown(entry.location)}` is not a folder, so it gives nothing"
        help = "name a folder, from the working folder or `~/`; globs and $HOME do not work"
        reader.note("skills_path_missing", "warning", problem, entry.named_by, help)
    return Root(
        path,
        scan,
        entry.project_folder or reader.environment.project_folder_of(path, entry.location),
        entry.named_by,
    )


def code_files(
    reader: ConfigReader, folder: str, project_folder: str | None, *kinds: str
) -> Iterator[Extension]:
    """The plugins and custom tools that a config folder holds."""
    for kind in kinds:
        for path, _ in reader.files(folder, (kind, f"{kind}s"), deep=False):
            is_ours = path.endswith(OUR_PLUGIN) and not project_folder
            if (
                path.endswith((".js", ".ts", ".py") if kind == "plugin" else (".js", ".ts"))
                and not is_ours
            ):
                yield Extension(kind, path, Place(path), project_folder)


def configured_code(reader: ConfigReader, config: Map) -> Iterator[Extension]:
    """The plugins, programs and endpoints that one config file names."""
    for entry, place in [*config.listed("plugin"), *config.listed("plugins")]:
        if isinstance(entry, Map):
            entry = Seq.of([(entry.get("package"), place), (entry.get("options"), place)])
        name, options = entry[:2] if isinstance(entry, Seq) and len(entry) > 1 else (entry, None)
        if isinstance(name, str):
            yield Extension(
                "plugin",
                _located(reader, name, place),
                place,
                reader.project_folder(place),
                options,
            )
    for key, kind in _RUNNING_SECTIONS.items():
        for name, settings, place in config.section(key).entries():
            yield Extension(kind, name, place, reader.project_folder(place), settings)
    if "shell" in config:
        place = config.place("shell")
        yield Extension("shell", "shell", place, reader.project_folder(place), config["shell"])


def _located(reader: ConfigReader, name: str, place: Place) -> str:
    path = name.removeprefix("file://").replace("\0", "")
    if shown(name) != name and not os.path.exists(path):
        return name
    if not (path.startswith((".", "~/")) or os.path.isabs(path)):
        return name
    return reader.environment.resolve(path, os.path.dirname(place.path or "") or None)


def note_unknowns(reader: ConfigReader, extensions: list[Extension]) -> None:
    """Name what can change the answer and cannot be known from files."""
    plugins = {item.name: item for item in extensions if item.kind == "plugin"}
    for plugin in () if reader.amend else plugins.values():
        problem = (
            f"the plugin {without_secrets(plugin.name)} was not run; it could add skills or rules"
        )
        reader.note(
            "not_evaluated", "info", problem, plugin.place, "`skillyard list --plugins` runs it"
        )
    logins = reader.environment.xdg_folder("DATA", "opencode", "auth.json")
    if '"wellknown"' in ((os.path.isfile(logins) and reader.text(logins, None)) or ""):
        problem = "you are logged in to an organisation, and its remote config was not fetched"
        reader.note("not_evaluated", "warning", problem, Place(logins))
    preferences = "/Library/Managed Preferences/ai.opencode.managed.plist"
    if os.path.exists(preferences):
        reader.note(
            "not_evaluated", "warning", "managed preferences were not read", Place(preferences)
        )


def default_agent(
    reader: ConfigReader, agents: dict[str, Agent], wanted: str | None, place: Place
) -> str:
    """The agent that a new conversation gets."""
    usable = [
        name for name, agent in agents.items() if agent.mode != "subagent" and not agent.hidden
    ]
    if wanted and wanted not in usable:
        problem = f"`default_agent` names `{shown(wanted)}`, which is not a visible primary agent"
        reader.note("default_agent", "error", problem, place, f"choose from {', '.join(usable)}")
    return next((name for name in usable if name == wanted), usable[0] if usable else "build")


def command_of(reader: ConfigReader, fields: Map) -> Command:
    place = fields.place("template")
    return Command(
        fields["template"],
        place,
        reader.project_folder(place),
        fields.get("description"),
        fields.get("agent"),
        model_name(fields.get("model")),
        fields.get("subagent", fields.get("subtask")),
    )


def command_folders(environment: Environment, global_folder: str) -> list[str]:
    """Where a new command goes: in the project, or for the user."""
    folders = (os.path.join(environment.project, ".opencode"), global_folder)
    return [os.path.join(folder, "commands") for folder in folders]


def model_name(model: object) -> str | None:
    if isinstance(model, Map):
        return f"{model.get('providerID')}/{model.get('model')}"
    return model if isinstance(model, str) else None


def misplaced_instructions(environment: Environment, sent: list[Source]) -> list[Diagnostic]:
    """Files that other tools read, or that people expect OpenCode to."""
    names = (".opencode/AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "agents.md", "AGENT.md")
    paths = [os.path.join(environment.project, *name.split("/")) for name in names]
    is_sent = (os.path.realpath(source.location).lower() for source in sent)
    unsent = set(map(str.lower, map(os.path.realpath, paths))) - set(is_sent)
    files = (path for path in paths if os.path.realpath(path).lower() in unsent)
    return passed_over(files, "the host does not read this name", "list it under `instructions`")
