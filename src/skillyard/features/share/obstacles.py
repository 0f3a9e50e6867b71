"""What keeps a part from being installed, whether it is new or a newer version."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillyard.core.lock_keys import VALUE, Key
from skillyard.errors import SkillyardError
from skillyard.features.share.discovery import Item, Source
from skillyard.features.share.imports import CODE_SORTS, imported_by
from skillyard.features.share.installation import Installation
from skillyard.features.share.trying import trials_for
from skillyard.features.share.value_slot import Value, route_of
from skillyard.formats.bundle import joined

_MEND = "ask its author to mend that"
_PICK = "if you want that, add it with --pick NAME"
_SURROGATE = "[\ud800-\udfff]"


class Obstacle(NamedTuple):
    """`is_choice` if nothing is wrong with the part, and it only waits for the user's word."""

    reason: str
    help: str | None = None
    is_choice: bool = False


class Obstacles:
    """`stored` is the source as the lock has it. What `is_picked` may loosen the user's rules."""

    def __init__(self, work: Installation, source: Source, stored: str, *, is_picked: bool) -> None:
        self._work = work
        self._installed = work.installed
        self._source = source
        self._stored = stored
        self._is_picked = is_picked

    def of(self, items: Sequence[Item]) -> dict[str, Obstacle]:
        found = {}
        for item in items:
            try:
                if obstacle := self._of_one(item):
                    found[item.key] = obstacle
            except SkillyardError as error:
                found[item.key] = Obstacle(str(error), error.help)
        for host in {Key.of(item.key).host for item in items}:
            own = [item for item in items if Key.of(item.key).host == host]
            found = self._of_files(host, own) | found
        return found

    def _of_one(self, item: Item) -> Obstacle | None:
        key = Key.of(item.key)
        if key.is_value:
            return self._of_value(key, item)
        if key.sort in CODE_SORTS and not key.is_plugin:
            tree = self._source.tree
            for wanted in imported_by(key, item.path, tree, self._installed.shelves[key.host]):
                if self._is_anothers(wanted.key):
                    place = self._installed.path(wanted.key)
                    return Obstacle(
                        f"it needs its own {place}, and another is there", "move that away"
                    )
        return None

    def _is_anothers(self, key: str) -> bool:
        entry = self._installed.entries.get(key)
        if entry:
            return entry.source != self._stored
        slot = self._installed.slot(key)
        return not self._installed.is_ours(key) and bool(slot.read([slot.main]))

    def _of_value(self, key: Key, item: Item) -> Obstacle | None:
        slot = self._installed.slot(item.key)
        assert isinstance(slot, Value)
        file = item.files[VALUE]
        text = file.data.decode(errors="surrogatepass")
        value = json.loads(text)
        if re.search(_SURROGATE, item.key + text):
            return Obstacle("it holds half of a character", _MEND)
        if not isinstance(value, dict if key.sort == "mcp" else str):
            return Obstacle("its entry is not of the form that the host reads", _MEND)
        if self._is_anothers(item.key):
            if slot.read([VALUE]) == item.files:
                return Obstacle("your config already has the same", is_choice=True)
            help = "take that out to get this one"
            return Obstacle("your config has another entry for this", help, is_choice=True)
        if key.sort != "rules" and (needed := self._local_file(item.path, text)):
            return Obstacle(f"it needs `{needed}`, which lies in its source", "set it up by hand")
        texts = {slot.path: slot.text_with(file)}
        if reason := trials_for(self._work, key.host).faults(texts).get(slot.path):
            return Obstacle(reason, _MEND)
        return None if self._is_picked else self._of_rule(key, value, texts)

    def _of_rule(self, key: Key, value: object, texts: Mapping[str, str | None]) -> Obstacle | None:
        shelf = self._installed.shelves[key.host].values[key.sort]
        if shelf.effect_of is None:
            return None
        if shelf.effect_of(route_of(shelf, key.name), value) == "allow":
            reason = "this rule allows something, and only rules that tighten are taken"
            return Obstacle(reason, _PICK, is_choice=True)
        if shelf.has_lists:
            return None
        trials = trials_for(self._work, key.host)
        if not trials.can_start():
            return Obstacle("it cannot be held against your rules while your config stops the host")
        if rule := trials.softened_by_config(texts):
            return Obstacle(f"this rule would soften {rule}", _PICK, is_choice=True)
        if rule := trials.overruling(texts):
            return Obstacle(
                f"this rule would be overruled by {rule}", "move that one up", is_choice=True
            )
        return None

    def _local_file(self, path: str, text: str) -> str | None:
        """A file of the source that a server's command or a package's version names."""
        words = [word for word in re.findall(r"[\w./-]+", text) if "." in word or "/" in word]
        folders = (self._source.folder, posixpath.dirname(path))
        paths = (joined(folder, word) for word in words for folder in folders)
        return next((path for path in paths if path and self._source.tree.exists(path)), None)

    def _of_files(self, host: str | None, items: Sequence[Item]) -> dict[str, Obstacle]:
        """Agents, commands and plugins are tried together, since a plugin may depend on another."""
        owners = {}
        texts = {}
        for item in items:
            key = Key.of(item.key)
            if key.is_plugin or key.sort in ("agents", "commands"):
                slot = self._installed.slot(item.key)
                for name, file in item.files.items():
                    texts[slot.locate(name)] = file.data.decode(errors="surrogateescape")
                    # A fault in one of a plugin's parts costs only that part.
                    if not (key.is_plugin and name.endswith(".md")):
                        owners[slot.locate(name)] = item.key
        if not texts:
            return {}
        trials = trials_for(self._work, host)
        faults = trials.faults(texts)
        found = {owners[path]: Obstacle(faults[path]) for path in faults if path in owners}
        sound = {path: text for path, text in texts.items() if path not in faults}
        for path, rule in ({} if self._is_picked else trials.softened_by_agents(sound)).items():
            found[owners[path]] = Obstacle(
                f"its own rules would soften {rule}", _PICK, is_choice=True
            )
        return found
