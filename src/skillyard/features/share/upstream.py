"""A source as it is now, held against what is installed from it."""

import shlex
from collections.abc import Iterator, Mapping
from functools import cached_property

from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.building import Wanted
from skillyard.features.share.discovery import Found, Source
from skillyard.features.share.fetching import Opened, Version
from skillyard.features.share.imports import CODE_SORTS
from skillyard.features.share.installation import Installation
from skillyard.features.share.obstacles import Obstacle
from skillyard.features.share.offer import Offer, Wishes
from skillyard.features.share.parts import Parts
from skillyard.features.share.records import Left
from skillyard.features.share.taking import Taking
from skillyard.formats.bundle import hashes
from skillyard.records.skills import SKILL_FILE


class Upstream:
    def __init__(self, work: Installation, opened: Opened) -> None:
        self._work = work
        self._opened = opened
        # Why the source's version of each of these items cannot be installed.
        self.obstacles: dict[str, Obstacle] = {}

    def versions(self, entries: Mapping[str, Entry]) -> dict[str, Version]:
        """Each that the source still has, wherever it now lies, and what those now need."""
        if self._opened.tree is None:
            return self._work.fetcher.listed_again(self._opened, entries)
        if not entries:
            return {}
        taking = self._taking
        wanted: list[Wanted] = []
        for key, entry in entries.items():
            try:
                wanted += filter(None, [self._wanted(key, entry)])
            except SkillyardError as error:
                self.obstacles[key] = Obstacle(str(error), error.help)
        taking.tree.sound_bundles([each.path for each in wanted])  # Reads them all in one go.
        # What the user once picked must not be held back for as long as it stays the same.
        same = [each for each in wanted if self._is_same_part(each, entries[each.key])]
        taking.take(same)
        others = [each for each in wanted if each.key not in taking.offer.versions]
        self.obstacles |= taking.take_sound(others)
        for each in others:
            if each.key in taking.offer.versions:
                taking.bring_needs(each.key)
        versions = taking.offer.versions
        return {key: versions[key] for key in versions if key in entries or self._is_free(key)}

    def _is_same_part(self, wanted: Wanted, entry: Entry) -> bool:
        key = Key.of(wanted.key)
        if key.is_folder or key.sort in CODE_SORTS:
            return False
        try:
            (item,) = self._taking.builder.build([wanted])
        except SkillyardError:
            return False
        return hashes(item.files) == entry.as_published.files

    def _is_free(self, key: str) -> bool:
        slot = self._work.installed.slot(key)
        return key not in self._work.installed.entries and not slot.read([slot.main])

    def new_items(self, entries: Mapping[str, Entry]) -> Iterator[Left]:
        """For a repository, those since the pin. Any other source does not tell which are new."""
        opened = self._opened
        pins = {entry.resolved for entry in entries.values()}
        if pins == {opened.commit}:
            return
        offered = {listed.name: listed.name for listed in opened.listed}
        if opened.tree and self._skills is not None:
            offered = self._offered_by(self._taking.source)
        installed = self._work.installed.entries.items()
        names = {
            Key.of(key)._replace(name=e.name or Key.of(key).name).without_host
            for key, e in installed
        }
        lacking = offered.keys() - names
        reason = "the source also offers it"
        if lacking and opened.commit and (earlier := self._names_at(pins - {opened.commit})):
            lacking -= earlier
            reason = "it is new in its source"
        source = shlex.quote(next(iter(entries.values())).source)
        for name in sorted(lacking):
            option = "--pick" if "/" in name else "--skill"
            yield Left(
                name, offered[name], reason, f"`skillyard add {source} {option} NAME` installs one"
            )

    def _offered_by(self, source: Source) -> dict[str, str]:
        """The path of each skill and, in a set-up, of each part for a host in use."""
        skills = source.skills.values()
        offered = {
            skill.name: skill.top for skill in skills if not (skill.is_internal or skill.is_inner)
        }
        parts = [] if source.purpose else Parts(source, self._work.installed.shelves).all
        for key, path in parts:
            if key.sort not in ("instructions", "packages") and self._taking.readers(key.host):
                offered[key.without_host] = path
        return offered

    @cached_property
    def _taking(self) -> Taking:
        return Taking(self._work, Offer(), self._opened, Wishes())

    @cached_property
    def _skills(self) -> dict[str, Found] | None:
        try:
            return self._taking.source.skills
        except SkillyardError as error:
            # What is installed may be a small part of a source that is past the limits as a whole.
            problem = f"the source was not searched for new or moved skills: {error.message}"
            self._work.change.notes.append(Diagnostic("not_evaluated", "warning", problem))
            return None

    def _names_at(self, commits: set[str]) -> set[str]:
        """What the source offered at any of these. Empty if none can be fetched."""
        names: set[str] = set()
        for commit in sorted(commits):
            try:
                tree = self._work.fetcher.open(self._opened.origin._replace(ref=commit)).tree
                assert tree
                names.update(self._offered_by(Source(tree, "", self._taking.source.name)))
            except SkillyardError:
                continue  # Its history was rewritten.
        return names

    def _wanted(self, key: str, entry: Entry) -> Wanted | None:
        parts = Key.of(key)
        wanted = Wanted.of(key, entry)
        if parts.is_plugin:
            form = self._work.installed.shelves[parts.host].plugins
            listed = form.published(self._taking.tree, "") if form else []
            own = next((p for p in listed if p.name == parts.name and not p.url), None)
            return wanted._replace(path=own.folder, declared=own.declared) if own else wanted
        if parts.sort != "skills" or self._taking.tree.layout(entry.path).get(SKILL_FILE):
            return wanted
        # A source that moves a skill often leaves a note in its folder.
        moved = (self._skills or {}).get(entry.name or parts.name)
        return wanted._replace(path=moved.top) if moved else None
