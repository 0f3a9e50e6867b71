"""Spares a later `publish` the skills that are unchanged, and still whole on the site."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.features.publish.gathering import Skill
from skillyard.features.publish.profiles import Profile
from skillyard.features.share.host_support import Support
from skillyard.formats.bundle import Bundle, File, digest_of, version_of
from skillyard.system.bundles import read_file
from skillyard.system.cache import Cache


class Made(NamedTuple):
    """`states` has each of the skill's files on the site, by its path there."""

    profile: Profile
    states: dict[str, tuple[str, int, bool]]

    @classmethod
    def of(cls, profile: Profile, files: Bundle) -> "Made":
        return cls(profile, {path: _state(file) for path, file in files.items()})

    @property
    def hashes(self) -> dict[str, str]:
        return {path: hash for path, (hash, _, _) in self.states.items()}


class Earlier:
    """The last run for the folder `site`. `settings` are whatever else the pages depend on."""

    def __init__(self, cache: Cache, site: str, skills: Sequence[Skill], settings: object) -> None:
        self._cache = cache
        self._site = site
        self._topic = f"site {site}"
        self._stored = cache.recall(self._topic)
        names = {skill.name: sorted(skill.files) for skill in skills}
        self._keys = {skill.name: _key(skill, names, settings) for skill in skills}

    def is_whole(self, skill: Skill) -> bool:
        """Whether the site has just what would be made of this skill. Its files are read."""
        stored = self._stored.get(self._keys[skill.name])
        if stored is None:
            return False
        _, states = stored
        return all(self._state_on_site(path) == state for path, state in states.items())

    def made(self, skill: Skill) -> Made:
        fields, states = self._stored[self._keys[skill.name]]
        profile = Profile._make(fields)
        hosts = tuple(map(Support._make, profile.hosts))
        findings = tuple(map(Diagnostic._make, profile.findings))
        return Made(profile._replace(hosts=hosts, findings=findings), states)

    def keep(self, made: Mapping[str, Made]) -> None:
        plain = {self._keys[name]: _plain(each) for name, each in made.items()}
        self._cache.keep(self._topic, plain)

    def _state_on_site(self, path: str) -> tuple[str, int, bool] | None:
        try:
            file = read_file(os.path.join(self._site, *path.split("/")))
        except FileError:
            return None  # Planning the write meets this again, and reports it.
        return _state(file) if file else None


def _state(file: File) -> tuple[str, int, bool]:
    """The hash passes over line ends, which the size does not. Windows has no run bits."""
    return file.hash, file.size, file.is_executable and os.name != "nt"


def _key(skill: Skill, names: Mapping[str, list[str]], settings: object) -> str:
    """A digest of all that the skill's part of the site is made from."""
    modes = [(file.is_executable, file.mask) for _, file in sorted(skill.files.items())]
    # Its pages may link to the files of the skills that it names.
    linkable = [names[name] for name in skill.related]
    inputs = (skill._replace(files={}), version_of(skill.files), modes, linkable, settings)
    return digest_of(ascii(inputs).encode())


def _plain(made: Made) -> tuple[Any, ...]:
    """The cache takes only built-in types."""
    fields = made.profile._asdict()
    fields["hosts"] = list(map(tuple, made.profile.hosts))
    fields["findings"] = list(map(tuple, made.profile.findings))
    return tuple(fields.values()), made.states
