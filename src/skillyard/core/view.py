"""One reading of a host's files. Each part is read when it is first needed, and only once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.config.reader import Amend, ConfigReader
from skillyard.core.host import Host, Setup, Source
from skillyard.core.instructions import InstructionFile, read_instructions
from skillyard.core.permissions import Gate
from skillyard.core.skills.listing import Listing
from skillyard.core.skills.registry import Registry
from skillyard.errors import ConfigError, Diagnostic, UsageError, did_you_mean
from skillyard.records.commands import Command, CommandStyle
from skillyard.records.rules import Agent
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment
from skillyard.system.files import read_bytes

if TYPE_CHECKING:
    from skillyard.core.remote import Remote


class View:
    def __init__(
        self,
        host: Host,
        environment: Environment,
        planned: Mapping[str, str | None] | None = None,
        amend: Amend | None = None,
        is_trusted: Callable[[], bool] = lambda: False,
    ) -> None:
        self._is_trusted = is_trusted
        self.host, self.environment = host, environment
        self.reader = ConfigReader(environment, planned, amend)
        self.unchecked_setup = host.configure(self.reader)
        self._gates: dict[tuple[str, str], Gate] = {}
        self._listings: dict[str, Listing] = {}

    @property
    def setup(self) -> Setup:
        """The configuration. Raises ConfigError if the host would not start with it."""
        if faults := self.reader.fatal:
            first = faults[0]
            message = f"{self.host.title} would not start: {first.place}: {first.message}"
            raise ConfigError(message, help=first.help, diagnostics=faults)
        return self.unchecked_setup

    @cached_property
    def local_registry(self) -> Registry:
        """The skills on this machine. Trust is judged by these, before any URL is fetched."""
        return Registry(self.host, self.unchecked_setup, self.environment)

    @cached_property
    def registry(self) -> Registry:
        if not (setup := self.unchecked_setup).catalogs:
            return self.local_registry
        notes: list[Diagnostic] = []
        roots = [*setup.roots, *self._remote(notes).roots(setup.catalogs)]
        return Registry(self.host, setup._replace(roots=roots), self.environment, notes)

    @cached_property
    def instructions(self) -> tuple[list[InstructionFile], list[Diagnostic]]:
        return read_instructions(
            self.host, self.unchecked_setup, lambda urls, notes: self._remote(notes).texts(urls)
        )

    def _remote(self, notes: list[Diagnostic]) -> "Remote":
        from skillyard.core.remote import Remote

        return Remote(self.environment, self._is_trusted, notes)

    def rules_are_current(self) -> bool:
        return self.reader.stamps.still_hold()

    def is_current(self) -> bool:
        return self.rules_are_current() and self.registry.is_current()

    @property
    def agents(self) -> Mapping[str, Agent]:
        return self.setup.agents

    @property
    def commands(self) -> Mapping[str, Command]:
        return self.setup.commands

    @property
    def command_style(self) -> CommandStyle:
        return self.host.commands

    @property
    def shell_action(self) -> str:
        """The shell's name in the host's rules."""
        return self.host.commands.shell_action

    @property
    def default_model(self) -> str | None:
        return self.setup.model

    @property
    def nested_instruction_names(self) -> Sequence[str]:
        """The files that the host sends later, when the model reads something beside them."""
        return self.setup.nested_instructions

    @property
    def config_diagnostics(self) -> list[Diagnostic]:
        """The faults in the config that the host survives."""
        return self.reader.diagnostics

    def skill_body(self, location: str) -> str:
        return self.host.read_body(read_bytes(location))

    def agent(self, name: str) -> Agent:
        agents = self.setup.agents
        if name not in agents:
            help = did_you_mean(name, agents) or f"choose from {', '.join(agents)}"
            message = f"{self.host.title} has no agent `{name}` here"
            raise UsageError(
                message, code="unknown_agent", help=help, diagnostics=self.reader.diagnostics
            )
        return agents[name]

    def gate(self, agent: str, action: str = "skill") -> Gate:
        if (agent, action) not in self._gates:
            spell = self._spell if action == "skill" and self.setup.aliases else None
            self._gates[agent, action] = Gate(
                self.agent(agent).rules, self.setup.vetoes, action, spell
            )
        return self._gates[agent, action]

    def _spell(self, id: str, location: str | None) -> Sequence[str]:
        assert self.unchecked_setup.aliases
        file = None if location else self.local_registry.winners.get(id)
        return self.unchecked_setup.aliases(id, file.location if file else location or id)

    def listing(self, agent: str) -> Listing:
        if agent not in self._listings:
            gate = self.gate(agent)
            self._listings[agent] = Listing(self.host, self.setup, self.registry, gate)
        return self._listings[agent]

    def require_every_rule(self) -> None:
        """Refuse to act while a file that may hold a deny is unread."""
        if unread := self.reader.unread:
            first = unread[0]
            message = f"the rules in {first.place} are unknown: {first.message}"
            raise ConfigError(message, code="config_unread", help=first.help, diagnostics=unread)

    def require_editable(self, path: str) -> None:
        """A file that the host drops or refuses is never written to."""
        dropped = (fault for fault in self.reader.diagnostics if fault.code == "config_dropped")
        for fault in (fault for fault in (*self.reader.fatal, *dropped) if fault.path == path):
            raise ConfigError(
                f"{fault.place}: {fault.message}", help=fault.help, diagnostics=[fault]
            )

    def reach(self) -> list[Reach]:
        from skillyard.core.eval_files import shell_checks
        from skillyard.core.lockfile import foreign_sources
        from skillyard.core.trust.reach import project_reach

        setup, outside = self.unchecked_setup, self.local_registry.outside.values()
        sources = [
            *(catalog.source for catalog in setup.catalogs),
            *setup.instructions([]),
            *(Source(file.location, file.root.project_folder) for file in outside),
        ]
        checks = [
            check
            for file in self.local_registry.files
            if file.root.project_folder
            for check in shell_checks(file.location)
        ]
        named = [*self.reader.references, *checks, *foreign_sources(self.environment)]
        return project_reach(setup, named, sources, self.environment)
