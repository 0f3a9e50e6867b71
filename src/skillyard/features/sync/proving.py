"""Starts each installed host against a stand-in model, and looks for the new copies there."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from skillyard import limits
from skillyard.core.census import Census
from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.cost.measure import probe_of
from skillyard.features.sync.table import Row
from skillyard.features.sync.texts import pieces_of
from skillyard.features.sync.world import World
from skillyard.hosts import get_host
from skillyard.hosts.installed import program_of
from skillyard.records.items import NOUNS
from skillyard.workspace import Workspace

_PLAIN_WORDS = r"[A-Za-z0-9][A-Za-z0-9 ]*[A-Za-z0-9]"
_OVERRULED = "a plugin or a remote config may overrule it; --no-verify checks the files alone"


class Proof:
    """Made before the change, since a project is trusted as it was then.

    A host that lacks a copy undoes the change. One that cannot be asked is only named.
    """

    def __init__(self, workspace: Workspace, world: World, table: Sequence[Row]) -> None:
        self.confirmed: list[str] = []
        self._world = world
        self._notes = world.change.notes
        self._environment = world.start._replace(is_offline=workspace.environment.is_offline)
        self._programs: dict[Host, str] = {}
        self._rows = {
            get_host(id): [row for row in table if row.hosts[id].state == "copy"]
            for id in table[0].hosts
        }
        absent = []
        untrusted = []
        for host in filter(self._rows.get, self._rows):
            program = program_of(host.id, workspace.environment)
            if program is None:
                absent.append(host.title)
            elif world.globally or workspace.as_host(host.id).trust.is_given():
                self._programs[host] = program
            else:
                untrusted.append(host.title)
        if absent:
            self._not_asked(f"not on PATH: {', '.join(absent)}")
        if untrusted:
            self._not_asked(f"not started in this untrusted project: {', '.join(untrusted)}")

    def obtain(self) -> None:
        with ThreadPoolExecutor(limits.HOSTS_AT_ONCE) as pool:
            answers = list(pool.map(self._ask, self._programs))
        self.confirmed = [host.id for host, yes in zip(self._programs, answers, strict=True) if yes]

    def _ask(self, host: Host) -> bool:
        environment = self._environment
        if self._world.globally:
            os.makedirs(environment.cwd, exist_ok=True)
            environment = self._world.translator(host).trusting(environment)
        view = View(host, environment)
        census = Census(view, view.default_agent)
        ids = {(row.kind, row.hosts[host.id].id) for row in self._rows[host]}
        servers = [item for item, _ in census.offers("mcp") if ("mcp", item.id) in ids]
        probe = probe_of(
            view, view.default_agent, self._programs[host], servers, limits.PROOF_SECONDS
        )
        try:
            reading = host.runner(environment).measure(probe)
        except SkillyardError as error:
            self._not_asked(f"{host.title} could not be asked: {error.message}")
            return False
        for row, sign in self._signs(host, view, census):
            if sign not in reading.text:
                what = f"the {NOUNS[row.kind]} `{row.id}`"
                message = f"{host.title} did not pick up {what}, so nothing was changed"
                raise SkillyardError(message, code="verification_failed", help=_OVERRULED)
        for server, share in zip(servers, reading.shares, strict=True):
            if share.size is None:
                problem = f"{host.title} has no tools of `{server.id}` yet, because {share.note}"
                self._notes.append(Diagnostic("server_silent", "warning", problem, *server.place))
        return True

    def _signs(self, host: Host, view: View, census: Census) -> Iterator[tuple[Row, str]]:
        """For each copy that is in every request, some words of it that no markup would alter."""
        standing = "\n".join(file.entry for file in view.instructions.files)
        entries = {item.id: offer.entry for item, offer in census.offers("agent") if offer.listed}
        listed = {skill.id for skill in view.listing(view.default_agent).all() if skill.listed}
        for row in self._rows[host]:
            id = row.hosts[host.id].id or ""
            if row.kind == "instruction":
                pieces = pieces_of(view.environment.files.text(row.location))
                if pieces and all(piece in standing for piece in pieces):
                    yield row, _longest_words("\n".join(pieces))
            elif row.kind == "agent" and id in entries:
                yield row, _longest_words((entries[id] or id).replace("\\n", "\n"))
            elif row.kind == "skill" and id in listed:
                yield row, _longest_words(id)

    def _not_asked(self, reason: str) -> None:
        checked = f"only the files were checked; {reason}"
        self._notes.append(Diagnostic("host_not_asked", "info", checked))


def _longest_words(text: str) -> str:
    words: list[str] = re.findall(_PLAIN_WORDS, text)
    return max(words, key=len, default="")
