"""Adds a table or a switch to config.toml and takes it out again, leaving every other byte."""

import json
import re

from skillyard.errors import FileError, Place
from skillyard.formats.toml import parse_toml
from skillyard.records.editing import Draft, Switch

_MARKER = "# skillyard"
_BOM = "\ufeff"
_OUR_HEADER = r"(?:\[\[skills\.config\]\]|\[mcp_servers\.skillyard\])(?: # skillyard)?"
_OUR_LINE = r"\[|(?:name|command|args|env_vars) = "
_SWITCHED_HEADER = r'\[(?:plugins|mcp_servers)(?:\.(?:[\w-]+|"[\w@.:-]+"))+\]'  # [plugins."a@b"]
_INLINE_RULE = r'\{ name = "[^"]*", enabled = false \}'
_SWITCH = r"""\benabled["']?\s*=\s*(?:true|false)\b"""
# After any comments, a line that starts no new table.
_MORE_KEYS = r"(?:\s*#.*\n)*+\s*+[^\s\[]"


def quoted(value: object) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def table(header: str, *lines: str) -> str:
    return "".join(f"{line}\n" for line in (f"{header} {_MARKER}", *lines))


def put(draft: Draft, id: str, table: str) -> Draft:
    """The draft with `table` at its end. Raises FileError if the file cannot take it there."""
    text = draft.text or ""
    added = f"\n{table}" if text else table
    if "\r\n" in text:
        added = added.replace("\n", "\r\n")
    parse_toml(text + added, draft.path)
    return _noted(draft, id, text + added, added)


def put_inline(draft: Draft, id: str) -> Draft:
    """A rule as one more item of `config = [...]`."""
    import tomlkit

    text = draft.text or ""
    document = tomlkit.parse(text.removeprefix(_BOM))
    rules = document.get("skills", {}).get("config")
    if not isinstance(rules, list):
        problem = "`skills` is written inline, and cannot take a rule"
        raise FileError("not_editable", problem, Place(draft.path), "write it as a [skills] table")
    rules.append(tomlkit.value(f"{{ name = {quoted(id)}, enabled = false }}"))
    new = tomlkit.dumps(document)
    if text.startswith(_BOM):
        new = _BOM + new
    start = next((at for at, character in enumerate(text) if character != new[at]), len(text))
    return _noted(draft, id, new, added=new[start : start + len(new) - len(text)])


def take(draft: Draft, id: str, table: str | None = None) -> list[tuple[Place, Draft]]:
    """The note finds what we added. If that is lost, the marker in `table` does."""
    text = draft.text or ""
    rules = dict(draft.note.get("rules", {}))
    found = _find(text, rules.pop(id, {}).get("value"), table)
    left = _without(text, found) if found else None
    if found is None or left is None:
        return []
    is_our_file = bool(draft.note.get("scaffolds"))
    note = {**draft.note, "rules": rules} if rules else {}
    # What we added starts with a line end.
    place = Place(draft.path, text.count("\n", 0, found.start() + len("\r\n")) + 1)
    return [(place, Draft(draft.path, None if is_our_file and not left else left, note))]


def put_switch(draft: Draft, switch: Switch) -> Draft:
    """Set a key where its table is, in whatever form that is written, or else in a new table."""
    from skillyard.formats import toml_edits

    text = draft.text or ""
    parse_toml(text, draft.path)
    value = quoted(switch.value)
    facts = {"keys": list(switch.keys), "action": switch.action, "set": value}
    if entry := toml_edits.find(text, switch.keys):
        if entry.value(text) == value:
            return draft
        new = _noted(draft, switch.note_id, toml_edits.replace(text, entry, value), value)
        facts["displaced"] = entry.value(text)
    elif inserted := toml_edits.insert(text, switch.keys, value):
        new = _noted(draft, switch.note_id, inserted, value)
    else:
        *table_keys, key = switch.keys
        header = f"[{toml_edits.dotted(table_keys)}]"
        new = put(draft, switch.note_id, table(header, f"{key} = {value}"))
    return new.with_facts(switch.note_id, facts)


def take_switch(draft: Draft, note_id: str) -> Draft:
    from skillyard.formats import toml_edits

    noted = draft.note["rules"][note_id]
    text = draft.text or ""
    parse_toml(text, draft.path)
    entry = toml_edits.find(text, noted["keys"])
    forgotten = draft.without_note(note_id)
    if not entry or entry.value(text) != noted["set"]:
        return forgotten
    if "displaced" in noted:
        return forgotten._replace(text=toml_edits.replace(text, entry, noted["displaced"]))
    if _MARKER in noted["value"] and (removals := take(draft, note_id)):
        [(_, without)] = removals
        return without
    return forgotten._replace(text=toml_edits.remove(text, entry))


def redacted(draft: Draft) -> str | None:
    """Only our own tables, the rules' names, and switches with their tables' names are shown."""
    if not draft.text:
        return draft.text
    lines = []
    is_in_our_table = False
    for line in draft.text.splitlines():
        if line.lstrip().startswith("["):
            is_in_our_table = line.endswith(_MARKER)
        is_ours = is_in_our_table and re.match(_OUR_LINE, line)
        if is_ours or not line or re.fullmatch(rf"{_OUR_HEADER}|enabled = \w+", line):
            lines.append(line)
        elif header := re.match(_SWITCHED_HEADER, line):
            lines.append(header[0])
        else:
            lines.append("..." + " ...".join(re.findall(f"{_INLINE_RULE}|{_SWITCH}", line)))
    return "".join(f"{line}\n" for line in lines)


def _find(text: str, added: str | None, table: str | None) -> re.Match[str] | None:
    if added and (found := re.search(re.escape(added), text)):
        return found
    if table is None:
        return None
    lines = map(re.escape, table.split("\n"))
    return re.search(r"(?:\r?\n)?" + r"\r?\n".join(lines), text)


def _without(text: str, found: re.Match[str]) -> str | None:
    """None if keys were added to our table, since they would move to the table above it."""
    before = text[: found.start()]
    after = text[found.end() :]
    if _MARKER not in found[0]:
        # The first item of an inline list takes the comma after it along.
        is_first = before.rstrip().endswith("[")
        return before + (re.sub(r"^\s*,", "", after) if is_first else after)
    if re.match(_MORE_KEYS, after):
        return None
    has_line_end = before.endswith("\n") or after.startswith(("\n", "\r\n"))
    return f"{before}\n{after}" if before and after and not has_line_end else before + after


def _noted(draft: Draft, id: str, text: str, added: str) -> Draft:
    new_file = [{"keys": None, "was": None, "left": ""}] if draft.text is None else []
    rules = {**draft.note.get("rules", {}), id: {"keys": [], "value": added}}
    scaffolds = draft.note.get("scaffolds", new_file)
    return Draft(draft.path, text, {"rules": rules, "scaffolds": scaffolds})
