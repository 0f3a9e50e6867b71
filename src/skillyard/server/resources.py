"""The skills extension and its `skill://` resources."""

import mimetypes
import os
from base64 import b64encode
from hashlib import sha256
from typing import Any
from urllib.parse import quote, unquote

from mcp import types
from mcp.extensions.skills import types as extension
from mcp.shared.exceptions import MCPError

from skillyard.errors import SkillyardError
from skillyard.formats import frontmatter
from skillyard.formats.tree import to_plain
from skillyard.records.approval import Approve
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.system.files import read_bytes, read_text
from skillyard.workspace import Workspace

_PAGE = 200


class SkillResources:
    """Only skills that meet the SKILL.md specification are served this way; the tools serve all."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def list_resources(self, cursor: str | None) -> types.ListResourcesResult:
        skills, following = self._page(cursor)
        resources = [
            types.Resource(
                uri=_uri(s.id), name=s.id, description=s.description, mime_type="text/markdown"
            )
            for s in skills
        ]
        return types.ListResourcesResult(resources=resources, next_cursor=following)

    def list_skills(self, cursor: str | None) -> extension.ListSkillsResult:
        skills, following = self._page(cursor)
        entries = [entry for entry in map(self._entry, skills) if entry]
        return extension.ListSkillsResult(skills=entries, next_cursor=following)

    def get_skill(self, uri: str) -> extension.GetSkillResult:
        entries = (self._entry(skill) for skill in self._offered() if _uri(skill.id) == uri)
        if entry := next(entries, None):
            return extension.GetSkillResult(skill=entry)
        raise MCPError(code=types.INVALID_PARAMS, message=f"Unknown skill: {uri}")

    def read(self, uri: str, id: str, name: str, approve: Approve) -> types.ReadResourceResult:
        disclosure = self._workspace.disclosure
        disclosure.require_visible(id)
        file = self._workspace.view.registry.winners.get(id)
        data = disclosure.read_file(
            id, file.location if file and name == SKILL_FILE else name, approve
        )
        kind = "text/markdown" if name.endswith(".md") else mimetypes.guess_type(name)[0]
        content: Any
        try:
            content = types.TextResourceContents(uri=uri, mime_type=kind, text=data.decode())
        except UnicodeDecodeError:
            content = types.BlobResourceContents(
                uri=uri, mime_type=kind, blob=b64encode(data).decode()
            )
        return types.ReadResourceResult(contents=[content])

    def _offered(self) -> list[Skill]:
        return [s for s in self._workspace.disclosure.catalog()[0] if extension.is_skill_name(s.id)]

    def _page(self, cursor: str | None) -> tuple[list[Skill], str | None]:
        """The cursor is the last id given, so a change between pages repeats and skips nothing."""
        later = sorted((s for s in self._offered() if s.id > (cursor or "")), key=lambda s: s.id)
        return later[:_PAGE], later[_PAGE - 1].id if later[_PAGE:] else None

    def _entry(self, skill: Skill) -> extension.Skill | None:
        folder = os.path.dirname(skill.location)
        others = self._workspace.disclosure.files(skill.id)
        paths = {SKILL_FILE: skill.location} | {
            os.path.relpath(path, folder): path for path in others
        }
        try:
            too_large = sum(map(os.path.getsize, paths.values())) > extension.MAX_TOTAL_SIZE
            if too_large or len(paths) > extension.MAX_RESOURCES_PER_SKILL:
                return None
            fields = to_plain(frontmatter.parse(read_text(skill.location)).fields)
            files = [
                _described(_uri(skill.id, name), read_bytes(path)) for name, path in paths.items()
            ]
            return extension.Skill(uri=_uri(skill.id), frontmatter=fields, resources=files)
        except (SkillyardError, OSError, ValueError):
            return None


def parts_of(uri: str) -> tuple[str, str]:
    """A resource's skill, and the file's path in it."""
    id, _, name = uri.removeprefix("skill://").partition("/")
    return unquote(id), unquote(name)


def _uri(id: str, name: str = SKILL_FILE) -> str:
    return f"skill://{id}/{quote(name.replace(os.sep, '/'))}"


def _described(uri: str, data: bytes) -> extension.SkillResource:
    return extension.SkillResource(
        uri=uri, digest=f"sha256:{sha256(data).hexdigest()}", size=len(data)
    )
