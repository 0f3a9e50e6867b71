"""What a host makes of one skill, and what that costs, for a user who has nothing else."""

import os
from typing import Literal, NamedTuple

from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.formats.bundle import Bundle
from skillyard.hosts.folders import with_portable_marks
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.overlay import NO_FILES, Overlay

# Some hosts tell the model where a skill is, so this has a usual length. It is never on the disk.
_HOME = os.path.abspath("/home/user")
_PROJECT = os.path.abspath("/project")
_EMPTY_MACHINE = Environment(_PROJECT, _HOME, _HOME, None, {}, is_offline=True, files=NO_FILES)


class Support(NamedTuple):
    """`unlisted` is a skill that loads, and of which the model is not told.

    `tokens` is what it adds to every request.
    """

    host: str
    state: Literal["listed", "unlisted", "dropped"]
    tokens: int = 0
    reason: str | None = None


def support_in(host: Host, name: str, files: Bundle) -> Support:
    """It is laid out as `add --global` would, since some hosts must first trust a project."""
    shared = _EMPTY_MACHINE.skills_folder(globally=True)
    root = host.editor(_EMPTY_MACHINE).folder("skill", globally=True) or shared
    if root != shared:
        files = with_portable_marks(files)
    planned = {os.path.join(root, name, *path.split("/")): files[path].data for path in files}
    view = View(host, _EMPTY_MACHINE._replace(files=Overlay(NO_FILES, planned)))
    location = os.path.join(root, name, SKILL_FILE)
    faults = (found.message for found in view.registry.problems if found.path == location)
    fault = next(faults, None)
    for skill in view.listing(view.default_agent).all():
        if skill.location == location and skill.listed:
            remark = fault or skill.cut or view.setup.catalog.remark
            return Support(host.title, "listed", skill.tokens, remark)
        if skill.location == location:
            return Support(host.title, "unlisted", reason=skill.hidden)
    return Support(host.title, "dropped", reason=fault)
