"""What the words after `audit` or `check` stand for: paths, or the ids of items."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.core.lookup import bare_name
from skillyard.core.view import View
from skillyard.errors import UsageError, did_you_mean
from skillyard.records.items import NOUNS, Item, Plugin
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within


class Words(NamedTuple):
    paths: list[str]
    ids: list[str]


class Subjects(NamedTuple):
    """What some ids stand for in one host. `dropped` has the skill files that it refuses."""

    items: list[Item]
    dropped: list[str]
    unknown: list[str]


def sorted_words(words: Iterable[str | os.PathLike[str]], environment: Environment) -> Words:
    """A word is a path if something is there, or if no id could be written that way."""
    paths = []
    ids = []
    for word in words:
        is_id = isinstance(word, str) and not (os.path.isabs(word) or word.startswith((".", "~")))
        if is_id and not environment.files.is_taken(environment.resolve(os.fspath(word))):
            ids.append(os.fspath(word))
        else:
            paths.append(word)
    return Words(environment.existing(paths), ids)


def subjects_of(view: View, ids: Sequence[str]) -> Subjects:
    """Every item with one of these ids. A plugin's id, or its bare name, takes all its parts."""
    subjects = Subjects([], [], [])
    everything = list(Inventory(view).items()) if ids else []
    for id in ids:
        plugins = [i for i in everything if i.kind == "plugin" and id in (i.id, bare_name(i.id))]
        owners = {plugin.id for plugin in plugins}
        items = [i for i in everything if i.plugin in owners or (i.id == id and i.kind in NOUNS)]
        items = [*plugins, *(item for item in items if item not in plugins)]
        dropped = list(_dropped_skills(view, id, list(plugin_folders(plugins).values())))
        subjects.items.extend(item for item in items if item not in subjects.items)
        subjects.dropped.extend(dropped)
        if not (items or dropped):
            subjects.unknown.append(id)
    return subjects


def unknown_word(word: str, view: View) -> UsageError:
    known = [item.id for item in Inventory(view).items(*NOUNS)]
    problem = f"`{word}` is neither a path nor the id of anything in {view.host.title}"
    help = did_you_mean(word, known) or "`skillyard list --kind all` gives the ids"
    return UsageError(problem, code="path_missing", help=help)


def plugin_folders(items: Iterable[Item]) -> dict[str, str]:
    """Where each plugin's files are, by its id."""
    folders: dict[str, str] = {}
    for item in items:
        if isinstance(item.record, Plugin) and item.offer.lost != "shadowed":
            places = (item.record.source, *item.files)
            if folder := next(filter(os.path.isabs, places), None):
                folders.setdefault(item.id, folder)
    return folders


def _dropped_skills(view: View, id: str, folders: Sequence[str]) -> Iterator[str]:
    """A skill that the host refuses has no id, so it goes by its folder's name."""
    for found in view.registry.diagnostics:
        if found.severity == "error" and found.path:
            is_named = found.path.endswith(os.path.join(os.sep, id, SKILL_FILE))
            if is_named or any(is_within(found.path, folder) for folder in folders):
                yield found.path
