"""Instruction files."""

from typing import NamedTuple

from skillyard.errors import NOWHERE, Place
from skillyard.records.scope import Scope


class Trigger(NamedTuple):
    """The model reads a file below `folder` that matches one of `patterns`, if there are any."""

    folder: str
    patterns: tuple[str, ...] = ()


class Source(NamedTuple):
    """A file or a URL that a host reads. `text` is set if the host alters what it finds there."""

    location: str
    project_folder: str | None
    named_by: Place = NOWHERE
    text: str | None = None
    plugin: str | None = None
    # What the host calls this kind of file, if its markup says so.
    label: str = ""
    # Set if the host holds the file back at the start.
    when: Trigger | None = None


class Instruction(NamedTuple):
    """One standing instruction file."""

    source: str
    scope: Scope
    tokens: int
