"""The answers that Skillyard gives. `--json` prints these same records."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from skillyard.errors import Diagnostic, Place

Effect = Literal["allow", "ask", "deny"]
Scope = Literal["project", "user", "builtin"]
Copies = Literal["identical", "shadowed", "race", "listed"]


def estimate_tokens(text: str) -> int:
    """A quarter of the UTF-8 bytes, rounded up."""
    return (len(text if text.isascii() else text.encode(errors="replace")) + 3) // 4


class Rule(NamedTuple):
    """One permission rule. `path` is None for a rule built into the host."""

    action: str
    pattern: str
    effect: Effect
    path: str | None = None
    line: int | None = None
    column: int | None = None
    level: Literal["builtin", "shared", "agent", "policy"] = "builtin"

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.column)


class Decision(NamedTuple):
    """A verdict with its cause. `rule` is None when no rule matched."""

    effect: Effect
    rule: Rule | None
    overridden: tuple[Rule, ...] = ()

    @property
    def is_explicit(self) -> bool:
        """Whether someone wrote the deciding rule, as opposed to the host's default."""
        return self.rule is not None and self.rule.level != "builtin"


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


class Instruction(NamedTuple):
    """One standing instruction file."""

    source: str
    scope: Scope
    tokens: int


class Prompt(NamedTuple):
    """A system prompt, what went into it, and what was left out."""

    text: str
    tokens: int
    instructions: tuple[Instruction, ...]
    skills: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


class Request(NamedTuple):
    """What `approve` is asked about: an action, such as `skill`, on a subject."""

    action: str
    subject: str
    reason: str


Approve = Callable[[Request], bool]
# Told how many steps are done, and of how many.
Progress = Callable[[int, int], None]


class Reach(NamedTuple):
    """Something that a project could run or reach once it is trusted."""

    kind: str
    name: str
    path: str | None
    digest: str
