"""Where Claude Code finds skills, and which of them it keeps out of the catalog."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from skillyard.core.skills.policy import Companions, Header, SkillPolicy
from skillyard.errors import FileError
from skillyard.hosts.claude_code import frontmatter
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER, Layout
from skillyard.hosts.shared.lenient_json import plugin_name
from skillyard.records.skills import Root, Scan, SkillFile

if TYPE_CHECKING:
    from skillyard.records.items import Run

# A custom command is a skill too.
_SCANS: dict[Literal["command", "skill"], Scan] = {
    "command": Scan(every_file=True),
    "skill": Scan(depth=1, least_depth=1, companions=(MANIFEST_FOLDER,)),
}
_PLUGIN_PARTS = ("commands/*.md", "skills/*/SKILL.md")


class ClaudeSkills(SkillPolicy):
    merges_links = True
    nested_root = ".claude/skills"

    def __init__(self, config: Config) -> None:
        super().__init__(list(_roots(config.layout)))
        self._layout = config.layout
        self._overrides = config.settings.section("skillOverrides")

    def read_header(self, data: bytes, path: str) -> Header:
        return frontmatter.read_header(data, path)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def read_companions(self, found: Companions) -> dict[str, Header]:
        """The skills and commands of each plugin that stands in the root."""
        headers: dict[str, Header] = {}
        for folder in found.folders:
            is_in_root = os.path.dirname(folder) == found.root.path
            if is_in_root and (name := plugin_name(folder, [MANIFEST_FOLDER], found)):
                headers.update(_plugin_headers(name, folder, found))
        return headers

    def hidden_reason(self, file: SkillFile) -> str | None:
        if self.plugin_of(file):
            if file.root.project_folder and not self._layout.is_trusted:
                return "it is a plugin's, and Claude Code does not trust the project yet"
        elif self._overrides.get(file.id) == "user-invocable-only":
            return f"it is `user-invocable-only` at {self._overrides.place(file.id)}"
        return None

    def plugin_of(self, file: SkillFile) -> str | None:
        return plugin_of(file.id, file.location)

    def runs(self, file: SkillFile) -> Sequence["Run"]:
        from skillyard.hosts.claude_code.items import skill_runs

        return skill_runs(file.location, self._layout.environment)


def plugin_of(id: str, location: str) -> str | None:
    """A colon in an id may also come from a command's subfolder, or from the folder's own name."""
    if ":" not in id:
        return None
    if os.path.join(".claude", "commands", "") in location or id in location.split(os.sep):
        return None
    return id.partition(":")[0]


def _roots(layout: Layout) -> Iterator[Root]:
    """Any skill beats any command, the user's beat the project's, and then the nearest wins."""
    files = layout.environment.files
    for kind, scan in _SCANS.items():
        name = f"{kind}s"
        folders = layout.walk
        if layout.main_checkout and not files.is_folder(os.path.join(folders[-1], ".claude", name)):
            folders = [*folders, layout.main_checkout]
        for folder in reversed(folders):
            yield Root(os.path.join(folder, ".claude", name), scan, folder, kind=kind)
        yield Root(os.path.join(layout.user_folder, name), scan, None, kind=kind)


def _plugin_headers(name: str, folder: str, found: Companions) -> Iterator[tuple[str, Header]]:
    from skillyard.system.globs import glob_files

    for pattern in _PLUGIN_PARTS:
        for path in glob_files(pattern, folder, found.files, dot=False):
            with suppress(FileError):
                header = frontmatter.read_header(found.files.read(path, stamps=found.stamps), path)
                yield path, header._replace(id=f"{name}:{header.id}", name=f"{name}:{header.name}")
