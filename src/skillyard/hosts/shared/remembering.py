"""Remembers what a host makes of some files, such as its subagents, until they change."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from skillyard.core.config.reader import ConfigReader
from skillyard.system.stamps import Stamps

Parsed = TypeVar("Parsed")


def remembered(
    reader: ConfigReader,
    topic: str,
    paths: Sequence[str],
    parse: Callable[[Stamps, Parsed | None], Parsed],
) -> Parsed:
    """What `parse` makes of these files and folders, as for `Cache.remembered`.

    The reader comes to depend on all that `parse` looked at, so a server notices a change.
    """
    environment = reader.environment
    if any(map(environment.files.differs_from_disk, paths)):
        return parse(reader.stamps, None)
    cache = environment.cache
    parsed = cache.remembered(f"{topic} {paths}", parse)
    [stamps] = cache.used
    reader.stamps.present.update(stamps.present)
    reader.stamps.absent += stamps.absent
    return parsed
