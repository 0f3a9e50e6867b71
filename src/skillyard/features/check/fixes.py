"""The safe edits of `check --fix`. Each is kept only if the host then reads the file."""

import json
import os
import re
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.view import View
from skillyard.errors import FileError
from skillyard.features.check.cut_values import CUT_VALUE
from skillyard.formats import frontmatter, yaml
from skillyard.records.skills import SKILL_FILE
from skillyard.system.writing import ChangedMeanwhileError

if TYPE_CHECKING:
    from skillyard.core.changes.change import Change

FIXABLE = {
    "file_name",
    "frontmatter_fence",
    "frontmatter_missing",
    "yaml_invalid",
    "yaml_repaired",
    "field_type",
    "value_cut",
    "item_dropped",
}
_TEXT_KEYS = ("name", "description")
_KEYS = (*_TEXT_KEYS, "license", "compatibility", "allowed-tools")
# A top-level value on one line. The next line is not indented, so it does not continue there.
_ONE_LINE = (
    r"""(?m)^(?P<key>[\w-]+):[ \t]+(?P<value>[^\s"'|>#][^\r\n]*?)[ \t]*(?=\r?\n(?![ \t]+\S))"""
)
# `--- name: a description: b ---`, as a paste that lost its line ends leaves it.
_SQUASHED = r"(?P<bom>\ufeff?)---[ \t]*(?P<fields>\w[^\r\n]*?)[ \t]*---[ \t]*(?=\r?\n|\Z)"


class Fix(NamedTuple):
    path: str
    new_path: str
    old: str
    new: str

    @property
    def diff(self) -> str:
        from skillyard.formats.differences import diff

        edit = diff(self.new_path, self.old, self.new)
        if self.path == self.new_path:
            return edit
        return f"rename from {self.path}\nrename to {self.new_path}\n{edit}"

    def add_to(self, change: "Change") -> None:
        if change.read_text(self.path) != self.old:
            raise ChangedMeanwhileError(self.path)
        change.write_text(self.path, self.new)
        if self.new_path != self.path:
            change.move(self.path, self.new_path)


def plan_fix(path: str, view: View) -> Fix | None:
    files = view.environment.files
    folder, name = os.path.split(path)
    if name.lower() != SKILL_FILE.lower():
        return _fix_of_definition(path, view) if name.endswith(".md") else None
    is_misnamed = SKILL_FILE not in files.names(folder)
    # A link would have to be renamed itself, and a change moves only files.
    if name != SKILL_FILE and (not is_misnamed or files.is_link(path)):
        return None
    new_path = os.path.join(folder, SKILL_FILE)
    old = files.read(path).decode(errors="surrogateescape")
    new = _with_quotes(_unsquashed(old))
    try:
        view.unchecked_setup.skills.read_header(new.encode(errors="surrogateescape"), new_path)
    except FileError:
        new = old
    return Fix(path, new_path, old, new) if is_misnamed or new != old else None


def _fix_of_definition(path: str, view: View) -> Fix | None:
    """For a subagent or a command. It is kept only if no host then has anything to repair."""
    old = view.environment.files.read(path).decode(errors="surrogateescape")
    if not old.startswith("---"):
        return None
    new = _with_quotes(old)
    if new == old or frontmatter.parse(_readable(new), path).repaired:
        return None
    return Fix(path, path, old, new)


def _unsquashed(text: str) -> str:
    """Split frontmatter that was pasted onto one line, if there is only one way to do so."""
    line = re.match(_SQUASHED, text)
    if not line:
        return text
    before_first_key, *pieces = re.split(f"({'|'.join(_KEYS)}): ", line["fields"])
    keys = pieces[::2]
    values = pieces[1::2]
    if before_first_key or len(set(keys)) < len(keys):
        return text
    fields = (f"{key}: {value.strip()}" for key, value in zip(keys, values, strict=True))
    newline = "\r\n" if "\r\n" in text else "\n"
    return line["bom"] + newline.join(["---", *fields, "---"]) + text[line.end() :]


def _with_quotes(text: str) -> str:
    end = text.find("\n---", len("---")) + 1
    return re.sub(_ONE_LINE, _quoted_if_misread, text[:end]) + text[end:]


def _quoted_if_misread(entry: re.Match[str]) -> str:
    if not _is_misread(entry):
        return entry[0]
    up_to_value = entry[0][: entry.start("value") - entry.start()]
    return up_to_value + json.dumps(entry["value"], ensure_ascii=False)


def _is_misread(entry: re.Match[str]) -> bool:
    try:
        parsed = yaml.parse(f"\n{_readable(entry[0])}")[entry["key"]]
    except (FileError, KeyError):
        # An alias fails only because its anchor is on another line.
        return not re.fullmatch(r"\*[\w-]+", entry["value"])
    if re.match(CUT_VALUE, entry[0]):
        return True
    # A list or a mapping is what its author meant, and a trailing comment may be too.
    is_typed = not isinstance(parsed, str | list | dict)
    return entry["key"] in _TEXT_KEYS and is_typed and " #" not in entry["value"]


def _readable(text: str) -> str:
    """For a parser. The fix itself keeps the bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()
