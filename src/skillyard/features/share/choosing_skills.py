"""Which of a source's skills `add` takes, in which build, and which others those need."""

import os
import posixpath
from collections.abc import Collection, Sequence

from skillyard.core.lock_keys import key_of
from skillyard.errors import Diagnostic
from skillyard.features.share.building import Wanted
from skillyard.features.share.discovery import Found, parents, require_offered
from skillyard.features.share.taking import Taking
from skillyard.features.share.trees import is_inside
from skillyard.formats.bundle import hashes, require_names

_PICK = "add it with --skill NAME"


class SkillChooser:
    def __init__(self, taking: Taking) -> None:
        self._taking = taking
        self._source = taking.source
        self._tree = taking.tree
        self._offer = taking.offer

    def take_named(self, names: Collection[str]) -> None:
        if names:
            require_offered(names, self._source.skills)
            self.take([self._source.skills[name] for name in sorted(names)])

    def take_usual(self, published: Collection[str] | None) -> None:
        """`published` are the folders of those that its manifests list, if they list any."""
        offered = [s for s in self._source.skills.values() if not (s.is_inner or s.is_internal)]
        faults = {skill.name: self._tree.fault_at(skill.top) for skill in offered}
        if faults and all(faults.values()):
            raise next(filter(None, faults.values()))
        open_names = {b.name for b in self._source.builds if not self._source.is_hidden(b.top)}
        listed = {b.name for b in self._source.builds if published and b.top in published}
        reasons = {}
        for name, top, *_ in offered:
            if fault := faults[name]:
                self._taking.leave(name, top, fault.message, "ask its author to mend that")
                problem = f"`{name}` is not installed: {fault.message}"
                self._taking.work.change.notes.append(Diagnostic(fault.code, "warning", problem))
            elif (
                self._source.purpose
                and open_names
                and name not in open_names
                and name not in listed
            ):
                reasons[name] = (
                    f"the source is {self._source.purpose}, and this may be for its own use"
                )
            elif listed and name not in listed:
                reasons[name] = "the source's own list of its skills leaves it out"
        self.take(
            [skill for skill in offered if not faults[skill.name] and skill.name not in reasons]
        )
        for name, reason in reasons.items():
            if name not in self._offer.versions:
                self._taking.leave(name, self._source.skills[name].top, reason, _PICK)
        self._name_submodules()

    def take(self, skills: Sequence[Found], plugin: str | None = None) -> None:
        require_names([skill.name for skill in skills])
        if skills and (new_name := self._taking.new_name(len(skills))):
            self._taking.names[skills[0].name] = new_name
        is_asked = plugin is None
        while skills:
            self._taking.take([self._wanted(skill, plugin) for skill in skills], is_asked=is_asked)
            needed = [other for skill in skills for other in self._needed_by(skill)]
            if plugin is None:
                self._take_own_builds(skills)
            skills = [s for s in dict.fromkeys(needed) if self._key(s) not in self._offer.versions]
            is_asked = False

    def _wanted(self, skill: Found, plugin: str | None) -> Wanted:
        key = self._key(skill)
        return Wanted(key, skill.top, skill.name if key != skill.name else None, plugin)

    def _key(self, skill: Found) -> str:
        return self._taking.names.get(skill.name, skill.name)

    def _needed_by(self, skill: Found) -> list[Found]:
        """Those that can be brought. A name that is taken here stays with what has it."""
        needs = self._taking.builder.needs.get(self._key(skill))
        if needs is None or not self._taking.wishes.with_needs:
            return []
        installed = self._taking.work.installed
        others = [self._source.skills[name] for name in sorted(needs.skills)]
        others = [other for other in others if not self._tree.fault_at(other.top)]
        require_names([other.name for other in others])
        others = [
            other
            for other in others
            if self._key(other) not in installed.entries
            and not os.path.lexists(installed.path(self._key(other)))
        ]
        self._offer.needs[self._key(skill)] = list(map(self._key, others))
        return others

    def _take_own_builds(self, skills: Sequence[Found]) -> None:
        """A host with a skills folder of its own gets the build that is made for that folder."""
        installed = self._taking.work.installed
        chosen = {skill.name: skill for skill in skills}
        for host, shelves in installed.shelves.items():
            if "skills" not in shelves.files or not self._taking.readers(host):
                continue
            folder = posixpath.join(self._source.folder, shelves.home, "skills")
            for build in self._source.builds:
                skill = chosen.get(build.name)
                if skill and skill != build and posixpath.dirname(build.top) == folder:
                    self._take_own_build(host, build)

    def _take_own_build(self, host: str | None, build: Found) -> None:
        installed = self._taking.work.installed
        shared = self._key(build)
        key = key_of(host, "skills", shared)
        is_taken = key not in installed.entries and os.path.lexists(installed.path(key))
        if is_taken or self._tree.fault_at(build.top) or shared not in self._offer.versions:
            return
        wanted = self._wanted(build, None)._replace(key=key)
        for item in self._taking.take([wanted], is_asked=False):
            if (
                key in installed.entries
                or hashes(item.files) != self._offer.versions[shared].entry.files
            ):
                self._offer.needs.setdefault(shared, []).append(key)

    def _name_submodules(self) -> None:
        """One inside a skill is named with that skill."""
        tops = {build.top for build in self._source.builds}
        for path, error in self._tree.unfetched.items():
            if tops.isdisjoint(parents(path)) and is_inside(path, self._source.folder):
                reason = f"it is a git submodule, and could not be fetched: {error.message}"
                self._taking.leave(path, path, reason, error.help)
