"""What a host did in past conversations."""

from typing import NamedTuple


class Load(NamedTuple):
    """One past load. `skill` is an id or a skill's folder, and `time` is in seconds."""

    skill: str
    cwd: str
    time: float
    times: int = 1


class History(NamedTuple):
    """`folders` are those that the host has had a conversation in."""

    folders: set[str]
    loads: list[Load]
