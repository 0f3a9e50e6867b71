"""Where Codex finds skills, and what the files beside them change."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.permissions import Permissions, Ruleset
from skillyard.core.skills.policy import Collision, Companions, Header, SkillPolicy
from skillyard.errors import FileError
from skillyard.formats import yaml
from skillyard.formats.tree import Map
from skillyard.hosts.codex import frontmatter, layout
from skillyard.hosts.codex.config import Config
from skillyard.hosts.shared.lenient_json import plugin_name
from skillyard.records.skills import SKILL_FILE, Root, Scan, SkillFile
from skillyard.system.paths import ancestors

_MANIFEST_FOLDERS = (".codex-plugin", ".claude-plugin")
_SCAN = Scan(
    depth=6,
    dot_folders=False,
    linked_files=False,
    most_folders=2_000,
    companions=("agents", *_MANIFEST_FOLDERS),
)


class CodexSkills(SkillPolicy):
    merges_links = True

    def __init__(self, config: Config, permissions: Permissions) -> None:
        super().__init__(list(_roots(config)))
        self._catalog_off = config.catalog_off
        self._aliases = permissions.aliases
        self._rules = Ruleset(permissions.agents[permissions.default_agent].rules, "skill")

    def read_header(self, data: bytes, path: str) -> Header:
        return frontmatter.read_header(data, path)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def read_companions(self, found: Companions) -> dict[str, Header]:
        """A plugin's manifest prefixes the ids below it, and `agents/openai.yaml` may hide one."""
        changed = _prefixed(found)
        for folder in found.folders:
            path = os.path.join(folder, SKILL_FILE)
            if path in found.headers and (reason := _hidden_by_policy(folder, found)):
                changed[path] = changed.get(path, found.headers[path])._replace(hidden=reason)
        return changed

    def hidden_reason(self, file: SkillFile) -> str | None:
        return self._catalog_off

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """Every copy is listed, so the one that answers to the id should be one that is on."""
        ranked = sorted(files, key=self._is_on)
        return Collision(ranked, "listed", ranked)

    def plugin_of(self, file: SkillFile) -> str | None:
        return file.id.removesuffix(f":{file.name}") if file.id != file.name else None

    def _is_on(self, file: SkillFile) -> bool:
        subjects = self._aliases(file.id, file.location) if self._aliases else [file.id]
        return not file.hidden and self._rules.decide(*subjects).effect != "deny"


def _roots(config: Config) -> Iterator[Root]:
    environment = config.environment
    for folder in (layout.SYSTEM_FOLDER, config.home, os.path.join(environment.home, ".agents")):
        yield Root(os.path.join(folder, "skills"), _SCAN, None)
    for folder in config.walk:
        project_folder = environment.project_folder_at(folder)
        for name in (".codex", ".agents"):
            yield Root(os.path.join(folder, name, "skills"), _SCAN, project_folder)


def _prefixed(found: Companions) -> dict[str, Header]:
    plugins = {}
    for folder in (*ancestors(os.path.dirname(found.root.path)), *found.folders):
        if name := plugin_name(folder, _MANIFEST_FOLDERS, found):
            plugins[folder] = name
    if not plugins:
        return {}
    prefixed = {}
    for path, header in found.headers.items():
        around = [plugins[folder] for folder in ancestors(path) if folder in plugins]
        if around:
            prefixed[path] = header._replace(id=f"{around[0]}:{header.id}")
    return prefixed


def _hidden_by_policy(folder: str, found: Companions) -> str | None:
    path = os.path.join(folder, "agents", "openai.yaml")
    text = (found.read(path) or b"").decode("utf-8-sig", "replace")
    if "policy" not in text:  # Most have none, and parsing is slow.
        return None
    try:
        data = yaml.parse(text, path)
    except FileError:
        return None
    policy = data.section("policy") if isinstance(data, Map) else Map()
    if policy.get("allow_implicit_invocation") is False:
        return "agents/openai.yaml forbids implicit invocation"
    products = [str(product).lower() for product, _ in policy.listed("products")]
    if products and "codex" not in products:
        return "agents/openai.yaml names other products"
    return None
