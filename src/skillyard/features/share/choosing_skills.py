"""Which of a source's skills `add` takes, in which build, and which others those need."""

import os
import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property

from skillyard.core.lock_keys import key_of
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.building import Wanted
from skillyard.features.share.discovery import Found, parents, require_offered
from skillyard.features.share.taking import Taking
from skillyard.features.share.trees import is_inside
from skillyard.formats.bundle import hashes, require_names
from skillyard.hosts.folders import INSTRUCTION_FILES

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
            self._name_namesakes(names)

    def take_usual(self, published: Collection[str] | None) -> None:
        """`published` are the folders of those that its manifests list, if they list any."""
        offered = [s for s in self._source.skills.values() if not (s.is_inner or s.is_internal)]
        sound = self._sound(offered)
        reasons = {skill: self._why_unpublished(skill, published or ()) for skill in sound}
        self.take([skill for skill in sound if not reasons[skill]])
        for skill, reason in reasons.items():
            if reason and self._key(skill) not in self._offer.versions:
                self._taking.leave(skill.name, skill.top, reason, _PICK)
        self._name_namesakes({skill.name for skill in sound if not reasons[skill]})
        self._name_submodules()

    def take(self, skills: Sequence[Found], plugin: str | None = None) -> None:
        if skills and (new_name := self._taking.new_name(len(skills))):
            self._taking.names[skills[0].top] = new_name
        require_names(list(map(self._key, skills)))
        is_asked = plugin is None
        while skills:
            self._taking.take([self._wanted(skill, plugin) for skill in skills], is_asked=is_asked)
            needed = [other for skill in skills for other in self._needed_by(skill)]
            self._name_guides(skills)
            if plugin is None:
                self._take_own_builds(skills)
            skills = list(
                {
                    self._key(s): s for s in needed if self._key(s) not in self._offer.versions
                }.values()
            )
            is_asked = False

    def _sound(self, skills: Sequence[Found]) -> list[Found]:
        """Those that can be copied. Each other one is named. Raises if that is all of them."""
        sound = []
        faults = []
        spellings: dict[str, str] = {}
        for skill in skills:
            key = self._key(skill)
            fault = self._fault(skill, spellings.setdefault(key.casefold(), key))
            if fault is None:
                sound.append(skill)
                continue
            faults.append(fault)
            help = (
                f"{_PICK} --as NAME"
                if not self._tree.fault_at(skill.top)
                else "ask its author to mend that"
            )
            self._taking.leave(skill.name, skill.top, fault.message, help)
            problem = f"`{skill.name}` is not installed: {fault.message}"
            self._taking.work.change.notes.append(
                Diagnostic(fault.code, "warning", problem, help=help)
            )
        if faults and not sound:
            raise faults[0]
        return sound

    def _fault(self, skill: Found, *beside: str) -> SkillyardError | None:
        try:
            require_names([*beside, self._key(skill)])
        except SkillyardError as error:
            return error
        return self._tree.fault_at(skill.top)

    def _why_unpublished(self, skill: Found, published: Collection[str]) -> str | None:
        source = self._source
        tops = self._tops[skill.name]
        if any(top in published for top in tops):
            return None
        if source.purpose and self._has_open_skills and all(map(source.is_hidden, tops)):
            return f"the source is {source.purpose}, and this may be for its own use"
        return "the source's own list of its skills leaves it out" if published else None

    @cached_property
    def _tops(self) -> dict[str, list[str]]:
        tops: dict[str, list[str]] = {}
        for build in self._source.builds:
            tops.setdefault(build.name, []).append(build.top)
        return tops

    @cached_property
    def _has_open_skills(self) -> bool:
        return not all(self._source.is_hidden(build.top) for build in self._source.builds)

    def _name_namesakes(self, names: Collection[str]) -> None:
        for build in self._source.builds:
            is_another = build.name in names and not self._source.skills[build.name].is_build_of(
                build
            )
            if is_another and not build.is_inner:
                help = "add its folder, as in OWNER/REPO/FOLDER, with --as NAME"
                self._taking.leave(
                    build.top, build.top, "another skill of the source has its name", help
                )

    def _name_guides(self, skills: Sequence[Found]) -> None:
        for skill in skills:
            version = self._offer.versions.get(self._key(skill))
            layout = self._tree.layout(skill.top)
            for name in INSTRUCTION_FILES:
                if version and name in layout and name not in version.files:
                    self._taking.leave(name, layout[name], "it is for the source's contributors")

    def _wanted(self, skill: Found, plugin: str | None) -> Wanted:
        key = self._key(skill)
        return Wanted(key, skill.top, skill.name if key != skill.name else None, plugin)

    def _key(self, skill: Found) -> str:
        return self._source.name_here(skill, self._taking.names)

    def _needed_by(self, skill: Found) -> list[Found]:
        """Those that can be brought. A name that is taken here stays with what has it."""
        needs = self._taking.builder.needs.get(self._key(skill))
        if needs is None or not self._taking.wishes.with_needs:
            return []
        installed = self._taking.work.installed
        others = list(map(self._source.best_build, needs.skills.values()))
        others = [other for other in others if not self._fault(other)]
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
        path = installed.path(key)
        is_free = (
            installed.is_ours(key) or installed.copied_hashes(key) or not os.path.lexists(path)
        )
        # Where one skills folder is a link to the other, there is room for only one build.
        is_taken = not is_free or os.path.realpath(path) == os.path.realpath(installed.path(shared))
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
