"""Where Gemini CLI finds skills, and which copy wins."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.skills.policy import Collision, Header, SkillPolicy
from skillyard.errors import Place
from skillyard.hosts.gemini import frontmatter, layout
from skillyard.hosts.gemini.config import DISTRUST, UNTRUSTED, Config
from skillyard.records.scope import scope_of
from skillyard.records.skills import Owner, Root, Scan, SkillFile

_SCAN = Scan(depth=1, dot_folders=False, skipped=("node_modules",))
_TOOL_FOLDERS = (".gemini", ".agents")


class GeminiSkills(SkillPolicy):
    def __init__(self, config: Config) -> None:
        super().__init__(
            [*_extension_roots(config), *_users_roots(config), *_project_roots(config)]
        )
        self._config = config

    def read_header(self, data: bytes, path: str) -> Header:
        return frontmatter.read_header(data, path)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def hidden_reason(self, file: SkillFile) -> str | None:
        return self._config.catalog_off

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """A later root wins. Within one root, the host reads the files in a race."""
        *_, runner_up, winner = files
        return Collision(files, "race" if runner_up.root == winner.root else "shadowed", [winner])


def _extension_roots(config: Config) -> Iterator[Root]:
    for extension in config.extensions:
        cause = extension.offer.cause
        off = None
        if cause:
            off = f"the extension `{extension.name}` is off: {cause.reason} ({cause.place})"
        owner = Owner(extension.name, scope_of(extension.project_folder))
        path = os.path.join(extension.folder, "skills")
        yield Root(path, _SCAN, extension.project_folder, off=off, owner=owner)


def _users_roots(config: Config) -> list[Root]:
    folders = (layout.user_folder(config.environment, name) for name in _TOOL_FOLDERS)
    return [Root(os.path.join(folder, "skills"), _SCAN, None) for folder in folders]


def _project_roots(config: Config) -> list[Root]:
    environment = config.environment
    paths = [os.path.join(environment.cwd, name, "skills") for name in _TOOL_FOLDERS]
    off = None if config.is_trusted else UNTRUSTED
    if off and config.project_folder and any(map(environment.files.is_folder, paths)):
        problem = f"{off}, and reads none of its skills"
        help = DISTRUST.help or ""
        config.reader.note("root_off", "warning", problem, Place(environment.cwd), help)
    return [Root(path, _SCAN, config.project_folder, off=off) for path in paths]
