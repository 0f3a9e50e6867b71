"""The skills that a host registers: which file wins each id, and which files it drops."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from skillyard.core.host import Host, Root, Setup
from skillyard.core.permissions import Ruleset, describe
from skillyard.core.skills.scanning import scan_root
from skillyard.errors import Diagnostic
from skillyard.records.skills import SKILL_FILE, Copies
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors


class SkillFile(NamedTuple):
    id: str
    name: str
    description: str | None
    hidden: str | None
    location: str
    root: Root


class Registry:
    """`winners` has one file an id. `rivals` has the other files of that id, weakest first."""

    def __init__(
        self,
        host: Host,
        setup: Setup,
        environment: Environment,
        problems: Iterable[Diagnostic] = (),
    ) -> None:
        self.winners: dict[str, SkillFile] = {}
        self.rivals: dict[str, list[SkillFile]] = {}
        self._host, self._environment = host, environment
        self._problems = list(problems)
        self._cache = environment.cache
        self._missing_roots: list[str] = []
        self._links: set[str] = set()
        self._locations: set[str] = set()
        self._removals = Ruleset(setup.removals, "skill.use") if setup.removals else None
        scanned = []
        for root in setup.roots:
            if not root.off and os.path.isdir(root.path):
                scanned.append(self._scan(root))
            elif not root.off:
                self._missing_roots.append(root.path)
        for files in self._merged(scanned) if host.merges_links else scanned:
            self._add(files, setup)
        if host.collisions == "listed" and self.rivals:
            self._prefer_enabled(setup)
        for id in [id for id in self.winners if self.is_removed(id)] if self._removals else []:
            self._remove(id)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return [*dict.fromkeys(self._problems), *self.conflicts(self.rivals)]

    @property
    def files(self) -> list[SkillFile]:
        """Every copy, the winners last."""
        return [
            *(rival for rivals in self.rivals.values() for rival in rivals),
            *self.winners.values(),
        ]

    def conflicts(self, ids: Iterable[str]) -> list[Diagnostic]:
        shared = (id for id in ids if id in self.rivals)
        return [self._conflict(id) for id in shared if self.copies(id) != "identical"]

    def is_current(self) -> bool:
        """Whether the folders are still as they were read."""
        is_unchanged = all(stamps.still_hold() for stamps in self._cache.used)
        return is_unchanged and not any(map(os.path.isdir, self._missing_roots))

    def stamps(self, locations: Iterable[str]) -> dict[str, int]:
        """The stamp that each file had when its header was read."""
        seen = {path: stamp for used in self._cache.used for path, stamp in used.present.items()}
        return {location: seen.get(location, 0) for location in locations}

    def is_removed(self, id: str) -> bool:
        return self._removals is not None and self._removals.decide(id).effect == "deny"

    def copies(self, id: str) -> Copies:
        """How the files that share an id relate."""
        if all(self.is_identical(rival) for rival in self.rivals[id]):
            return "identical"
        if (outcome := self._host.collisions) == "race_in_root":
            return "race" if self.rivals[id][-1].root == self.winners[id].root else "shadowed"
        return outcome

    def is_identical(self, rival: SkillFile) -> bool:
        """Whether a rival and its supporting files equal the winner's."""
        return self._digests[rival.location] == self._digests[self.winners[rival.id].location]

    @cached_property
    def outside(self) -> dict[str, SkillFile]:
        """The winners that the project names or links to outside itself."""
        leaves = self._environment.leaves
        roots = {file.root for file in self.winners.values()}
        escaped = {root for root in roots if leaves(root.project_folder, root.path)}
        return {
            id: file
            for id, file in self.winners.items()
            if (file.root in escaped or self._is_linked(file))
            and leaves(file.root.project_folder, file.location)
        }

    @cached_property
    def homes(self) -> dict[str, str]:
        """The id that owns each real folder or flat file, over every copy."""
        files = self.files
        roots = {root.path: os.path.realpath(root.path) for root in {file.root for file in files}}
        homes = {}
        for file in files:
            home = file.location.removesuffix(os.sep + SKILL_FILE)
            if self._is_linked(file):
                homes[os.path.realpath(home)] = homes[os.path.realpath(file.location)] = file.id
            else:
                homes[roots[file.root.path] + home[len(file.root.path) :]] = file.id
        return homes

    def _is_linked(self, file: SkillFile) -> bool:
        links = self._links
        return bool(links) and not links.isdisjoint(ancestors(file.location, file.root.path))

    @cached_property
    def _digests(self) -> dict[str, str]:
        from skillyard.core.skills.copies import digests

        files = (file for id, rivals in self.rivals.items() for file in (*rivals, self.winners[id]))
        topic = f"copies {self._host.id} {self._environment.cwd}"
        return digests([file.location for file in files], self._environment.cache, topic)

    def _scan(self, root: Root) -> list[SkillFile]:
        headers, problems, links, amended = scan_root(root, self._host, self._cache)
        self._problems += map(Diagnostic._make, problems)
        self._links.update(links)
        known, headers = self._locations, headers | amended if amended else headers
        files = [
            SkillFile(*header, path, root) for path, header in headers.items() if path not in known
        ]
        known.update(headers)
        return files

    def _merged(self, scanned: list[list[SkillFile]]) -> list[list[SkillFile]]:
        """Of several paths to one file, the first in the strongest root stays."""
        roots = (files[0].root.path for files in scanned if files)
        if not self._links and all(os.path.realpath(path) == path for path in roots):
            return scanned
        first: dict[str, SkillFile] = {}
        for file in (file for files in reversed(scanned) for file in files):
            first.setdefault(os.path.realpath(file.location), file)
        kept = set(first.values())
        return [[file for file in files if file in kept] for files in scanned]

    def _add(self, files: list[SkillFile], setup: Setup) -> None:
        for file in files:
            if setup.hides and (reason := setup.hides(file.id, file.location, file.root)):
                file = file._replace(hidden=reason)
            if file.id in self.winners:
                self.rivals.setdefault(file.id, []).append(self.winners[file.id])
            self.winners[file.id] = file

    def _prefer_enabled(self, setup: Setup) -> None:
        """Where every copy is listed, the one that answers to the id is one that is not off."""
        rules = Ruleset(setup.agents[setup.default_agent].rules, "skill")

        def is_on(file: SkillFile) -> bool:
            subjects = setup.aliases(file.id, file.location) if setup.aliases else [file.id]
            return not file.hidden and rules.decide(*subjects).effect != "deny"

        for id, rivals in self.rivals.items():
            *self.rivals[id], self.winners[id] = sorted([*rivals, self.winners[id]], key=is_on)

    def _remove(self, id: str) -> None:
        assert self._removals
        self.rivals.pop(id, None)
        problem = f"`{id}` is removed by {describe(self._removals.decide(id).rule)}"
        location, help = self.winners.pop(id).location, "change or delete that policy"
        self._problems.append(Diagnostic("policy_removed", "warning", problem, location, help=help))

    def _conflict(self, id: str) -> Diagnostic:
        winner = self.winners[id].location
        others = ", ".join(r.location for r in self.rivals[id] if not self.is_identical(r))
        if self.copies(id) == "race":
            code, outcome = "collision_race", "the host reads them in a race, so either may win"
        elif self.copies(id) == "listed":
            code, outcome = "collision", "the host lists them all"
        else:
            code, outcome = "collision", "this copy wins"
        problem = f"`{id}` differs from its copy at {others}; {outcome}"
        return Diagnostic(code, "warning", problem, winner, help="keep one copy, or rename one")
