"""Which files Copilot CLI takes for skills and commands, and which copy wins."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from skillyard.core.skills.policy import Collision, Header, SkillPolicy
from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.copilot import frontmatter
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.roots import find_roots
from skillyard.records.rules import Rule
from skillyard.records.skills import Owner, Root, SkillFile
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

# The length of each one's entry in the catalog.
BUILT_IN_CHARS = {"customize-cloud-agent": 444, "github-pr-media": 325}


class CopilotSkills(SkillPolicy):
    """`origins` has the roots strongest first. `roots_by_file` has the root of each file."""

    merges_links = True

    def __init__(self, config: Config) -> None:
        self.origins = find_roots(config)
        super().__init__(list(reversed(self.origins)))
        self._config = config
        self._files = config.environment.files
        self._ranks = {root: rank for rank, root in enumerate(self.origins)}
        self.roots_by_file: dict[str, Root] = {}
        self._shared: dict[str, Owner] = {}

    def read_header(self, data: bytes, path: str) -> Header:
        return frontmatter.read_skill(data, path)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def read_named(self, root: Root, files: Files, stamps: Stamps) -> dict[str, Header]:
        """Commands. One that the host drops has a fault and no id."""
        headers = {}
        for path in markdown_at(root.scan.named[0].path, files, stamps):
            try:
                headers[path] = frontmatter.read_command(files.read(path, stamps=stamps), path)
            except FileError as error:
                headers[path] = Header("", "", None, fault=error)
        return headers

    def refuses_to_model(self, file: SkillFile) -> bool:
        return file.hidden is not None

    def with_final_ids(self, files: list[SkillFile]) -> list[SkillFile]:
        """A built-in skill beats a command, and plugins that share an id each get a prefix."""
        self.roots_by_file.update((file.location, file.root) for file in files)
        files = [
            file
            for file in files
            if file.root.kind == "skill" or (file.id and file.id not in BUILT_IN_CHARS)
        ]
        if not self._config.plugins:
            return files
        self._shared = self._shared_by_plugins(files)
        return [self._prefixed(file) if file.id in self._shared else file for file in files]

    def removed_by(self, id: str) -> Rule | None:
        """Plugins that share an id take it from a built-in skill, though none of them keeps it."""
        return Rule("skill", id, "deny") if id in self._shared else None

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """Within a root, the first path wins."""

        def rank(file: SkillFile) -> tuple[int, str]:
            return self._ranks[file.root], file.location

        weakest_first = sorted(files, key=rank, reverse=True)
        return Collision(weakest_first, "shadowed", weakest_first[-1:])

    def nested_commands(self) -> Iterator[Diagnostic]:
        """Claude Code reads the subfolders of `.claude/commands`, and this host does not."""
        from skillyard.system.walk import files_below

        for root in self.roots:
            if root.kind == "command" and not root.owner and self._files.is_folder(root.path):
                for path in files_below(root.path, self._files):
                    if path.endswith(".md") and os.path.dirname(path) != root.path:
                        problem = "the host reads no command in a subfolder"
                        help = f"move it up into {root.path}"
                        yield Diagnostic("folder_skipped", "warning", problem, path, help=help)

    def _shared_by_plugins(self, files: Sequence[SkillFile]) -> dict[str, Owner]:
        """The ids that several plugins have, and no stronger folder, each with one of them."""
        owners = defaultdict(list)
        taken = set()
        for file in (file for file in files if file.root.kind == "skill"):
            if file.root.owner:
                owners[file.id].append(file.root.owner)
            elif self.origins[file.root] != "custom":
                taken.add(file.id)
        shared = (id for id in owners.keys() - taken if len(set(owners[id])) > 1)
        return {id: owners[id][-1] for id in shared}

    def _prefixed(self, file: SkillFile) -> SkillFile:
        """A weaker copy loses to the plugins as before, so it follows one of them."""
        owner = (file.root.kind == "skill" and file.root.owner) or self._shared[file.id]
        id = prefix_of(owner) + file.id
        return file._replace(id=id, name=id)


def prefix_of(plugin: Owner) -> str:
    return f"{plugin.id.partition('@')[0]}:"


def markdown_at(path: str, files: Files, stamps: Stamps) -> list[str]:
    """The file itself, or the Markdown files in the folder, without those of its subfolders."""
    stamps.note(path)
    if not files.is_folder(path):
        return [path] if files.is_file(path) else []
    names: list[str] = []
    with suppress(OSError):
        names = files.names(path)
    wanted = (name for name in names if name.lower().endswith(".md") and not name.startswith("."))
    return list(filter(files.is_file, (os.path.join(path, name) for name in wanted)))
