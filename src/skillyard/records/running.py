"""How the real host is asked, driven, and read for what it did in the past."""

from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from skillyard.records.history import History
from skillyard.records.items import Item, Kind
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.transcript import Transcript

# Whether the real host has each item on, by kind and id.
States = Mapping[tuple[Kind, str], bool]


class HostRun(NamedTuple):
    """One prompt for the real host."""

    program: str
    prompt: str
    agent: str
    model: str | None
    seconds: float
    # Whether it may only look, and ends once the model has chosen a skill.
    is_read_only: bool
    # Whether the user has agreed to whatever the model asks for.
    approves: bool
    # The agent's rules, for a host that must be held to them.
    rules: Sequence[Rule]
    # From `ChoosesSkills.skill_options`.
    options: Sequence[str] = ()


class Question(NamedTuple):
    """What the real host is asked: `files` are its configs, and `skills` has a name for each id."""

    program: str
    agent: str
    files: Sequence[str]
    skills: Mapping[str, str]


@runtime_checkable
class ChoosesSkills(Protocol):
    """The runner of a host whose command line can leave skills out."""

    def skill_options(self, kept: Sequence[str], left_out: Sequence[str]) -> list[str]:
        """Both are locations of skills."""


class Runner(Protocol):
    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        """The agent's rules as the real host has them, and again for as long as they may change."""

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        """The same for plugins, subagents and MCP servers. It leaves out what it cannot learn."""

    def drive(self, host_run: HostRun) -> Transcript:
        """Run the real host, headless. Tools and arguments get the names of Skillyard's own."""

    def measure(self, probe: Probe) -> Reading:
        """Start the real host against a stand-in model, and size the items in its first request."""

    def history(self, since: float = 0) -> History:
        """Past conversations from `since` on, at least, read without changing anything."""
