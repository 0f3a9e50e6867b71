"""Where pi finds skills, and which copy wins."""

import os
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from skillyard.core.skills.policy import BodyLimit, Collision, Header, SkillPolicy
from skillyard.errors import Place
from skillyard.hosts.pi.config import DISTRUST, UNTRUSTED
from skillyard.hosts.pi.filters import Pattern
from skillyard.hosts.pi.origins import Origin, Origins
from skillyard.records.skills import Owner, Root, Scan, SkillFile
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.core.skills.search import Sifter

_SCAN = Scan(dot_folders=False, skipped=("node_modules",), nested=False)


class PiSkills(SkillPolicy):
    merges_links = True
    # Those of its `read` tool, which then offers the rest.
    body_limit = BodyLimit(lines=2000, size=50 * 1024)

    def __init__(self, origins: Origins) -> None:
        self._config = origins.config
        # In the order in which the host claims files.
        self.origins: dict[Root, Origin] = {}
        for origin in origins.of("skills"):
            if root := self._root(origin):
                self.origins.setdefault(root, origin)
        strongest_first = sorted(self.origins, key=lambda root: self.origins[root].rank)
        super().__init__(strongest_first[::-1])
        self._claimed: dict[str, Origin] = {}
        self._note_distrust()

    def read_header(self, data: bytes, path: str) -> Header:
        from skillyard.hosts.pi.frontmatter import read_header  # A warm run parses nothing.

        return read_header(data, path)

    def read_body(self, data: bytes) -> str:
        from skillyard.hosts.pi.frontmatter import split

        _, body = split(data)
        return body

    def sifter(self, root: Root, files: Files, stamps: Stamps) -> "Sifter":
        from skillyard.hosts.pi.sifting import Sifter

        return Sifter(root, files, stamps)

    def admit(self, by_root: list[list[SkillFile]]) -> list[list[SkillFile]]:
        """Each root's files come in the host's order, in which the first wins."""
        found = {files[0].root: files for files in by_root if files}
        self._claimed = claimed = {}
        admitted = {}
        for root, origin in self.origins.items():
            files = [file for file in found.get(root, ()) if file.location not in claimed]
            if origin.package:
                files = [file for file in files if origin.takes(file.location)]
            claimed.update(dict.fromkeys([file.location for file in files], origin))
            admitted[root] = sorted(files, key=lambda file: file.location.replace(os.sep, "\0"))
        return [admitted[root] for root in self.roots]

    def hidden_reason(self, file: SkillFile) -> str | None:
        if self._config.reading_tools:
            return None
        place = self._config.tools_place
        return f"`defaultTools` leaves the model neither `read` nor `bash` ({place})"

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """A copy that is switched off makes way for the next."""
        by_root = (list(group) for _, group in groupby(files, lambda file: file.root))
        weakest_first = [file for group in by_root for file in reversed(group)]
        ordered = sorted(weakest_first, key=self._is_on)
        return Collision(ordered, "shadowed", ordered[-1:])

    def switches_of(self, location: str) -> list[Pattern]:
        """The patterns that match a registered file, the deciding one last."""
        origin = self._claimed.get(location)
        return origin.filter.matching(location) if origin else []

    def _is_on(self, file: SkillFile) -> bool:
        return not self._claimed[file.location].filter.excluded_by(file.location)

    def _root(self, origin: Origin) -> Root | None:
        path = origin.path
        scan = _SCAN._replace(flat_files=not origin.is_shared, flat_files_below=origin.is_shared)
        if origin.named_by and self._is_file(origin):
            if not path.endswith(".md"):
                return None
            path, name = os.path.split(path)
            scan = Scan(only_file=name)
        owner = Owner(origin.package.id, origin.layer.scope) if origin.package else None
        off = None if origin.layer.is_read else UNTRUSTED
        return Root(path, scan, origin.project_folder, origin.named_by, off, owner=owner)

    def _is_file(self, origin: Origin) -> bool:
        is_there = self._config.reader.exists(origin.path)
        return is_there and self._config.environment.files.is_file(origin.path)

    def _note_distrust(self) -> None:
        environment = self._config.environment
        if any(root.off and environment.files.is_folder(root.path) for root in self.roots):
            problem = f"{UNTRUSTED}, and reads none of its skills"
            place = Place(environment.cwd)
            self._config.reader.note("root_off", "warning", problem, place, DISTRUST.help or "")
