"""Remembers what a host makes of some files, such as its subagents, until they change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from skillyard.core.config.reader import ConfigReader
from skillyard.system.cache import Compute

Parsed = TypeVar("Parsed")


def remembered(
    reader: ConfigReader,
    topic: str,
    paths: Sequence[str],
    parse: Compute[Parsed],
) -> Parsed:
    """What `parse` makes of these files and folders, as for `Cache.remembered`.

    The reader comes to depend on all that `parse` looked at, so a server notices a change.
    """
    if any(map(reader.environment.files.differs_from_disk, paths)):
        return parse(reader.stamps, None)
    return _through_cache(reader, f"{topic} {paths}", {"": parse})[""]


def remembered_each(
    reader: ConfigReader, topic: str, paths: Iterable[str], parses: Mapping[str, Compute[Parsed]]
) -> dict[str, Parsed]:
    """The same for many small sets of files, such as those of each plugin. `paths` has them all."""
    if not parses:
        return {}
    if any(map(reader.environment.files.differs_from_disk, paths)):
        return {name: parse(reader.stamps, None) for name, parse in parses.items()}
    return _through_cache(reader, f"{topic} {reader.environment.cwd}", parses)


def _through_cache(
    reader: ConfigReader, topic: str, parses: Mapping[str, Compute[Parsed]]
) -> dict[str, Parsed]:
    cache = reader.environment.cache
    parsed = cache.remembered_each(topic, parses)
    for stamps in cache.used:
        reader.stamps.present.update(stamps.present)
        reader.stamps.absent += stamps.absent
    return parsed
