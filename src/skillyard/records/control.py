"""How a host is controlled from outside: switched, connected, asked and driven."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from skillyard.errors import Place
from skillyard.records.rules import Effect, Rule
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.transcript import Transcript


class Draft(NamedTuple):
    """A config file's text, None if absent, and our note on the rules that we put into it."""

    path: str
    text: str | None
    note: Mapping[str, Any]


class Connection(NamedTuple):
    """What a connected host needs: the command that runs Skillyard, and the tools to offer."""

    command: Sequence[str]
    tools: Sequence[Mapping[str, Any]]
    server: Sequence[str]
    is_searching: bool = False


class HostRun(NamedTuple):
    """One prompt for the real host. If it `is_read_only`, it ends at the choice of a skill."""

    program: str
    prompt: str
    agent: str
    model: str | None
    seconds: float
    is_read_only: bool
    approves: bool
    rules: Sequence[Rule]


class Question(NamedTuple):
    """What the real host is asked: `files` are its configs, and `skills` has a name for each id."""

    program: str
    agent: str
    files: Sequence[str]
    skills: Mapping[str, str]


class Load(NamedTuple):
    """One past load. `skill` is an id or a skill's folder, and `time` is in seconds."""

    skill: str
    cwd: str
    time: float
    times: int = 1


class History(NamedTuple):
    """`folders` are those that the host has had a conversation in."""

    folders: set[str]
    loads: list[Load]


class Switch(Protocol):
    """Each host has one. `readers` are the hosts that share these files."""

    readers: Sequence[str]
    restart_note: str | None

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        """The files that may be edited, whether or not they exist."""

    def additions(
        self, drafts: Sequence[Draft], id: str, effect: Effect, environment: Environment
    ) -> Iterator[Draft]:
        """Ways to add the rule, the most usual first."""

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        """Each rule for `id` that may be ours, with the draft that lacks it."""

    def connection_file(self, environment: Environment) -> str:
        """The file that connects the host."""

    def connection(self, draft: Draft, link: Connection | None) -> Draft:
        """That file as it should be, with this link or with none."""

    def drive(self, host_run: HostRun, environment: Environment) -> "Transcript":
        """Run the real host, headless. Tools and arguments are given OpenCode v1's names."""

    def history(self, environment: Environment) -> History:
        """Past conversations, read without changing anything."""

    def redacted(self, draft: Draft) -> str | None:
        """The text without anything that may be a secret."""

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        """The agent's rules as the real host has them, and again for as long as they may change."""
