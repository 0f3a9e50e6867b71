"""Where Claude Code finds skills, and which of them it keeps out of the catalog."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from skillyard.core.skills.policy import Collision, Header, SkillPolicy
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER, Layout
from skillyard.records.skills import Root, Scan, SkillFile
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle
    from skillyard.records.items import Run

# A custom command is a skill too.
_SCANS: dict[Literal["command", "skill"], Scan] = {
    "command": Scan(every_file=True),
    "skill": Scan(depth=1, least_depth=1),
}


class ClaudeSkills(SkillPolicy):
    merges_links = True
    nested_root = ".claude/skills"

    def __init__(self, config: Config) -> None:
        super().__init__(list(_roots(config.layout)))
        self._config = config
        self._layout = config.layout
        self._overrides = config.settings.section("skillOverrides")
        self.bundles: list[Bundle] = []
        self._off_reasons: dict[tuple[str, str | None], str | None] = {}
        files = config.layout.environment.files
        standing = list(_standing_plugins(self.roots, files))
        if standing or _may_have_plugins(config):
            from skillyard.hosts.claude_code.plugin_skills import plugin_roots
            from skillyard.hosts.claude_code.plugins import bundles

            self.bundles = bundles(config, standing)
            self.roots = [*reversed(plugin_roots(self.bundles, files)), *self.roots]
            self._off_reasons = {(b.id, b.folder): b.why_off for b in self.bundles}

    def read_header(self, data: bytes, path: str) -> Header:
        from skillyard.hosts.claude_code.frontmatter import read_header

        return read_header(data, path)

    def read_body(self, data: bytes) -> str:
        from skillyard.hosts.claude_code.frontmatter import read_body

        return read_body(data)

    def as_loaded(self, body: str, file: SkillFile) -> str:
        if "$" not in body:
            return body
        from skillyard.hosts.claude_code.template import as_loaded

        owner = file.root.owner
        key = (owner.id, file.root.path) if owner else None
        bundle = next((b for b in self.bundles if (b.id, b.folder) == key), None)
        return as_loaded(body, file.location, self._config, bundle)

    def read_named(self, root: Root, files: Files, stamps: Stamps) -> dict[str, Header]:
        from skillyard.hosts.claude_code.plugin_skill_files import read_named

        return read_named(root, files, stamps)

    def hidden_reason(self, file: SkillFile) -> str | None:
        if file.root.owner:
            return self._off_reasons.get((file.root.owner.id, file.root.path))
        if self._overrides.get(file.id) == "user-invocable-only":
            return f"it is `user-invocable-only` at {self._overrides.place(file.id)}"
        return None

    def refuses_to_model(self, file: SkillFile) -> bool:
        from skillyard.hosts.claude_code.frontmatter import UNDESCRIBED

        return file.hidden not in (None, UNDESCRIBED)

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """A file that stays out of the catalog does not keep a weaker one out."""
        ranked = sorted(files, key=lambda file: not (file.root.owner and file.hidden))
        shown = [file for file in ranked if not file.hidden]
        return Collision(ranked, "shadowed", (shown or ranked)[-1:])

    def alias_group(self, file: SkillFile) -> str | None:
        """Two plugins may both list a command, but only one lists a skill."""
        owner = file.root.owner
        if owner and (file.root.kind == "command" or self.hidden_reason(file)):
            return owner.id
        return None

    def runs(self, file: SkillFile) -> Sequence["Run"]:
        from skillyard.hosts.claude_code.skill_runs import skill_runs

        return skill_runs(file.location, self._layout.environment)


def _standing_plugins(roots: Sequence[Root], files: Files) -> Iterator[tuple[str, str | None]]:
    """The plugins that stand in a skills folder, strongest first, with their project folders."""
    for root in reversed(roots):
        for name in _names(root.path, files) if root.kind == "skill" else ():
            folder = f"{root.path}{os.sep}{name}"
            manifest = f"{folder}{os.sep}{MANIFEST_FOLDER}{os.sep}plugin.json"
            if not name.startswith(".") and files.exists(manifest):
                yield folder, root.project_folder


def _names(folder: str, files: Files) -> list[str]:
    try:
        return files.names(folder)
    except OSError:
        return []  # The search for skills reports it.


def _may_have_plugins(config: Config) -> bool:
    if config.settings.get("enabledPlugins") or config.variable("CLAUDE_CODE_PLUGIN_DIRS"):
        return True
    return config.reader.exists(os.path.join(config.plugins_folder, "installed_plugins.json"))


def _roots(layout: Layout) -> Iterator[Root]:
    """Any skill beats any command, the user's beat the project's, and then the nearest wins."""
    for kind, scan in _SCANS.items():
        name = f"{kind}s"
        folders = layout.folders_for(name)
        for folder in reversed(folders):
            yield Root(os.path.join(folder, ".claude", name), scan, folder, kind=kind)
        yield Root(os.path.join(layout.user_folder, name), scan, None, kind=kind)
