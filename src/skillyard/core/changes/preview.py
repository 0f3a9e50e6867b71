"""What a change would do to each host, worked out before anything is written."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from skillyard.core.changes.change import Change
from skillyard.core.changes.moves import plan_moves
from skillyard.core.host import Host
from skillyard.core.instructions import InstructionNotes, pick_sources
from skillyard.core.permissions import STRICTNESS, describe
from skillyard.core.view import View
from skillyard.errors import ConfigError, Diagnostic, SkillyardError
from skillyard.records.rules import Decision
from skillyard.records.skills import SkillFile
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within

# The kinds of file that can decide whether a skill loads, and under what id.
_READ_BY_HOSTS = (".md", ".json", ".yaml")


class Opening(NamedTuple):
    """A skill that a rule held back before the change, and holds back less after it."""

    before: SkillFile
    after: SkillFile
    agent: str
    was: Decision


class Impact:
    """One host's view before and after a change."""

    def __init__(self, change: Change, host: Host, after: Environment) -> None:
        # Judging a change makes no request. What lies behind a URL is as it was last fetched.
        self.before = View(host, change.environment._replace(is_offline=True))
        self.after = View(host, after._replace(is_offline=True))
        self._change = change
        self._title = host.title

    def require_harmless(self) -> None:
        self._require_sound_config()
        self._require_instructions_sent()
        self._require_skills_loaded()
        self._require_skills_held_back()

    def openings(self) -> list[Opening]:
        if self.before.reader.fatal or self.after.reader.fatal:
            return []
        agents = [name for name in self.before.agents if name in self.after.agents]
        with_new_rules = [name for name in agents if self._has_new_rules(name)]
        if not with_new_rules and not self._edits_more_than_config:
            return []
        found = []
        for before, after in self._skills:
            if after is None or before.id in self._change.opening:
                continue
            for agent in with_new_rules if after.id == before.id else agents:
                was = self.before.gate(agent).decide(before.id, file=before.location)
                now = self.after.gate(agent).decide(after.id, file=after.location)
                if was.is_explicit and STRICTNESS[now.effect] < STRICTNESS[was.effect]:
                    found.append(Opening(before, after, agent, was))
        return found

    def _has_new_rules(self, agent: str) -> bool:
        """Whether the rules differ by more than added denies, which can open nothing."""
        before = [rule.unplaced for rule in self.before.agents[agent].rules]
        after = [rule.unplaced for rule in self.after.agents[agent].rules]
        known = set(before)
        return before != [rule for rule in after if rule in known or rule.effect != "deny"]

    @cached_property
    def _edits_more_than_config(self) -> bool:
        """If not, every skill is still the file that it was, and a second scan can be spared."""
        realpath = self._change.environment.files.realpath
        configs = set(map(realpath, self.before.reader.paths))
        state = realpath(self._change.environment.own_folder("STATE"))
        edited = (path for path, edit in self._change.edits.items() if edit.old)
        others = (path for path in edited if path not in configs and not is_within(path, state))
        return any(path.endswith(_READ_BY_HOSTS) for path in others)

    @cached_property
    def _skills(self) -> list[tuple[SkillFile, SkillFile | None]]:
        """Each skill that the host has now, with what that file is afterwards."""
        files = self.before.local_registry.files
        if not self._edits_more_than_config:
            return [(file, file) for file in files]
        after = {file.location: file for file in self.after.local_registry.files}
        return [(file, after.get(file.location)) for file in files]

    def _require_sound_config(self) -> None:
        def new(before: list[Diagnostic], after: list[Diagnostic]) -> list[Diagnostic]:
            # An edit may move an old fault to another line.
            known = {(fault.code, fault.path, fault.message) for fault in before}
            return [f for f in after if (f.code, f.path, f.message) not in known]

        if faults := new(self.before.reader.fatal, self.after.reader.fatal):
            message = f"{self._title} would not start with this, so nothing was changed"
            raise ConfigError(message, diagnostics=faults)
        if faults := new(self.before.reader.dropped, self.after.reader.dropped):
            message = f"{self._title} would ignore {faults[0].path}, so nothing was changed"
            raise ConfigError(message, diagnostics=faults)

    def _require_instructions_sent(self) -> None:
        before = _instruction_files(self.before)
        after = _instruction_files(self.after)
        for path in sorted(before - after - self._change.leaving):
            if self.after.environment.files.is_file(path):
                cause = min(after - before, default="this change")
                message = f"{cause} would hide {path} from {self._title}, so nothing was changed"
                help = f"move the text of {path} into the file that would hide it, and try again"
                raise SkillyardError(message, code="instructions_hidden", help=help)

    def _require_skills_loaded(self) -> None:
        if not self._edits_more_than_config:
            return
        realpath = self._change.environment.files.realpath
        for before, after in self._skills:
            if after is None and realpath(before.location) not in self._change.leaving:
                message = (
                    f"{self._title} would no longer load `{before.id}`, so nothing was changed"
                )
                reasons = [
                    p for p in self.after.local_registry.problems if p.path == before.location
                ]
                raise SkillyardError(message, code="would_not_load", diagnostics=reasons)

    def _require_skills_held_back(self) -> None:
        if openings := self.openings():
            first = openings[0]
            message = (
                f"in {self._title} this would free `{first.before.id}` from "
                f"{describe(first.was.rule)}, so nothing was changed"
            )
            raise SkillyardError(message, code="side_effect")


class Preview(NamedTuple):
    """A change that was judged harmless. `impacts` are by host id."""

    change: Change
    impacts: dict[str, Impact]


def preview(change: Change, hosts: Iterable[Host]) -> Preview:
    """Raises if the change cannot be made, or would harm a host. A dry run ends here."""
    plan_moves(change)
    after = change.after()
    impacts = {host.id: Impact(change, host, after) for host in dict.fromkeys(hosts)}
    if change.edits:
        for impact in impacts.values():
            impact.require_harmless()
    return Preview(change, impacts)


def _instruction_files(view: View) -> set[str]:
    sources = pick_sources(view.unchecked_setup.instructions, InstructionNotes(view.environment))
    return {view.environment.files.realpath(source.location) for source in sources}
