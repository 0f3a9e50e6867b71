"""The set-up that `sync` works on, as each host would read it after some planned copies."""

from skillyard.core.changes.change import Change
from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.features.sync.holdings import Holdings
from skillyard.hosts import CHECKED_HOSTS, FALLBACK_HOST
from skillyard.hosts.folders import PERSONAL_FILES
from skillyard.hosts.installed import hosts_with_signs
from skillyard.records.translating import Translator
from skillyard.system.environment import Environment
from skillyard.system.window import Window

# They place Skillyard's cache, and steer no host's reading of a project.
_OWN_VARIABLES = ("XDG_CACHE_HOME", "XDG_STATE_HOME")


class World:
    """A project is seen as on any colleague's machine: alone, and trusted by every host.

    So its copies do not depend on who makes them. `as_here` gives this machine's own view.
    """

    def __init__(
        self, change: Change, *, globally: bool, is_alone: bool = True, is_trusted: bool = True
    ) -> None:
        self.change = change
        self.globally = globally
        self._is_alone = is_alone and not globally
        self._is_trusted = is_trusted or globally
        here = change.environment._replace(is_offline=True)
        # At the project's top or, for the user's own set-up, outside every project.
        self.start = here.neutral if globally else here._replace(cwd=here.project)
        self._revision = -1
        self._environment = self.start
        self._views: dict[Host, View] = {}
        self._holdings: dict[Host, Holdings] = {}
        self._translators: dict[Host, Translator] = {}

    def fork(self) -> "World":
        """One in which to try more copies. Until then it has this one's answers."""
        other = World(self.change.fork(), globally=self.globally)
        other._environment = self.environment
        other._revision = other.change.revision
        other._views = self._views
        other._holdings = self._holdings
        other._translators = self._translators
        return other

    def as_here(self, *, is_trusted: bool = False) -> "World":
        return World(self.change, globally=self.globally, is_alone=False, is_trusted=is_trusted)

    @property
    def environment(self) -> Environment:
        """`start`, with the planned files."""
        if self._revision != self.change.revision:
            self._revision = self.change.revision
            self._environment = self.start._replace(files=self.change.after().files)
            self._views = {}
            self._holdings = {}
            self._translators = {}
        return self._environment

    def translator(self, host: Host) -> Translator:
        environment = self.environment
        if host not in self._translators:
            self._translators[host] = host.translator(environment, globally=self.globally)
        return self._translators[host]

    def view(self, host: Host) -> View:
        environment = self.environment
        if host not in self._views:
            if self._is_alone:
                environment = _alone(environment)
            if self._is_trusted:
                environment = self.translator(host).trusting(environment)
            self._views[host] = View(host, environment)
        return self._views[host]

    def holdings(self, host: Host) -> Holdings:
        view = self.view(host)
        if host not in self._holdings:
            self._holdings[host] = Holdings(view, self.translator(host), globally=self.globally)
        return self._holdings[host]


def hosts_with_files(world: World) -> list[str]:
    """Those whose own files may be there. The first also reads the files that hosts share."""
    if world.globally:
        return CHECKED_HOSTS
    present = hosts_with_signs(world.start)
    return [id for id in CHECKED_HOSTS if id == FALLBACK_HOST or id in present]


def _alone(environment: Environment) -> Environment:
    variables = {k: v for k, v in environment.variables.items() if k in _OWN_VARIABLES}
    files = Window(environment.files, environment.project, PERSONAL_FILES)
    return environment._replace(variables=variables, files=files)
