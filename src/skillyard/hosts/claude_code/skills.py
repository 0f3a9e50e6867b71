"""How Claude Code reads a skill file. It drops none: a broken one loads without its fields."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from glob import glob

from skillyard.core.host import Header, Root
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.loose_yaml import no_frontmatter, parse_fields, scalar_text
from skillyard.formats.tree import Map
from skillyard.hosts.shared.reading import plugin_name
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import read_bytes

MANIFEST = ".claude-plugin"
_FENCED = re.compile(rb"(?s)(?:\xef\xbb\xbf)?---\s*\n(.*?)---")
_FIRST_LINE_CHARS = 100


def read_header(data: bytes, path: str) -> Header:
    folder, file = os.path.split(path)
    id = os.path.basename(folder) if file == SKILL_FILE else file.removesuffix(".md")
    fields, fault = Map(), None
    try:
        if fenced := _FENCED.match(data):
            fields = parse_fields(fenced[1].decode(errors="replace"), _quoted)
        elif file == SKILL_FILE:
            fault = no_frontmatter(data)
    except LimitError:
        raise
    except FileError as error:
        fault = error
    if fault:
        fault.message += "; the host loads the skill without any of its fields"
    elif fenced and data[fenced.end() - 4] != ord("\n"):
        place = Place(path, data.count(b"\n", 0, fenced.end()) + 1)
        fault = FileError(
            "value_cut", "the host ends the frontmatter at this `---`", place, "take it out"
        )
    description = (scalar_text(fields.get("description")) or "").strip() or _first_line(data)
    if when := scalar_text(fields.get("when_to_use")):
        description += f" - {when}"
    name = scalar_text(fields.get("name")) or id
    return Header(id, name, re.sub(r"[\r\n\t]+", " ", description), _hidden(fields), fault)


def read_body(data: bytes) -> str:
    fenced = _FENCED.match(data)
    return data[fenced.end() if fenced else 0 :].decode("utf-8-sig", "replace")


def read_plugins(
    root: Root, folders: list[str], headers: Mapping[str, Header], note: Callable[[str], object]
) -> dict[str, Header]:
    """The skills and commands of each plugin that stands in the root."""
    found = {}
    for plugin in (folder for folder in folders if os.path.dirname(folder) == root.path):
        if not (name := plugin_name(plugin, [MANIFEST], note)):
            continue
        parts = (
            p
            for part in ("skills/*/SKILL.md", "commands/*.md")
            for p in glob(part, root_dir=plugin)
        )
        for path in sorted(os.path.normpath(os.path.join(plugin, part)) for part in parts):
            with suppress(FileError):
                note(path)
                header = read_header(read_bytes(path), path)
                found[path] = header._replace(
                    id=f"{name}:{header.id}", name=f"{name}:{header.name}"
                )
    return found


def _quoted(block: str) -> str:
    def quote(line: re.Match[str]) -> str:
        value = line[2]
        is_quoted = value[0] in "\"'" and value[-1] == value[0]
        is_doubtful = not is_quoted and re.search(r"[{}[\]*&#!|>%@`]|: ", value)
        return f"{line[1]}: {json.dumps(value, ensure_ascii=False)}" if is_doubtful else line[0]

    return re.sub(r"(?m)^([a-zA-Z_-]+):[ \t]+(\S.*)$", quote, block)


def _first_line(data: bytes) -> str:
    line = re.sub(r"^#+\s+", "", read_body(data).strip().partition("\n")[0].strip())
    return (
        line if len(line) <= _FIRST_LINE_CHARS else f"{line[: _FIRST_LINE_CHARS - 3]}..."
    ) or "Skill"


def is_scoped(fields: Map) -> bool:
    paths = fields.get("paths") or []
    return isinstance(paths, str | list) and paths not in ([], "**", ["**"])


def _hidden(fields: Map) -> str | None:
    switch = scalar_text(fields.get("disable-model-invocation")) or ""
    if switch.strip().lower() in ("true", "yes", "on", "1"):
        return "it sets `disable-model-invocation`"
    return "its `paths` hide it until a matching file is read" if is_scoped(fields) else None
