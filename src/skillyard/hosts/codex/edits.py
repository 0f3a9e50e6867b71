"""Adds one table to config.toml and takes it out again, leaving every other byte."""

import json
import re

from skillyard.errors import FileError, Place
from skillyard.hosts.codex.config import parse_toml
from skillyard.records.control import Draft

_MARKER = "# skillyard"
_PUBLIC = r"(?:\[\[skills\.config\]\]|\[mcp_servers\.skillyard\])(?: # skillyard)?|enabled = \w+|"


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def block(header: str, *lines: str) -> str:
    return "".join(f"{line}\n" for line in (f"{header} {_MARKER}", *lines))


def put(draft: Draft, id: str, table: str) -> Draft:
    """The draft with `table` at its end. Raises FileError if the file cannot take it there."""
    text = draft.text or ""
    added = ("\n" * bool(text) + table).replace("\n", "\r\n" if "\r\n" in text else "\n")
    parse_toml(text + added, draft.path)
    return _noted(draft, id, text + added, added)


def put_inline(draft: Draft, id: str) -> Draft:
    """A rule as one more item of `config = [...]`."""
    import tomlkit

    text = draft.text or ""
    document = tomlkit.parse(text.removeprefix("\ufeff"))
    rules = document.get("skills", {}).get("config")
    if not isinstance(rules, list):
        problem = "`skills` is written inline, and cannot take a rule"
        raise FileError("not_editable", problem, Place(draft.path), "write it as a [skills] table")
    rules.append(tomlkit.value(f"{{ name = {quoted(id)}, enabled = false }}"))
    new = "\ufeff" * text.startswith("\ufeff") + tomlkit.dumps(document)
    start = next((n for n, char in enumerate(text) if char != new[n]), len(text))
    return _noted(draft, id, new, new[start : start + len(new) - len(text)])


def take(draft: Draft, id: str, table: str) -> list[tuple[Place, Draft]]:
    """The note finds what we added. If that is lost, the marker does."""
    text, rules = draft.text or "", dict(draft.note.get("rules", {}))
    added = rules.pop(id, {}).get("value")
    forms = [re.escape(added)] if added else []
    forms += [r"(?:\r?\n)?" + r"\r?\n".join(map(re.escape, table.split("\n")))] * bool(table)
    if not (found := next(filter(None, (re.search(form, text) for form in forms)), None)):
        return []
    before, after = text[: found.start()], text[found.end() :]
    if _MARKER in found[0] and re.match(r"(?:\s*#.*\n)*+\s*+[^\s\[]", after):
        return []  # Keys were added to our table, and would move to the one above it.
    joint = "\n" * bool(
        _MARKER in found[0] and before and after and "\n" not in (before[-1], after.lstrip("\r")[0])
    )
    if before.rstrip().endswith("[") and _MARKER not in found[0]:
        after = re.sub(r"^\s*,", "", after)
    is_ours = bool(draft.note.get("scaffolds"))
    left = before + joint + after
    note = {**draft.note, "rules": rules} if rules else {}
    place = Place(draft.path, text.count("\n", 0, found.start() + 2) + 1)
    return [(place, Draft(draft.path, None if is_ours and not left else left, note))]


def redacted(text: str) -> str:
    """Only the lines of our own tables, and the rules' names, are shown."""
    lines, is_ours = [], False
    for line in text.splitlines():
        is_ours = line.endswith(_MARKER) if line.lstrip().startswith("[") else is_ours
        is_public = is_ours and re.match(r"\[|(?:name|command|args|env_vars) = ", line)
        inline = "".join(re.findall(r'\{ name = "[^"]*", enabled = false \}', line))
        lines.append(line if is_public or re.fullmatch(_PUBLIC, line) else f"...{inline}")
    return "".join(f"{line}\n" for line in lines)


def _noted(draft: Draft, id: str, text: str, added: str) -> Draft:
    made = [{"keys": None, "was": None, "left": ""}] if draft.text is None else []
    rules = {**draft.note.get("rules", {}), id: {"keys": [], "value": added}}
    return Draft(draft.path, text, {"rules": rules, "scaffolds": draft.note.get("scaffolds", made)})
