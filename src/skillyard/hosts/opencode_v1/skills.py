"""How OpenCode v1 reads a skill file, and what it does with two of one name."""

from collections.abc import Sequence

from skillyard.core.skills.policy import Collision, Header, SkillPolicy
from skillyard.errors import FileError, Place
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import Map
from skillyard.hosts.opencode import frontmatter
from skillyard.hosts.opencode.config import sources
from skillyard.hosts.opencode.skills import BODY_LIMIT, named_index, named_root
from skillyard.hosts.opencode_v1.layout import OWN_SCAN, Layout
from skillyard.records.skills import SkillFile


class V1Skills(SkillPolicy):
    body_limit = BODY_LIMIT

    def __init__(self, layout: Layout, settings: Map) -> None:
        reader = layout.reader
        paths = sources(reader, settings.listed("paths"))
        urls = sources(reader, settings.listed("urls"))
        cache = layout.environment.xdg_folder("CACHE", layout.dialect.product, "skills")
        super().__init__(
            roots=[*layout.skill_roots(), *(named_root(reader, path, OWN_SCAN) for path in paths)],
            indexes=[
                named_index(url, OWN_SCAN, cache, layout.environment.files, _refusal)
                for url in urls
            ],
        )

    def read_header(self, data: bytes, path: str) -> Header:
        fields = frontmatter.read_fields(data, keep_bom=True)
        name = frontmatter.text_field(fields, "name")
        description = frontmatter.text_field(fields, "description")
        if not fields:
            raise no_frontmatter(data)
        if name is None:
            raise FileError("name_missing", "there is no `name`", Place(path, 1), "add `name: ...`")
        hidden = frontmatter.NO_DESCRIPTION if description is None else None
        return Header(name, name, description, hidden)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """The host reads every file at once, and the last to finish wins."""
        return Collision(files, "race", files[-1:])


def _refusal(name: str, files: Sequence[str]) -> str | None:
    if "?" in name or "#" in name:
        return "the host puts its name into a URL unencoded, and so cannot fetch it"
    return None
