"""How Codex reads skills, and what the files beside them change."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.skills.policy import Collision, Companions, Header, SkillPolicy
from skillyard.errors import FileError
from skillyard.formats import yaml
from skillyard.formats.tree import Map
from skillyard.hosts.codex import frontmatter, layout
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.permissions import Switches
from skillyard.hosts.codex.roots import MIGRATED_COMMANDS
from skillyard.hosts.shared.lenient_json import plugin_name
from skillyard.records.skills import SKILL_FILE, Root, SkillFile
from skillyard.system.paths import ancestors

_ID_CHARS = 129
POLICY_FILE = "agents/openai.yaml"
MANUAL = f"{POLICY_FILE} forbids implicit invocation"


class CodexSkills(SkillPolicy):
    merges_links = True

    def __init__(self, config: Config, roots: Sequence[Root], switches: Switches) -> None:
        # Of two paths to one file, the host keeps the one that it meets first.
        super().__init__(list(reversed(roots)))
        self._catalog_off = config.catalog_off
        self._switches = switches

    def read_header(self, data: bytes, path: str) -> Header:
        return frontmatter.read_header(data, path)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def read_companions(self, found: Companions) -> dict[str, Header]:
        """A plugin's manifest prefixes the ids below it, and `agents/openai.yaml` may hide one."""
        changed = {} if found.root.owner else _prefixed(found)
        for folder in found.folders:
            path = os.path.join(folder, SKILL_FILE)
            if path in found.headers and (reason := _hidden_by_policy(folder, found)):
                changed[path] = changed.get(path, found.headers[path])._replace(hidden=reason)
        return changed

    def hidden_reason(self, file: SkillFile) -> str | None:
        if len(file.id) > _ID_CHARS:
            return f"its id is over {_ID_CHARS} characters, with the plugin's name"
        return self._catalog_off

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """Every copy is listed, so the one that answers to the id should be one that is on."""
        listed = sorted(_without_replaced_commands(files), key=self._rank)
        replaced = [file for file in files if file not in listed]
        are_rivals = sum(map(self._is_on, listed)) > 1
        return Collision([*replaced, *listed], "listed" if are_rivals else "shadowed", listed)

    def plugin_of(self, file: SkillFile) -> str | None:
        if file.root.owner:
            return file.root.owner.id
        return file.id.removesuffix(f":{file.name}") if file.id != file.name else None

    def _rank(self, file: SkillFile) -> tuple[bool, bool, int, bool]:
        """A project's copy comes before the user's, then the nearest, then the shared folder's."""
        folder = file.root.project_folder or ""
        is_shared = os.path.dirname(file.root.path).endswith(".agents")
        return self._is_on(file), file.root.scope == "project", len(folder), is_shared

    def _is_on(self, file: SkillFile) -> bool:
        return not file.hidden and self._switches.effect(file.id, file.location) != "deny"


def _without_replaced_commands(files: Sequence[SkillFile]) -> Iterator[SkillFile]:
    """A plugin's own skill takes the place of one that Codex made from its command."""
    written = {file.root.owner for file in files if not file.root.path.endswith(MIGRATED_COMMANDS)}
    for file in files:
        if not (file.root.path.endswith(MIGRATED_COMMANDS) and file.root.owner in written):
            yield file


def _prefixed(found: Companions) -> dict[str, Header]:
    plugins = {}
    for folder in (*ancestors(os.path.dirname(found.root.path)), *found.folders):
        if name := plugin_name(folder, layout.MANIFEST_FOLDERS, found):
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
    return why_hidden(found.read(os.path.join(folder, *POLICY_FILE.split("/"))) or b"")


def why_hidden(policy_file: bytes) -> str | None:
    text = policy_file.decode("utf-8-sig", "replace")
    if "policy" not in text:  # Most have none, and parsing is slow.
        return None
    try:
        data = yaml.parse(text)
    except FileError:
        return None
    policy = data.section("policy") if isinstance(data, Map) else Map()
    if policy.get("allow_implicit_invocation") is False:
        return MANUAL
    products = [str(product).lower() for product, _ in policy.listed("products")]
    if products and "codex" not in products:
        return "agents/openai.yaml names other products"
    return None
