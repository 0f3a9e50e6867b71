"""`skillyard.toml`: what a team has settled for its project."""

import os
from collections.abc import Collection

from skillyard.errors import FileError, Place, did_you_mean
from skillyard.system.environment import Environment

_NAME = "skillyard.toml"


def named_hosts(environment: Environment, known: Collection[str]) -> list[str]:
    """The ids under `hosts`, each of which must be `known`."""
    path = os.path.join(environment.project, _NAME)
    if not environment.files.is_file(path):
        return []
    if environment.leaves(environment.project_folder_of(path), path):
        problem = "this is a link to a file outside the project"
        raise FileError("outside_project", problem, Place(path), "put the file itself here")
    from skillyard.formats.shapes import TEXTS, faults, record
    from skillyard.formats.toml import parse_placed_toml

    settings = parse_placed_toml(environment.files.text(path), path)
    if errors := faults(settings, record(hosts=TEXTS), Place(path)):
        raise errors[0]
    for id, place in settings.listed("hosts"):
        if id not in known:
            help = did_you_mean(id, known) or f"choose from {', '.join(known)}"
            raise FileError("unknown_host", f"there is no host `{id}`", place, help)
    return list(dict.fromkeys(settings.get("hosts", ())))
