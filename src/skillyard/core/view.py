"""One host's reading of some files. Each part is read when it is first needed, and only once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.config.reader import Amend, ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.core.instructions import (
    InstructionNotes,
    Instructions,
    pick_sources,
    read_instructions,
)
from skillyard.core.permissions import Gate
from skillyard.core.skills.listing import Listing
from skillyard.core.skills.registry import Registry
from skillyard.errors import ConfigError, Diagnostic, UsageError, did_you_mean
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.rules import Agent
from skillyard.records.skills import Skill
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.quoting import Quoting
    from skillyard.core.remote import Remote


class View:
    """`is_trusted` is asked before a URL that the project names is fetched.

    `may_quote` says whether reports may quote the files that it links to from outside.
    """

    def __init__(
        self,
        host: Host,
        environment: Environment,
        amend: Amend | None = None,
        is_trusted: Callable[[], bool] = lambda: False,
        may_quote: Callable[[], bool] = lambda: False,
    ) -> None:
        self.host = host
        self.environment = environment
        self.reader = ConfigReader(environment, amend, may_quote)
        # For reports that go on although the host would not start.
        self.unchecked_setup = host.configure(self.reader)
        self._is_trusted = is_trusted
        self._instruction_notes = InstructionNotes(environment)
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

    @property
    def quoting(self) -> "Quoting":
        return self.reader.quoting

    @property
    def config_diagnostics(self) -> list[Diagnostic]:
        """The faults in the config that the host survives."""
        return self.reader.diagnostics

    @cached_property
    def local_registry(self) -> Registry:
        """The skills on this machine. Trust is judged by these, before any URL is fetched."""
        return Registry(
            self.host.id, self.unchecked_setup.skills, self.environment, self._quotable_finding
        )

    @cached_property
    def registry(self) -> Registry:
        policy = self.unchecked_setup.skills
        if not policy.indexes:
            return self.local_registry
        notes: list[Diagnostic] = []
        downloads = self._remote(notes).roots(policy.indexes)
        return Registry(
            self.host.id, policy, self.environment, self._quotable_finding, downloads, notes
        )

    @cached_property
    def instruction_sources(self) -> list[Source]:
        """The files and URLs that the host picks. None is fetched."""
        return pick_sources(self.unchecked_setup.instructions, self._instruction_notes)

    @cached_property
    def instructions(self) -> Instructions:
        return read_instructions(
            self.instruction_sources,
            self.unchecked_setup.instructions,
            self.environment,
            self._instruction_notes,
            fetch=lambda urls, notes: self._remote(notes).texts(urls),
        )

    @property
    def nested_instruction_names(self) -> Sequence[str]:
        return self.setup.instructions.nested_names

    @property
    def agents(self) -> Mapping[str, Agent]:
        return self.setup.permissions.agents

    @property
    def default_agent(self) -> str:
        return self.setup.permissions.default_agent

    def shell(self) -> str:
        """The path of the shell, found as the host finds it."""
        from skillyard.system.shells import shell_path

        return shell_path(self.environment, self.unchecked_setup.bash_variable)

    @property
    def shell_action(self) -> str:
        return self.unchecked_setup.permissions.shell_action

    @property
    def default_model(self) -> str | None:
        return self.setup.models.default

    @cached_property
    def commands(self) -> Mapping[str, Command]:
        """The custom commands by name. One with a `refusal` cannot be typed."""
        return self.unchecked_setup.commands.commands(self)

    def skill_body(self, location: str) -> str:
        return self.unchecked_setup.skills.read_body(self.environment.files.read(location))

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            raise UsageError(
                f"{self.host.title} has no agent `{name}` here",
                code="unknown_agent",
                help=did_you_mean(name, self.agents) or f"choose from {', '.join(self.agents)}",
                diagnostics=self.reader.diagnostics,
            )
        return self.agents[name]

    def gate(self, agent: str, action: str = "skill") -> Gate:
        if (agent, action) not in self._gates:
            permissions = self.setup.permissions
            subjects_of = self.subjects_of if action == "skill" and permissions.aliases else None
            rules = self.agent(agent).rules
            self._gates[agent, action] = Gate(rules, action, permissions.veto, subjects_of)
        return self._gates[agent, action]

    def subjects_of(self, id: str, location: str | None = None) -> Sequence[str]:
        """The subjects under which rules see a skill: its winning file, or the one named."""
        permissions = self.unchecked_setup.permissions
        if permissions.aliases is None:
            return [id]
        if location is None or permissions.aliases_need_scan:
            winner = self.local_registry.winners.get(id)
            location = location or (winner.location if winner else id)
        return permissions.aliases(id, location)

    def listing(self, agent: str) -> Listing:
        if agent not in self._listings:
            gate = self.gate(agent)
            setup = self.setup
            self._listings[agent] = Listing(setup.skills, setup.catalog, self.registry, gate)
        return self._listings[agent]

    def quotable(self, skills: list[Skill]) -> list[Skill]:
        """The skills for a report, without the descriptions that must not be quoted."""
        outside = filter(self.registry.is_outside, self.registry.files)
        withheld = {file.location for file in outside if self.quoting.withholds(file.location)}
        if not withheld:
            return skills
        from skillyard.core.quoting import WITHHELD

        return [
            skill._replace(name=skill.id, description=WITHHELD)
            if skill.location in withheld
            else skill
            for skill in skills
        ]

    def rules_are_current(self) -> bool:
        return self.reader.stamps.still_hold()

    def is_current(self) -> bool:
        return self.rules_are_current() and self.registry.is_current()

    def require_every_rule(self) -> None:
        """Refuse to act while a file that may hold a deny is unread."""
        if unread := self.reader.unread:
            first = unread[0]
            message = f"the rules in {first.place} are unknown: {first.message}"
            raise ConfigError(message, code="config_unread", help=first.help, diagnostics=unread)

    def require_editable(self, path: str) -> None:
        """A file that the host drops or refuses is never written to."""
        for fault in (*self.reader.fatal, *self.reader.dropped):
            if fault.path == path:
                message = f"{fault.place}: {fault.message}"
                raise ConfigError(message, help=fault.help, diagnostics=[fault])

    def _quotable_finding(self, found: Diagnostic) -> Diagnostic:
        return self.quoting.finding(found)

    def _remote(self, notes: list[Diagnostic]) -> "Remote":
        from skillyard.core.remote import Remote

        return Remote(self.environment, self._is_trusted, notes)
