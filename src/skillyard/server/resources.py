"""The skills extension and its `skill://` resources."""

import mimetypes
import os
from base64 import b64encode
from hashlib import sha256
from urllib.parse import quote, unquote

from mcp import types
from mcp.extensions.skills import types as extension
from mcp.shared.exceptions import MCPError

from skillyard.core.disclosure import SupportingFiles
from skillyard.errors import SkillyardError
from skillyard.formats import frontmatter
from skillyard.formats.tree import to_plain
from skillyard.records.approval import Approve
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.system.files import DISK
from skillyard.workspace import Workspace

_PAGE_SIZE = 200
_MARKDOWN = "text/markdown"
_PRIVATE_KEY = "skillyard/privateFiles"


class SkillResources:
    """Only skills that meet the SKILL.md specification are served this way; the tools serve all."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def list_resources(self, cursor: str | None) -> types.ListResourcesResult:
        skills, next_cursor = self._page(cursor)
        resources = [_resource(skill) for skill in skills]
        return types.ListResourcesResult(resources=resources, next_cursor=next_cursor)

    def list_skills(self, cursor: str | None) -> extension.ListSkillsResult:
        skills, next_cursor = self._page(cursor)
        entries = self._entries(skills)
        return extension.ListSkillsResult(skills=entries, next_cursor=next_cursor)

    def get_skill(self, uri: str) -> extension.GetSkillResult:
        entries = self._entries([skill for skill in self._offered() if _uri(skill.id) == uri])
        if not entries:
            raise MCPError(code=types.INVALID_PARAMS, message=f"Unknown skill: {uri}")
        return extension.GetSkillResult(skill=entries[0])

    def read(self, uri: str, id: str, name: str, approve: Approve) -> types.ReadResourceResult:
        disclosure = self._workspace.disclosure
        disclosure.require_visible(id)
        skill_file = self._workspace.view.registry.winners.get(id)
        # The URI always says SKILL.md, whatever the skill's own file is called.
        path = skill_file.location if skill_file and name == SKILL_FILE else name
        data = disclosure.read_file(id, path, approve)
        return types.ReadResourceResult(contents=[_contents(uri, name, data)])

    def _offered(self) -> list[Skill]:
        skills, _ = self._workspace.disclosure.catalog()
        return [skill for skill in skills if extension.is_skill_name(skill.id)]

    def _page(self, cursor: str | None) -> tuple[list[Skill], str | None]:
        """The cursor is the last id given, so a change between pages repeats and skips nothing."""
        remaining = [skill for skill in self._offered() if skill.id > (cursor or "")]
        remaining.sort(key=lambda skill: skill.id)
        page = remaining[:_PAGE_SIZE]
        next_cursor = page[-1].id if len(remaining) > _PAGE_SIZE else None
        return page, next_cursor

    def _entries(self, skills: list[Skill]) -> list[extension.Skill]:
        files = self._workspace.disclosure.files(skill.id for skill in skills)
        entries = (self._entry(skill, files[skill.id]) for skill in skills)
        return list(filter(None, entries))

    def _entry(self, skill: Skill, supporting: SupportingFiles) -> extension.Skill | None:
        """The skill with a digest of each file. None if it is too large or cannot be read."""
        paths = _paths(skill, supporting.paths)
        try:
            if _is_too_large(list(paths.values())):
                return None
            fields = to_plain(frontmatter.parse(DISK.text(skill.location)).fields)
            files = [_file_entry(_uri(skill.id, name), path) for name, path in paths.items()]
            meta = {_PRIVATE_KEY: supporting.private} if supporting.private else None
            return extension.Skill(
                uri=_uri(skill.id), frontmatter=fields, resources=files, _meta=meta
            )
        except (SkillyardError, OSError, ValueError):
            return None


def _paths(skill: Skill, supporting: list[str]) -> dict[str, str]:
    """Each file's path, by its name in the skill."""
    folder = os.path.dirname(skill.location)
    paths = {SKILL_FILE: skill.location}
    for path in supporting:
        paths[os.path.relpath(path, folder)] = path
    return paths


def parse_uri(uri: str) -> tuple[str, str]:
    """A resource's skill, and the file's path in it."""
    id, _, name = uri.removeprefix("skill://").partition("/")
    return unquote(id), unquote(name)


def _uri(id: str, name: str = SKILL_FILE) -> str:
    return f"skill://{id}/{quote(name.replace(os.sep, '/'))}"


def _resource(skill: Skill) -> types.Resource:
    return types.Resource(
        uri=_uri(skill.id), name=skill.id, description=skill.description, mime_type=_MARKDOWN
    )


def _contents(
    uri: str, name: str, data: bytes
) -> types.TextResourceContents | types.BlobResourceContents:
    mime_type, _ = mimetypes.guess_type(name)
    if name.endswith(".md"):
        mime_type = _MARKDOWN
    try:
        return types.TextResourceContents(uri=uri, mime_type=mime_type, text=data.decode())
    except UnicodeDecodeError:
        blob = b64encode(data).decode()
        return types.BlobResourceContents(uri=uri, mime_type=mime_type, blob=blob)


def _is_too_large(paths: list[str]) -> bool:
    size = sum(map(os.path.getsize, paths))
    return size > extension.MAX_TOTAL_SIZE or len(paths) > extension.MAX_RESOURCES_PER_SKILL


def _file_entry(uri: str, path: str) -> extension.SkillResource:
    data = DISK.read(path)
    digest = f"sha256:{sha256(data).hexdigest()}"
    return extension.SkillResource(uri=uri, digest=digest, size=len(data))
