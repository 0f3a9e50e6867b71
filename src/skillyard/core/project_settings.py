"""`skillyard.toml`: what a team has settled for its project."""

import os
from collections.abc import Collection
from typing import NamedTuple

from skillyard.errors import FileError, Place, did_you_mean
from skillyard.formats.tree import Map
from skillyard.system.environment import Environment

NAME = "skillyard.toml"


class SyncSettings(NamedTuple):
    """`skipped` are patterns for the originals that stay with their own host."""

    kinds: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()


class Acceptance(NamedTuple):
    """One finding that the team has looked at. `digest` ties it to the file as it was then."""

    code: str
    path: str
    digest: str
    reason: str


def budget(environment: Environment) -> int | None:
    """The most tokens that a request may carry."""
    most: int | None = _read(environment).get("budget")
    return most


def acceptances(environment: Environment) -> list[Acceptance]:
    entries = (entry for entry, _ in _read(environment).listed("accepted"))
    return [Acceptance(*(entry[key] for key in Acceptance._fields)) for entry in entries]


def named_hosts(environment: Environment, known: Collection[str]) -> list[str]:
    """The ids under `hosts`, each of which must be `known`."""
    return _among(_read(environment), "hosts", known, "host")


def sync_settings(environment: Environment, known_kinds: Collection[str]) -> SyncSettings:
    table = _read(environment).section("sync")
    kinds = _among(table, "kinds", known_kinds, "kind")
    return SyncSettings(tuple(kinds), tuple(table.get("skip", ())))


def _among(table: Map, key: str, known: Collection[str], noun: str) -> list[str]:
    for word, place in table.listed(key):
        if word not in known:
            help = did_you_mean(word, known) or f"choose from {', '.join(known)}"
            raise FileError(f"unknown_{noun}", f"there is no {noun} `{word}`", place, help)
    return list(dict.fromkeys(table.get(key, ())))


def _read(environment: Environment) -> Map:
    path = os.path.join(environment.project, NAME)
    if not environment.files.is_file(path):
        return Map()
    if environment.leaves(environment.project_folder_of(path), path):
        problem = "this is a link to a file outside the project"
        raise FileError("outside_project", problem, Place(path), "put the file itself here")
    from skillyard.formats.shapes import POSITIVE, TEXT, TEXTS, faults, list_of, matching, record
    from skillyard.formats.toml import parse_placed_toml

    settings = parse_placed_toml(environment.files.text(path), path)
    if isinstance(settings.get("sync"), list | str):
        help = 'write `[sync]` on a line of its own, and `kinds = ["all"]` below it'
        raise FileError("field_type", "`sync` is not a table", settings.place("sync"), help)
    reason = matching(r"(?s)\s*\S.*", "a reason")
    accepted = record(*Acceptance._fields, code=TEXT, path=TEXT, digest=TEXT, reason=reason)
    sync = record(kinds=TEXTS, skip=TEXTS)
    shape = record(hosts=TEXTS, budget=POSITIVE, sync=sync, accepted=list_of(accepted))
    if errors := faults(settings, shape, Place(path)):
        raise errors[0]
    return settings
