"""The answer about one id."""

from typing import NamedTuple

from skillyard.errors import Diagnostic, Place
from skillyard.records.items import ItemInfo, Kind
from skillyard.records.rules import Effect, Rule
from skillyard.records.scope import Scope
from skillyard.records.skills import Skill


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


class ShownRun(NamedTuple):
    """Something that an item runs or reaches, without credentials, and the line that says so."""

    name: str
    place: str


class Inspection(NamedTuple):
    """Everything about one id. `items` is empty when the host does not load it.

    `skill` is set for an entry in the catalog of skills, as are the fields on rules and agents.
    `loadable` says whether a model that asks for it gets it.
    `explicit` tells a rule that someone wrote from the host's default.
    `diagnostics` says why a file that answers to this id is not loaded.
    `items` has several where an id is shared, as by the hooks of one event.
    `runs` names what they run or reach, and `parts` are what a plugin brings.
    `ref` is the tag or branch that it was installed from, and `patched` whether it has a patch.
    """

    id: str
    skill: Skill | None = None
    root: str | None = None
    named_by: Place | None = None
    loadable: bool = False
    explicit: bool = False
    rule: Rule | None = None
    overridden: tuple[Rule, ...] = ()
    agents: tuple[AgentVerdict, ...] = ()
    copies: tuple[Copy, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    kind: Kind | None = None
    description: str | None = None
    items: tuple[ItemInfo, ...] = ()
    runs: tuple[ShownRun, ...] = ()
    parts: tuple[ItemInfo, ...] = ()
    ref: str | None = None
    patched: bool = False
