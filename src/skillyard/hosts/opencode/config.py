"""What the OpenCode versions do alike when they read their config."""

import os
import sys
from collections.abc import Iterable

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.models import login_file, model_name
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.rules import Agent
from skillyard.system.environment import Environment

_MANAGED_PREFERENCES = "/Library/Managed Preferences/ai.opencode.managed.plist"


def is_on(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true")


def system_folder(environment: Environment) -> str:
    windows = os.path.join(environment.variables.get("PROGRAMDATA", r"C:\ProgramData"), "opencode")
    folders = {"darwin": "/Library/Application Support/opencode", "win32": windows}
    return folders.get(sys.platform, "/etc/opencode")


def sources(reader: ConfigReader, entries: Iterable[tuple[str, Place]]) -> list[Source]:
    return [Source(entry, reader.project_folder(place), place) for entry, place in entries]


def note_remote_config(reader: ConfigReader) -> None:
    """Name the signs of config that can change the answer, and is not in any file that we read."""
    files = reader.environment.files
    logins = login_file(reader.environment)
    if files.is_file(logins) and '"wellknown"' in (reader.text(logins, None) or ""):
        problem = "you are logged in to an organisation, and its remote config was not fetched"
        reader.note("not_evaluated", "warning", problem, Place(logins))
    if files.exists(_MANAGED_PREFERENCES):
        problem = "managed preferences were not read"
        reader.note("not_evaluated", "warning", problem, Place(_MANAGED_PREFERENCES))


def default_agent(reader: ConfigReader, agents: dict[str, Agent], config: Map) -> str:
    """The agent that a new conversation gets."""
    usable = [
        name for name, agent in agents.items() if agent.mode != "subagent" and not agent.hidden
    ]
    wanted = config.get("default_agent")
    if wanted and isinstance(wanted, str):
        if wanted in usable:
            # Not `wanted` itself, which may hold a substituted value.
            return usable[usable.index(wanted)]
        problem = f"`default_agent` names `{shown(wanted)}`, which is not a visible primary agent"
        place = config.place("default_agent")
        reader.note("default_agent", "error", problem, place, f"choose from {', '.join(usable)}")
    return usable[0] if usable else "build"


def command_of(reader: ConfigReader, fields: Map) -> Command:
    place = fields.place("template")
    return Command(
        fields["template"],
        place,
        reader.project_folder(place),
        description=fields.get("description"),
        agent=fields.get("agent"),
        model=model_name(fields.get("model")),
        subtask=fields.get("subagent", fields.get("subtask")),
    )
