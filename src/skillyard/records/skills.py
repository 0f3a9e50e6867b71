"""Skills: where they are found, and the answers about them, which `--json` prints as they are."""

import os
from typing import Literal, NamedTuple

from skillyard.errors import Place
from skillyard.records.rules import Effect
from skillyard.records.scope import Scope, scope_of
from skillyard.records.tokens import estimate_tokens

Copies = Literal["identical", "shadowed", "race", "listed"]


class NamedPath(NamedTuple):
    """A file or folder that a manifest names, with the id and description that it gives it."""

    path: str
    id: str | None = None
    description: str | None = None


class Scan(NamedTuple):
    """How a host searches one root for skills."""

    depth: int = 1_000
    least_depth: int = 0
    dot_folders: bool = True
    skipped: tuple[str, ...] = ()
    most_folders: int | None = None
    # Whether it looks for more skills inside a skill's folder.
    nested: bool = True
    # Whether `x.md` at the top of the root is a skill.
    flat_files: bool = False
    # Whether a SKILL.md may be a link.
    linked_files: bool = True
    # Whether each Markdown file at any depth is a skill, named by its path.
    every_file: bool = False
    # A folder that has a subfolder of one of these names goes to the host's `read_companions`.
    companions: tuple[str, ...] = ()
    # With these, the root is not searched. They go to the host's `read_named`.
    named: tuple[NamedPath, ...] = ()
    # The folders at the top of the root that the host fills itself. They are not searched.
    reserved: tuple[str, ...] = ()
    # Whether `x.md` is a skill in a folder below the root that is not itself a skill.
    flat_files_below: bool = False
    # The name of the one file in the root that is read, where a config names a single file.
    only_file: str | None = None


class Owner(NamedTuple):
    """The plugin that brings a root. `prefix` goes before the id of each skill there."""

    id: str
    scope: Scope
    prefix: str = ""


class Root(NamedTuple):
    """A folder of skills. `off` says why the host does not read it here."""

    path: str
    scan: Scan
    project_folder: str | None
    named_by: Place | None = None
    off: str | None = None
    is_download: bool = False
    owner: Owner | None = None
    # Some hosts put their commands in the same catalog as their skills.
    kind: Literal["skill", "command"] = "skill"

    @property
    def scope(self) -> Scope:
        return self.owner.scope if self.owner else scope_of(self.project_folder)


class SkillFile(NamedTuple):
    """A file that the host takes for a skill. `hidden` says why it stays out of the catalog."""

    id: str
    name: str
    description: str | None
    hidden: str | None
    location: str
    root: Root

    @property
    def home(self) -> str:
        """Its folder or, for a flat skill, the file itself."""
        return self.location.removesuffix(os.sep + SKILL_FILE)


class Builtin(NamedTuple):
    """A skill inside the host's program. The summary is ours; `tokens` is measured there."""

    id: str
    summary: str
    tokens: int


class Skill(NamedTuple):
    """A registered skill, as one agent sees it.

    `tokens` and `characters` are what its catalog entry adds to every request, or else 0.
    `hidden` says why a skill that is not denied is still not listed.
    `cut` says what the host leaves out of its entry.
    `source`, `pin` and `owner` are from the lock, if Skillyard installed it.
    """

    id: str
    name: str
    description: str | None
    location: str
    scope: Scope
    builtin: bool
    effect: Effect
    listed: bool
    tokens: int
    rivals: tuple[str, ...]
    copies: Copies | None
    hidden: str | None
    characters: int
    plugin: str | None
    cut: str | None = None
    source: str | None = None
    pin: str | None = None
    owner: str | None = None

    def shortened(self, entry: str, reason: str) -> "Skill":
        return self._replace(tokens=estimate_tokens(entry), characters=len(entry), cut=reason)


SKILL_FILE = "SKILL.md"
BUILT_IN = "<built-in>"
