"""Where the installed skills came from, by the locks."""

import os

from skillyard.errors import FileError
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.system.environment import Environment
from skillyard.system.stamps import Stamps


def with_sources(skills: list[Skill], environment: Environment) -> list[Skill]:
    sources = _sources(environment, globally=True) | _sources(environment, globally=False)
    if not sources:
        return skills
    return [skill._replace(source=sources.get(skill.location)) for skill in skills]


def _sources(environment: Environment, *, globally: bool) -> dict[str, str]:
    """Each locked skill's source, by the path of its file."""
    lock = environment.lock_path(globally)
    if not environment.files.is_file(lock) or environment.leaves(
        environment.project_folder_of(lock), lock
    ):
        return {}

    def compute(stamps: Stamps, earlier: object) -> dict[str, str]:
        from skillyard.core.lock_keys import kind_of
        from skillyard.core.lockfile import read_lock

        stamps.note(lock)
        try:
            entries = read_lock(lock)
        except FileError:
            return {}  # The sharing commands say what is wrong with it.
        return {key: entry.source for key, entry in entries.items() if kind_of(key) == "skill"}

    folder = environment.skills_folder(globally)
    by_name = environment.cache.remembered(f"sources {lock}", compute)
    return {os.path.join(folder, name, SKILL_FILE): source for name, source in by_name.items()}
