"""The library's front door: one folder, as one host and one of its agents see it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.config.reader import Amend
from skillyard.core.provenance import inspected, with_sources
from skillyard.core.view import View
from skillyard.errors import ConfigError, Diagnostic, FileError
from skillyard.hosts import get_host
from skillyard.hosts.installed import default_host, hosts_in_use
from skillyard.records.instructions import Instruction
from skillyard.records.skills import Skill
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.disclosure import Disclosure
    from skillyard.core.host import Host
    from skillyard.core.trust.consent import Consent, Trust
    from skillyard.records.approval import Approve
    from skillyard.records.inspection import Inspection
    from skillyard.records.trust import Reach


class Workspace:
    """What an agent knows in a folder. It neither prints nor exits, and reading writes nothing.

    Files are read once, when first needed; `refresh` starts again.

    cwd: the folder that the host would start in; by default the current one.
    host: a host id; by default `SKILLYARD_HOST`, else an installed host. Of several, the last one
        answers, and the sharing features serve them all.
    agent: whose rules apply; by default the host's default agent.
    env: the variables that the host would see, in place of this process's own.
    trust: True or False to settle whether the project is trusted. By default the trust list does.
    approve: answers each `ask` rule. Without it, an ask is refused.
    offline: make no request beyond this machine.
    notify: is told, in a sentence, when a write has to wait for another process.
    """

    def __init__(
        self,
        cwd: str | os.PathLike[str] | None = None,
        *,
        host: str | Sequence[str] | None = None,
        agent: str | None = None,
        env: Mapping[str, str] | None = None,
        trust: "Consent" = None,
        approve: "Approve | None" = None,
        offline: bool = False,
        notify: Callable[[str], None] | None = None,
    ) -> None:
        self.environment = Environment.capture(cwd, env)._replace(is_offline=offline, notify=notify)
        ids = [host] if host and isinstance(host, str) else host or []
        self._named_hosts = list(map(get_host, reversed(ids)))
        # A broken skillyard.toml is raised at the first use, since `diff` can do without it.
        with suppress(FileError):
            self.host = self._first_host()
        self.approve = approve
        self._agent = agent
        self._consent = trust
        self._amend: Amend | None = None

    @cached_property
    def host(self) -> "Host":
        return self._first_host()

    @property
    def agent(self) -> str:
        return self._agent or self.view.default_agent

    @property
    def names_hosts(self) -> bool:
        """Whether the caller chose the hosts, and so the project has no say."""
        return bool(self._named_hosts)

    def hosts(self, *, globally: bool = False) -> "list[Host]":
        """The hosts in use, `host` first: those given, or else the project's or the user's."""
        hosts = self._named_hosts or map(
            get_host, hosts_in_use(self.environment, globally=globally)
        )
        return list(dict.fromkeys([self.host, *hosts]))

    def skills(self) -> list[Skill]:
        """Every skill that the host registers, denied ones too, in the catalog's order."""
        skills = self.view.quotable(self.view.listing(self.agent).all())
        return with_sources(skills, self.view)

    def diagnostics(self) -> list[Diagnostic]:
        """Every fault in the config, every file that the host drops, and every conflict."""
        reader = self.view.reader
        return [*reader.fatal, *reader.diagnostics, *self.view.registry.diagnostics]

    def inspect(self, id: str, kind: str | None = None) -> "Inspection":
        """Explain an item of any kind, or why a file of that name is not loaded."""
        from skillyard.core.inspection import inspect
        from skillyard.core.lookup import kinds_named

        found = inspect(self.view, self.agent, id, kinds_named([kind]) if kind else ())
        return inspected(found, self.view)

    def instructions(self) -> list[Instruction]:
        """The instruction files, in the order that the host sends them."""
        self.view.agent(self.agent)  # Raises for an unknown agent, or a config that stops the host.
        return [file.record for file in self.view.instructions.files]

    def prompt(self) -> str:
        """The instructions, then the name and description of each permitted skill."""
        return self.disclosure.prompt().text

    def load(self, id: str) -> str:
        """A skill's body, base folder and file list, if the rules allow it."""
        return self.disclosure.load(id, self.approve).text

    def require_inside(self, path: str) -> str:
        """`path`, unless an untrusted project sends it elsewhere through a link."""
        if self.environment.leaves(self.environment.project_folder_of(path), path):
            self.trust.require(f"{path} lies outside the project, through a link")
        return path

    def refresh(self) -> None:
        """Forget what has been read, so that the next answer comes from the files as they are."""
        for name in ("view", "trust"):
            vars(self).pop(name, None)

    def as_agent(self, agent: str) -> "Workspace":
        """The same folder, as another agent sees it."""
        other = self._copy()
        other._agent = agent
        return other

    def as_host(self, host: str) -> "Workspace":
        """The same folder, as another host and its default agent see it."""
        other = self._copy()
        other.host = get_host(host)
        other._named_hosts = [other.host]
        other._agent = None
        other.amend(None)
        return other

    def reading(self, environment: Environment) -> "Workspace":
        """The same host and agent over other files, which no trust of the user's covers."""
        other = self._copy()
        other.environment = environment
        other._consent = False
        other.amend(None)
        return other

    def amend(self, hooks: Amend | None) -> None:
        """Apply running plugins' `config` hooks from now on, or with None stop doing so."""
        self._amend = hooks
        self.refresh()

    @cached_property
    def view(self) -> View:
        return View(
            self.host, self.environment, self._amend, lambda: self.trust.obtain(), self._may_quote
        )

    @cached_property
    def trust(self) -> "Trust":
        from skillyard.core.trust.consent import Trust

        return Trust(self.environment, self.host.id, self._consent, self._reach)

    @property
    def disclosure(self) -> "Disclosure":
        """`prompt` and `load` with their details, as records."""
        from skillyard.core.disclosure import Disclosure

        return Disclosure(self.view, self.agent, self.trust)

    def _first_host(self) -> "Host":
        named = self._named_hosts
        return named[0] if named else get_host(default_host(self.environment))

    def _reach(self) -> "list[Reach]":
        from skillyard.core.trust.reach import project_reach

        # Trust in a plugin covers what it adds, so the files alone are what was agreed to.
        return project_reach(View(self.host, self.environment) if self._amend else self.view)

    def _may_quote(self) -> bool:
        """Whether the project is trusted. `view` may be half built, so this reads its own."""
        from skillyard.core.trust.consent import Trust
        from skillyard.core.trust.reach import project_reach

        def reach() -> "list[Reach]":
            return project_reach(View(self.host, self.environment))

        try:
            return Trust(self.environment, self.host.id, self._consent, reach).is_given()
        except ConfigError:
            return False

    def _copy(self) -> "Workspace":
        other = object.__new__(Workspace)
        vars(other).update(vars(self))
        return other
