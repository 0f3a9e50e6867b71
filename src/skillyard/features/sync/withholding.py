"""The originals that stay where they are, because they are private or not trusted."""

import os
import re
from collections.abc import Iterable, Iterator

from skillyard.core.host import Host
from skillyard.core.trust.consent import HOW_TO_TRUST, Trust
from skillyard.features.sync.originals import Original
from skillyard.records.offers import Cause
from skillyard.records.portable import PortableCommand, PortableServer, PortableSkill
from skillyard.system.environment import Environment
from skillyard.system.privacy import private_files
from skillyard.workspace import Workspace

# Text that is idle in one host's skill, and that another host runs or takes for a grant.
_ACTIVE_IN_SKILL = r"(?m)!`|```!|^(?:allowed-tools|hooks):"


def private_among(paths: Iterable[str], environment: Environment) -> Iterator[tuple[str, Cause]]:
    """What git ignores stays where it is, and so does what a link brings in from outside."""
    inside = {}
    for path in paths:
        if environment.leaves(environment.project_folder_of(path), path):
            yield path, Cause("it lies outside the project, through a link")
        else:
            inside[path] = environment.files.realpath(path)
    folders: dict[str, list[str]] = {}
    for real in set(inside.values()):
        folders.setdefault(os.path.dirname(real), []).append(real)
    reasons = private_files(folders, None, environment)
    for path, real in inside.items():
        if real in reasons:
            yield path, Cause(f"it is private: {reasons[real]}")


def runs_something(original: Original, environment: Environment) -> bool:
    meaning = original.meaning
    if isinstance(meaning, PortableSkill):
        return bool(re.search(_ACTIVE_IN_SKILL, environment.files.text(original.path)))
    if isinstance(meaning, PortableCommand):
        return bool(meaning.blocks)
    return isinstance(meaning, PortableServer)


def untrusted_among(
    originals: Iterable[Original], workspace: Workspace
) -> Iterator[tuple[Original, Cause]]:
    """A copy would run in hosts that ask nobody."""
    trusts: dict[Host, Trust] = {}
    for original in originals:
        host = original.host
        if host not in trusts:
            trusts[host] = workspace.as_host(host.id).trust
        if not trusts[host].obtain_for(original.path):
            help = HOW_TO_TRUST.replace("skillyard trust", f"skillyard trust --host {host.id}")
            yield original, Cause("it runs or reaches something, and is not trusted", help=help)
