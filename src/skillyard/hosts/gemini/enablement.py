"""extension-enablement.json, which switches each extension by the working folder."""

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import NOWHERE, FileError, Place
from skillyard.formats import wildcard
from skillyard.formats.tree import Map, Seq
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.strict_json import read_object


class Enablement:
    def __init__(self, reader: ConfigReader) -> None:
        folder = wildcard.normal(reader.environment.cwd).strip("/")
        self._folder = f"/{folder}/" if folder else "/"
        try:
            self._entries = read_object(reader, layout.enablement(reader.environment)) or Map()
            _check(self._entries)
        except FileError as error:
            reader.report(error, "the host ignores the file, so every extension is on", "warning")
            self._entries = Map()

    def decide(self, name: str) -> tuple[bool, Place]:
        """Whether it is on, and the line that says so. The last match decides; `!` disables."""
        for override, place in reversed(self._entries.section(name).listed("overrides")):
            if covers(override.removeprefix("!"), self._folder):
                return not override.startswith("!"), place
        return True, NOWHERE


def _check(entries: Map) -> None:
    for name, _, place in entries.entries():
        overrides = entries.section(name).get("overrides")
        if not (isinstance(overrides, Seq) and all(isinstance(each, str) for each in overrides)):
            problem = f"`{name}.overrides` must be a list of text"
            raise FileError("field_type", problem, place, "correct the entry, or delete it")


def covers(pattern: str, folder: str) -> bool:
    """`folder` ends in a slash. Only `*` is special, and it takes a slash before it along.

    So `/a/*/b/` covers `/a/x/y/b/` and also `/a/b/`.
    """
    *stems, last = pattern.split("*")
    # Each offset in `folder` at which the rest of the pattern may begin.
    starts = {0}
    for stem in stems:
        bare = stem.removesuffix("/")
        ends = {start + len(bare) for start in starts if folder.startswith(bare, start)}
        runs = [start + len(stem) for start in starts if folder.startswith(stem, start)]
        starts = ends.union(range(min(runs), len(folder) + 1)) if runs else ends
    return folder.endswith(last) and len(folder) - len(last) in starts
