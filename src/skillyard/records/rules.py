"""Permission rules, and the verdicts that they give."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from skillyard.errors import NOWHERE, Place

Effect = Literal["allow", "ask", "deny"]
EFFECT_COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}
Level = Literal["builtin", "shared", "agent", "policy"]


class Rule(NamedTuple):
    """One permission rule. `path` is None for a rule built into the host."""

    action: str
    pattern: str
    effect: Effect
    path: str | None = None
    line: int | None = None
    column: int | None = None
    level: Level = "builtin"
    # Whether the action and the pattern match in any case.
    ignores_case: bool = False

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.column)

    @property
    def unplaced(self) -> "Rule":
        """What it says, without where. An edit above it moves its line."""
        return Rule(self.action, self.pattern, self.effect)


class Decision(NamedTuple):
    """A verdict with its cause. `rule` is None when no rule matched."""

    effect: Effect
    rule: Rule | None
    overridden: tuple[Rule, ...] = ()

    @property
    def matched(self) -> tuple[Rule, ...]:
        """Every rule that matched, the deciding one first."""
        return (self.rule, *self.overridden) if self.rule else ()

    @property
    def is_explicit(self) -> bool:
        """Whether someone wrote the deciding rule, as opposed to the host's default."""
        return self.rule is not None and self.rule.level != "builtin"


class Agent(NamedTuple):
    """`replaced` holds rules that were written, and then lost when the layers were merged."""

    rules: Sequence[Rule]
    mode: str = "all"
    hidden: bool | None = None
    prompt: str | None = None
    model: str | None = None
    replaced: Sequence[Rule] = ()
    place: Place = NOWHERE
