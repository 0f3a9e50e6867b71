"""The skills that a host registers: which file wins each id, and which files it drops."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from skillyard.core.permissions import describe
from skillyard.core.skills.policy import Collision, SkillPolicy
from skillyard.core.skills.scanning import Scanned, Scanner
from skillyard.errors import Diagnostic
from skillyard.records.rules import Rule
from skillyard.records.skills import Copies, Root, SkillFile
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

# The code of the warning about each outcome, and how the warning ends.
_CONFLICTS = {
    "race": ("collision_race", "the host reads them in a race, so either may win"),
    "listed": ("collision", "the host lists them all"),
    "shadowed": ("collision", "this copy wins"),
}


class Registry:
    """`winners` has one file for each id. `collisions` has the ids that several files share."""

    def __init__(
        self,
        host_id: str,
        policy: SkillPolicy,
        environment: Environment,
        quotable: Callable[[Diagnostic], Diagnostic],
        downloads: Sequence[Root] = (),
        problems: Iterable[Diagnostic] = (),
    ) -> None:
        self.winners: dict[str, SkillFile] = {}
        self.collisions: dict[str, Collision] = {}
        self._host_id = host_id
        self._policy = policy
        self._environment = environment
        self._quotable = quotable
        self._problems = list(problems)
        self._cache = environment.cache
        self._missing_roots: list[str] = []
        self._links: set[str] = set()
        by_root = policy.admit(self._scan_all([*policy.roots, *downloads]))
        if policy.merges_links:
            by_root = self._without_aliases(by_root)
        self._register(policy.with_final_ids([file for files in by_root for file in files]))

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return [*self.problems, *self.conflicts(self.collisions)]

    @property
    def problems(self) -> list[Diagnostic]:
        """What the host drops, passes over or misreads."""
        true = (found for found in self._problems if not self._is_left_to_a_manifest(found))
        return list(map(self._quotable, dict.fromkeys(true)))

    @property
    def files(self) -> list[SkillFile]:
        """Every copy, the winners last."""
        rivals = (rival for id in self.collisions for rival in self.rivals(id))
        return [*rivals, *self.winners.values()]

    def rivals(self, id: str) -> Sequence[SkillFile]:
        """The files that lose this id to its winner, weakest first."""
        return self.collisions[id].files[:-1] if id in self.collisions else ()

    def conflicts(self, ids: Iterable[str]) -> list[Diagnostic]:
        shared = (id for id in ids if id in self.collisions)
        return [self._conflict(id) for id in shared if self.copies(id) != "identical"]

    def copies(self, id: str) -> Copies:
        """How the files that share an id relate."""
        if all(map(self.is_identical, self.rivals(id))):
            return "identical"
        return self.collisions[id].outcome

    def is_identical(self, rival: SkillFile) -> bool:
        """Whether a rival and its supporting files equal the winner's."""
        return self._digests[rival.location] == self._digests[self.winners[rival.id].location]

    def is_current(self) -> bool:
        """Whether the folders are still as they were read."""
        if any(map(self._environment.files.is_folder, self._missing_roots)):
            return False
        return all(stamps.still_hold() for stamps in self._cache.used)

    def stamps(self, locations: Iterable[str]) -> dict[str, int]:
        """The stamp that each file had when its header was read."""
        seen = {path: stamp for used in self._cache.used for path, stamp in used.present.items()}
        return {location: seen.get(location, 0) for location in locations}

    def is_outside(self, file: SkillFile) -> bool:
        """Whether a project names or links to this file outside itself."""
        # Resolving a path is slow, and most files can lead nowhere but into their root.
        if file.root.path not in self._outside_roots and not self._is_linked(file):
            return False
        return self._environment.leaves(file.root.project_folder, file.location)

    @cached_property
    def outside(self) -> dict[str, SkillFile]:
        """The winners that the project names or links to outside itself."""
        return {id: file for id, file in self.winners.items() if self.is_outside(file)}

    @cached_property
    def homes(self) -> dict[str, str]:
        """The id that each real folder or flat file belongs to, over every copy."""
        realpath = self._environment.files.realpath
        real_roots = {root.path: realpath(root.path) for root in self._roots}
        homes = {}
        for file in self.files:
            if self._is_linked(file):
                homes[realpath(file.home)] = file.id
                homes[realpath(file.location)] = file.id
            else:
                homes[real_roots[file.root.path] + file.home.removeprefix(file.root.path)] = file.id
        return homes

    @cached_property
    def _roots(self) -> set[Root]:
        return {file.root for file in self.files}

    @cached_property
    def _outside_roots(self) -> set[str]:
        leaves = self._environment.leaves
        return {root.path for root in self._roots if leaves(root.project_folder, root.path)}

    def _is_left_to_a_manifest(self, found: Diagnostic) -> bool:
        """Whether a search passed over a file in a folder whose manifest says what is read."""
        if found.code not in ("folder_skipped", "file_name"):
            return False
        return not self._manifest_folders.isdisjoint(ancestors(found.path or ""))

    @cached_property
    def _manifest_folders(self) -> set[str]:
        """The roots with named paths that stand in a root which is searched."""
        roots = self._policy.roots
        searched = {root.path for root in roots if not root.scan.named}
        return {r.path for r in roots if r.scan.named and os.path.dirname(r.path) in searched}

    def _is_linked(self, file: SkillFile) -> bool:
        if not self._links:
            return False
        return not self._links.isdisjoint(ancestors(file.location, file.root.path))

    @cached_property
    def _digests(self) -> dict[str, str]:
        from skillyard.core.skills.copies import digests

        locations = [f.location for shared in self.collisions.values() for f in shared.files]
        topic = f"copies {self._host_id} {self._environment.cwd}"
        return digests(locations, self._environment, topic)

    def _scan_all(self, roots: Iterable[Root]) -> list[list[SkillFile]]:
        files = self._environment.files
        scanner = Scanner(self._host_id, self._policy, files, self._cache)
        is_folder = cache(files.is_folder)  # A plugin has a root for each kind, in one folder.
        present = []
        for root in roots:
            if root.off:
                continue
            if is_folder(root.path):
                present.append(root)
            else:
                self._missing_roots.append(root.path)
        scans = scanner.scan_all(present, self._environment.cwd)
        return list(map(self._files_in, present, scans))

    def _files_in(self, root: Root, scanned: Scanned) -> list[SkillFile]:
        self._problems += map(Diagnostic._make, scanned.problems)
        self._links.update(scanned.links)
        headers = scanned.headers | scanned.amended
        prefix = root.owner.prefix if root.owner else ""
        return [
            SkillFile(prefix + id, prefix + name, description, hidden, path, root)
            for path, (id, name, description, hidden) in headers.items()
        ]

    def _without_aliases(self, by_root: list[list[SkillFile]]) -> list[list[SkillFile]]:
        """Of several paths to one file, the first in the strongest root stays."""
        realpath = self._environment.files.realpath
        roots = {files[0].root.path for files in by_root if files}
        # Plugins stand side by side, so their parents are few, and resolving a path is slow.
        parents = set(map(os.path.dirname, roots))
        has_links = self._links or any(map(self._environment.files.is_link, roots))
        is_plain = not has_links and all(realpath(path) == path for path in parents)
        first: dict[tuple[str, str | None], SkillFile] = {}
        for files in reversed(by_root):
            for file in files:
                real = file.location if is_plain else realpath(file.location)
                first.setdefault((real, self._policy.alias_group(file)), file)
        if len(first) == sum(map(len, by_root)):
            return by_root
        kept = set(first.values())
        return [[file for file in files if file in kept] for files in by_root]

    def _register(self, files: Iterable[SkillFile]) -> None:
        policy = self._policy
        shared: dict[str, list[SkillFile]] = {}
        for file in files:
            if reason := policy.hidden_reason(file):
                file = file._replace(hidden=reason)
            if file.id in self.winners:
                shared.setdefault(file.id, [self.winners[file.id]]).append(file)
            self.winners[file.id] = file
        for id, copies in shared.items():
            self.collisions[id] = policy.collision(copies)
            self.winners[id] = self.collisions[id].files[-1]
        for id in list(self.winners):
            if rule := policy.removed_by(id):
                self._remove(id, rule)

    def _remove(self, id: str, rule: Rule) -> None:
        self.collisions.pop(id, None)
        location = self.winners.pop(id).location
        problem = f"`{id}` is removed by {describe(rule)}"
        help = "change or delete that policy"
        self._problems.append(Diagnostic("policy_removed", "warning", problem, location, help=help))

    def _conflict(self, id: str) -> Diagnostic:
        others = [rival.location for rival in self.rivals(id) if not self.is_identical(rival)]
        code, outcome = _CONFLICTS[self.collisions[id].outcome]
        problem = f"`{id}` differs from its copy at {', '.join(others)}; {outcome}"
        help = "keep one copy, or rename one"
        return Diagnostic(code, "warning", problem, self.winners[id].location, help=help)
