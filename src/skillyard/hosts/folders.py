"""Where shared things go, as the hosts' editors say."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.errors import FileError
from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map
from skillyard.hosts import CHECKED_HOSTS, LOCK_HOST, get_host
from skillyard.records.shelves import Shelves
from skillyard.records.translating import UntranslatableError
from skillyard.system.environment import Environment
from skillyard.system.files import Files

# The instruction files that a host loads by their name alone, the most widely read first.
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# Each host has one of these as the main instructions of a folder.
MAIN_INSTRUCTION_FILES = (*INSTRUCTION_FILES, "copilot-instructions.md")
# These lie in a project, and are one person's own.
PERSONAL_FILES = ("settings.local.json", "CLAUDE.local.md")
# A host sets these to a plugin's folder, for that plugin alone.
PLUGIN_VARIABLES = (
    "CLAUDE_PLUGIN_ROOT",
    "CODEX_PLUGIN_ROOT",
    "CURSOR_PLUGIN_ROOT",
    "extensionPath",
)


class Copies(NamedTuple):
    """The skills folder of a host that does not read the shared one. It is filled with copies."""

    host: str
    folder: str


def copy_folders(
    environment: Environment, *, globally: bool, among: Iterable[str] = CHECKED_HOSTS
) -> list[Copies]:
    found = []
    for id in among:
        folder = get_host(id).editor(environment).folder("skill", globally=globally)
        if folder and folder != environment.skills_folder(globally):
            found.append(Copies(id, folder))
    return found


def is_marked_manual(skill: str, fields: Map, files: Files) -> bool:
    """Whether a skill has any host's mark that keeps it from the model."""
    from skillyard.hosts.codex.skills import MANUAL, POLICY_FILE, why_hidden

    if str(fields.get("disable-model-invocation")).lower() == "true":
        return True
    with suppress(FileError):
        return why_hidden(files.read(os.path.join(os.path.dirname(skill), POLICY_FILE))) == MANUAL
    return False


def with_portable_marks(files: Bundle) -> Bundle:
    """A skill's files, such that one that Codex keeps from the model is kept from it elsewhere."""
    from skillyard.hosts.codex.skills import MANUAL, POLICY_FILE, why_hidden

    if POLICY_FILE not in files or why_hidden(files[POLICY_FILE].data) != MANUAL:
        return files
    from skillyard.hosts.shared.translating.skills import with_manual_mark

    with suppress(UntranslatableError):
        return with_manual_mark(files)
    return files


def shelves_by_host(environment: Environment, *, globally: bool) -> dict[str | None, Shelves]:
    """By the host that a lock's key names. One that names none is under None."""
    found: dict[str | None, Shelves] = {}
    for id in [LOCK_HOST, *CHECKED_HOSTS]:
        shelves = get_host(id).editor(environment).shelves(globally=globally)
        found.setdefault(shelves.host, shelves)
    return found


def readers_of(owner: str | None, hosts: Iterable[Host], environment: Environment) -> list[Host]:
    """Those of the hosts that read the shelves which a lock's key names by `owner`."""
    editors = {host: host.editor(environment) for host in hosts}
    return [host for host in editors if editors[host].shelves(globally=False).host == owner]


def instructions_folder(environment: Environment, *, globally: bool) -> str:
    folder = get_host(LOCK_HOST).editor(environment).folder("instruction", globally=globally)
    assert folder
    return folder
