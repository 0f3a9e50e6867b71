"""The answers about skills. `--json` prints these same records."""

from typing import Literal, NamedTuple

from skillyard.errors import Diagnostic, Place
from skillyard.records.items import Scope
from skillyard.records.rules import Effect, Rule
from skillyard.records.tokens import estimate_tokens

Copies = Literal["identical", "shadowed", "race", "listed"]


class Skill(NamedTuple):
    """A registered skill, as one agent sees it.

    `tokens` is what its catalog entry costs on every request, and 0 when it is not listed.
    `hidden` says why a skill that is not denied is still not listed.
    `cut` says what the host leaves out of its entry.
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
    cut: str | None = None

    def shortened(self, entry: str, reason: str) -> "Skill":
        return self._replace(tokens=estimate_tokens(entry), cut=reason)


class AgentVerdict(NamedTuple):
    agent: str
    effect: Effect
    listed: bool
    explicit: bool
    rule: Rule | None


class Copy(NamedTuple):
    """Another file with the same id."""

    location: str
    scope: Scope
    identical: bool


class Inspection(NamedTuple):
    """Everything about one id. `skill` is None when the host does not load it.

    `explicit` tells a rule that someone wrote from the host's default.
    `diagnostics` says why a file that answers to this id is not loaded.
    """

    id: str
    skill: Skill | None
    root: str | None
    named_by: Place | None
    loadable: bool
    explicit: bool
    rule: Rule | None
    overridden: tuple[Rule, ...]
    agents: tuple[AgentVerdict, ...]
    copies: tuple[Copy, ...]
    diagnostics: tuple[Diagnostic, ...]


class LoadedSkill(NamedTuple):
    """A skill's body and the names of its other files. `text` is the block for a model."""

    id: str
    name: str
    body: str
    directory: str
    files: tuple[str, ...]
    text: str


SKILL_FILE = "SKILL.md"
BUILT_IN = "<built-in>"
