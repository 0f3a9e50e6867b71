"""How OpenCode v2 reads a skill file, and which skills its policies remove."""

import os
import re
from collections.abc import Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Ruleset
from skillyard.core.skills.policy import Header, SkillIndex, SkillPolicy
from skillyard.errors import FileError
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import Map
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode import frontmatter
from skillyard.hosts.opencode.config import sources
from skillyard.hosts.opencode.skills import BODY_LIMIT, named_index, named_root
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.hosts.opencode_v2.layout import SCAN, Layout
from skillyard.records.instructions import Source
from skillyard.records.rules import Rule
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment

_SWITCH_WORDS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}
# a?.md, a#b.md, 100%.md, c:a.md, ./a.md
_NO_PLAIN_URL = r"[?#]|%(?![0-9a-fA-F]{2})|^[a-zA-Z][a-zA-Z0-9+.-]*:|(?:^|/)\./"


class V2Skills(SkillPolicy):
    body_limit = BODY_LIMIT

    def __init__(
        self,
        reader: ConfigReader,
        layout: Layout,
        layers: Sequence[Layer],
        policies: Sequence[Rule],
    ) -> None:
        entries = sources(reader, (entry for layer in layers for entry in layer.skills))
        named = [named_root(reader, entry, SCAN) for entry in entries if not is_url(entry.location)]
        indexes = [_index(entry, reader.environment) for entry in entries if is_url(entry.location)]
        super().__init__([*layout.skill_roots(), *named], indexes)
        removals = [policy for policy in policies if policy.action == "skill.use"]
        self._removals = Ruleset(removals, "skill.use") if removals else None

    def read_header(self, data: bytes, path: str) -> Header:
        if data in (b"", b"\xef\xbb\xbf"):
            raise FileError("file_empty", "the file is empty", help="write the skill, or delete it")
        fields = frontmatter.read_fields(data, keep_bom=False)
        name = frontmatter.text_field(fields, "name")
        description = frontmatter.text_field(fields, "description")
        folder, file = os.path.split(path)
        id = os.path.basename(folder) if file == SKILL_FILE else file.removesuffix(".md")
        if description is not None:
            hidden = _opted_out(fields)
        elif fields:
            hidden = frontmatter.NO_DESCRIPTION
        else:
            hidden = no_frontmatter(data).message
        return Header(id, id if name is None else name, description, hidden)

    def read_body(self, data: bytes) -> str:
        return frontmatter.read_body(data)

    def removed_by(self, id: str) -> Rule | None:
        if self._removals is None:
            return None
        decision = self._removals.decide(id)
        return decision.rule if decision.effect == "deny" else None


def _index(url: Source, environment: Environment) -> SkillIndex:
    from hashlib import sha1

    key = sha1(f"{url.location.removesuffix('/')}/".encode(errors="replace")).hexdigest()
    cache = environment.xdg_folder("CACHE", "opencode", "skills", key)
    return named_index(url, SCAN, cache, environment.files, _refusal)


def _refusal(name: str, files: Sequence[str]) -> str | None:
    odd = next((file for file in files if re.search(_NO_PLAIN_URL, file)), None)
    return odd and f"the host drops it, since `{odd}` is not a plain relative URL"


def _opted_out(fields: Map) -> str | None:
    autoinvoke = _switch(fields.section("metadata"), "opencode/autoinvoke")
    if autoinvoke is not None:
        return None if autoinvoke else "`opencode/autoinvoke` is off"
    is_off = _switch(fields, "disable-model-invocation")
    return "`disable-model-invocation` is on" if is_off else None


def _switch(fields: Map, key: str) -> bool | None:
    return _SWITCH_WORDS.get(str(fields[key]).strip().lower()) if key in fields else None
