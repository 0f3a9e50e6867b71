"""How Claude Code reads a skill file. It drops none: a broken one loads without its fields."""

import json
import os
import re

from skillyard.core.skills.policy import Header
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.loose_yaml import no_frontmatter, parse_fields, scalar_text
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.claude_code.path_rules import patterns
from skillyard.records.skills import SKILL_FILE

# Any `---` closes the block, even in the middle of a line.
_FENCED = re.compile(rb"(?s)(?:\xef\xbb\xbf)?---\s*\n(?P<block>.*?)---")
_FIRST_LINE_CHARS = 100
UNDESCRIBED = "it is a plugin's, and has no `description`"
HIDDEN_BY_PATHS = "its `paths` hide it until a matching file is read"


def read_header(data: bytes, path: str) -> Header:
    fields, fault = read_fields(data, path)
    return _header(data, _usual_id(path), fields)._replace(fault=fault)


def read_plugin_header(data: bytes, path: str, id: str | None, description: str | None) -> Header:
    """A plugin's skill needs a description to be listed, and its `paths` hide nothing."""
    fields, fault = read_fields(data, path)
    fields = overlaid(fields, Map())  # A copy, because the parser shares its results.
    fields.pop("paths", None)
    if description:
        fields["description"] = description
    header = _header(data, id or _usual_id(path), fields)._replace(fault=fault)
    if header.hidden or text_of(fields, "description") or text_of(fields, "when_to_use"):
        return header
    return header._replace(hidden=UNDESCRIBED)


def text_of(fields: Map, key: str) -> str:
    return (scalar_text(fields.get(key)) or "").strip()


def is_set(fields: Map, key: str) -> bool:
    return text_of(fields, key).lower() in ("true", "yes", "on", "1")


def _usual_id(path: str) -> str:
    folder, file = os.path.split(path)
    return os.path.basename(folder) if file == SKILL_FILE else file.removesuffix(".md")


def _header(data: bytes, id: str, fields: Map) -> Header:
    description = text_of(fields, "description") or _first_line(data)
    if when := scalar_text(fields.get("when_to_use")):
        description += f" - {when}"
    name = scalar_text(fields.get("name")) or id
    return Header(id, name, re.sub(r"[\r\n\t]+", " ", description), _hidden(fields))


def read_fields(data: bytes, path: str) -> tuple[Map, FileError | None]:
    """The fields as the host has them, and what it misreads."""
    fenced = _FENCED.match(data)
    if not fenced:
        is_expected = os.path.basename(path) == SKILL_FILE
        return Map(), _without_fields(no_frontmatter(data)) if is_expected else None
    try:
        fields = parse_fields(fenced["block"].decode(errors="replace"), _with_quotes)
    except LimitError:
        raise
    except FileError as error:
        return Map(), _without_fields(error)
    if data.endswith(b"\n---", 0, fenced.end()):
        return fields, None
    place = Place(path, data.count(b"\n", 0, fenced.end()) + 1)
    problem = "the host ends the frontmatter at this `---`"
    return fields, FileError("value_cut", problem, place, "take it out")


def read_body(data: bytes) -> str:
    fenced = _FENCED.match(data)
    return data[fenced.end() if fenced else 0 :].decode("utf-8-sig", "replace")


def _without_fields(fault: FileError) -> FileError:
    fault.message += "; the host loads the skill without any of its fields"
    return fault


def _with_quotes(block: str) -> str:
    """The host's second try: values with a sign of YAML syntax are quoted, and tabs go."""

    def quote(line: re.Match[str]) -> str:
        value = line["value"]
        is_quoted = value[0] in "\"'" and value[-1] == value[0]
        if is_quoted or not re.search(r"[{}[\]*&#!|>%@`]|: ", value):
            return line[0]
        return f"{line['key']}: {json.dumps(value, ensure_ascii=False)}"

    block = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), block)
    return re.sub(r"(?m)^(?P<key>[a-zA-Z_-]+):[ \t]+(?P<value>\S.*)$", quote, block)


def _first_line(data: bytes) -> str:
    """What stands in for a missing description."""
    line = read_body(data).strip().partition("\n")[0].strip()
    line = re.sub(r"^#+\s+", "", line)
    if len(line) > _FIRST_LINE_CHARS:
        return f"{line[: _FIRST_LINE_CHARS - 3]}..."
    return line or "Skill"


def _hidden(fields: Map) -> str | None:
    if is_set(fields, "disable-model-invocation"):
        return "it sets `disable-model-invocation`, so only you can call it"
    return HIDDEN_BY_PATHS if patterns(fields) else None
