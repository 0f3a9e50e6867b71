"""Tries parts out on the hosts that would read them, before any of them joins the change."""

from collections.abc import Iterator, Mapping, Sequence

from skillyard.core.census import Census
from skillyard.core.changes.change import Change
from skillyard.core.host import Host
from skillyard.core.instructions import InstructionNotes, pick_sources
from skillyard.core.permissions import describe, overruling, softened
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.features.share.installation import Installation
from skillyard.features.writing import hosts_to_protect
from skillyard.hosts.folders import readers_of

Texts = Mapping[str, str | None]


class Trials:
    def __init__(self, change: Change, hosts: Sequence[Host]) -> None:
        self._change = change
        self._hosts = hosts

    def faults(self, texts: Texts) -> dict[str, str]:
        """For each of these files that a host would stop on or drop, the reason."""
        reasons: dict[str, str] = {}
        for before, after in self._views(texts):
            known = {(found.path, found.message) for found in _faults(before)}
            for found in _faults(after):
                if found.path and found.path in texts and (found.path, found.message) not in known:
                    reasons.setdefault(
                        found.path, f"{after.host.title} would not load it: {found.message}"
                    )
        return reasons

    def softened_by_config(self, texts: Texts) -> str | None:
        """A rule of the user's that would hold something back less, for any agent."""
        for before, after in self._started(texts):
            for name in sorted(before.agents.keys() & after.agents.keys()):
                if rule := softened(before.agents[name].rules, after.agents[name].rules):
                    return describe(rule)
        return None

    def softened_by_agents(self, texts: Texts) -> dict[str, str]:
        """For each of these agents' files, a rule of the user's that its own rules soften."""
        found = {}
        for _, after in self._started(texts):
            for agent in after.agents.values():
                for path in {rule.path for rule in agent.rules}.intersection(texts):
                    others = [rule for rule in agent.rules if rule.path != path]
                    if path and (rule := softened(others, agent.rules)):
                        found[path] = describe(rule)
        return found

    def overruling(self, texts: Texts) -> str | None:
        """A milder rule that would leave a new one in these files without any effect."""
        for before, after in self._started(texts):
            known = {rule.unplaced for rule in before.agent(before.default_agent).rules}
            rules = after.agent(after.default_agent).rules
            shared = [rule for rule in rules if rule.level != "agent"]
            for rule in shared:
                if rule.unplaced not in known and (milder := overruling(shared, rule)):
                    return describe(milder)
        return None

    def can_start(self) -> bool:
        return not any(before.reader.fatal for before, _ in self._views({}))

    def _started(self, texts: Texts) -> Iterator[tuple[View, View]]:
        pairs = self._views(texts)
        return (pair for pair in pairs if not any(view.reader.fatal for view in pair))

    def unreached_by(self, path: str) -> list[Host]:
        """The hosts that would not send an instruction file at this path."""
        unreached = []
        for _, after in self._views({path: self._change.read_text(path) or "Text."}):
            files = after.environment.files
            sources = pick_sources(
                after.unchecked_setup.instructions, InstructionNotes(after.environment)
            )
            if files.realpath(path) not in {files.realpath(source.location) for source in sources}:
                unreached.append(after.host)
        return unreached

    def _views(self, texts: Texts) -> Iterator[tuple[View, View]]:
        before = self._change.after()._replace(is_offline=True)
        after = self._change.after(texts)._replace(is_offline=True)
        return ((View(host, before), View(host, after)) for host in self._hosts)


def trials_for(work: Installation, owner: str | None) -> Trials:
    """On each host that reads these shelves and is in use, or merely installed."""
    hosts = [*work.hosts, *hosts_to_protect(work.workspace)]
    return Trials(work.change, readers_of(owner, hosts, work.workspace.environment))


def _faults(view: View) -> Iterator[Diagnostic]:
    yield from (*view.reader.fatal, *view.reader.dropped)
    if not view.reader.fatal:
        for item, offer in Census(view, view.default_agent).offers("agent", "command", "plugin"):
            if offer.lost == "dropped" and offer.cause:
                path = offer.cause.place.path or item.place.path
                yield Diagnostic("item_dropped", "error", offer.cause.reason, path)
