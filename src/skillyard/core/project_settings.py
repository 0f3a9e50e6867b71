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
    from skillyard.formats.shapes import TEXTS, faults, record
    from skillyard.formats.toml import parse_placed_toml

    settings = parse_placed_toml(environment.files.text(path), path)
    if isinstance(settings.get("sync"), list | str):
        help = 'write `[sync]` on a line of its own, and `kinds = ["all"]` below it'
        raise FileError("field_type", "`sync` is not a table", settings.place("sync"), help)
    shape = record(hosts=TEXTS, sync=record(kinds=TEXTS, skip=TEXTS))
    if errors := faults(settings, shape, Place(path)):
        raise errors[0]
    return settings
