"""The safe edits of `check --fix`. Each is kept only if the host then reads the file."""

import json
import os
import re
from typing import NamedTuple

from skillyard.core.skills.policy import SkillPolicy
from skillyard.errors import FileError
from skillyard.features.check.skill import CUT_VALUE
from skillyard.formats import yaml
from skillyard.formats.differences import diff
from skillyard.records.skills import SKILL_FILE
from skillyard.system.writing import read_exactly, swap_text

FIXABLE = {
    "file_name",
    "frontmatter_fence",
    "frontmatter_missing",
    "yaml_invalid",
    "yaml_repaired",
    "field_type",
    "value_cut",
}
_KEYS = ("name", "description", "license", "compatibility", "allowed-tools")
# A top-level value on one line. The next line is not indented, so it does not continue there.
_ONE_LINE = r"""(?m)^([\w-]+):[ \t]+([^\s"'|>#][^\r\n]*?)[ \t]*(?=\r?\n(?![ \t]+\S))"""


class Fix(NamedTuple):
    path: str
    new_path: str
    old: str
    new: str

    @property
    def diff(self) -> str:
        renamed = f"rename from {self.path}\nrename to {self.new_path}\n" * (
            self.path != self.new_path
        )
        return renamed + diff(self.new_path, self.old, self.new)

    def apply(self) -> None:
        if self.new != self.old:
            swap_text(self.path, self.old, self.new)
        if self.new_path != self.path:
            os.rename(self.path, self.new_path)


def plan_fix(path: str, host: SkillPolicy) -> Fix | None:
    folder, name = os.path.split(path)
    is_misnamed = name.lower() == "skill.md" and SKILL_FILE not in os.listdir(folder)
    if not (is_misnamed or name == SKILL_FILE):
        return None
    new_path, old = os.path.join(folder, SKILL_FILE), read_exactly(path) or ""
    new = _quoted(_unsquashed(old))
    try:
        host.read_header(new.encode(errors="surrogateescape"), new_path)
    except FileError:
        new = old
    return Fix(path, new_path, old, new) if is_misnamed or new != old else None


def _unsquashed(text: str) -> str:
    """Split frontmatter that was pasted onto one line, if there is only one way to do so."""
    line = re.match(r"(\ufeff?)---[ \t]*(\w[^\r\n]*?)[ \t]*---[ \t]*(?=\r?\n|\Z)", text)
    first, *pieces = re.split(f"({'|'.join(_KEYS)}): ", line[2]) if line else [""]
    keys, values = pieces[::2], pieces[1::2]
    if not line or first or not keys or len(set(keys)) < len(keys):
        return text
    fields = (f"{key}: {value.strip()}" for key, value in zip(keys, values, strict=True))
    newline = "\r\n" if "\r\n" in text else "\n"
    return newline.join([f"{line[1]}---", *fields, "---"]) + text[line.end() :]


def _quoted(text: str) -> str:
    end = text.find("\n---", 3) + 1
    return re.sub(_ONE_LINE, _quote_if_misread, text[:end]) + text[end:]


def _quote_if_misread(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    try:
        parsed = yaml.parse(f"\n{entry[0]}")[key]
        # A list or a mapping is what its author meant, and a trailing comment may be too.
        is_typed = (
            key in _KEYS[:2] and not isinstance(parsed, str | list | dict) and " #" not in value
        )
        needs_quotes = is_typed or bool(re.match(CUT_VALUE, entry[0]))
    except (FileError, KeyError):
        needs_quotes = not re.fullmatch(r"\*[\w-]+", value)
    return (
        entry[0][: entry.start(2) - entry.start()] + json.dumps(value, ensure_ascii=False)
        if needs_quotes
        else entry[0]
    )
