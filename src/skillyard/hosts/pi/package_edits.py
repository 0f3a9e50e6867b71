"""Switches a whole package. pi has no flag for that, so its entry gets empty lists."""

import json
import os
from collections.abc import Iterator, Mapping

from skillyard.core.config.owned_rules import key_of, members_at, text_of
from skillyard.formats import jsonc_edits as edits
from skillyard.formats.jsonc import Member
from skillyard.hosts.pi.config import RESOURCE_TYPES
from skillyard.hosts.pi.filters import Filter
from skillyard.hosts.pi.plugins import EVERYTHING_OFF
from skillyard.records.editing import Draft, Switch, SwitchRequest
from skillyard.records.items import Json, Plugin

_KEY = "packages"
_ACTION = "replace"


def switches(plugin: Plugin, path: str, request: SwitchRequest) -> Iterator[Switch]:
    """`path` is the settings file to edit."""
    entry = plugin.options
    source = str(entry["source"] if isinstance(entry, Mapping) else entry)
    off: dict[str, Json]
    if plugin.enabled_by.path == path:
        off = {"source": source, **{type: [] for type in RESOURCE_TYPES}}
        yield Switch(path, (_KEY, request.item.id), source if request.turns_on else off)
    elif request.is_for_project and not request.turns_on:
        # A project can adjust the user's package, whose path then starts at the project's folder.
        is_relative = source.startswith(".") or (":" not in source and source[0] not in "~/")
        if is_relative:
            source = Filter(os.path.dirname(path)).relative(plugin.source)
        off = {"source": source, "autoload": False, **dict.fromkeys(RESOURCE_TYPES, EVERYTHING_OFF)}
        yield Switch(path, (_KEY,), off, "add")


def is_replacement(switch: Switch) -> bool:
    return switch.keys[0] == _KEY and switch.action == "set"


def is_noted(draft: Draft, note_id: str) -> bool:
    return bool(draft.note["rules"][note_id].get("action") == _ACTION)


def put(draft: Draft, switch: Switch) -> Draft:
    """The draft with `switch.value` in the place of the entry that has the same source."""
    text = draft.text or ""
    source = _source_in(switch.value)
    entries = (each for each in members_at(draft, _KEY) if _source_of(each) == source)
    entry = next(entries, None)
    if entry is None or json.loads(text_of(entry, text)) == switch.value:
        return draft
    value = json.dumps(switch.value, ensure_ascii=False)
    # A note's `value` is shown in diffs, and a source may hold a token.
    facts = {"keys": [_KEY], "value": '"source"', "action": _ACTION, "written": value}
    new = Draft(draft.path, edits.replace(text, entry.node, value), {"scaffolds": [], **draft.note})
    return new.with_facts(switch.note_id, facts | {"displaced": text_of(entry, text)})


def take(draft: Draft, note_id: str) -> Draft:
    """An entry that has been edited since stays as it is."""
    noted = draft.note["rules"][note_id]
    text = draft.text or ""
    for entry in members_at(draft, _KEY):
        if json.loads(text_of(entry, text)) == json.loads(noted["written"]):
            draft = draft._replace(text=edits.replace(text, entry.node, noted["displaced"]))
            break
    return draft.without_note(note_id)


def _source_in(entry: Json) -> Json:
    return entry["source"] if isinstance(entry, Mapping) else entry


def _source_of(entry: Member) -> object:
    fields = {key_of(member): member.node.value for member in entry.node.members}
    return fields.get("source", entry.node.value)
