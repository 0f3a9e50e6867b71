"""What a host is. Each part of its set-up carries that host's own policy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from skillyard.core.commands import CommandPolicy
from skillyard.core.config.reader import ConfigReader
from skillyard.core.instructions import InstructionPolicy
from skillyard.core.permissions import Permissions
from skillyard.core.skills.policy import Catalog, SkillPolicy
from skillyard.errors import Diagnostic
from skillyard.records.items import Item, ItemInfo, Kind
from skillyard.records.models import Models
from skillyard.records.offers import Offer
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator


class Setup(NamedTuple):
    """A host's whole configuration, with every layer merged."""

    skills: SkillPolicy
    catalog: Catalog
    permissions: Permissions
    instructions: InstructionPolicy
    # Its plugins, subagents, hooks, MCP servers and settings, each with what it runs.
    items: Callable[[], Iterable[Item]]
    commands: CommandPolicy
    models: Models = Models()
    # What `check` should warn of, though this host copes with it.
    warnings: Callable[[], Iterable[Diagnostic]] = tuple
    # Whether Skillyard's connection has put search in the place of the catalog.
    is_searching: Callable[[], bool] = lambda: False
    # What the named agent gets of an item, for a host in which that differs by agent.
    offer: Callable[[Item, str], Offer] = lambda item, agent: item.offer
    # The characters that the host puts around these items' entries, besides the catalog's frame.
    frames: Callable[[Sequence[ItemInfo]], Mapping[Kind, int]] = lambda items: {}
    # Where a project keeps its own items of a kind, in words, for advice.
    homes: Mapping[Kind, str] = {}
    # The variable in which users of Windows tell this host where Git Bash is.
    bash_variable: str | None = None


class Host(Protocol):
    """Only `configure` is on the path of a report, so the rest import their code when called."""

    id: str
    title: str

    def configure(self, reader: ConfigReader) -> Setup:
        """Read the config as the host would. Faults go to the reader, and are not raised."""

    def editor(self, environment: Environment) -> "Editor": ...

    def connector(self, environment: Environment) -> "Connector": ...

    def runner(self, environment: Environment) -> "Runner": ...

    def translator(self, environment: Environment, *, globally: bool) -> "Translator": ...
