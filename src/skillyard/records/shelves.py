"""Shelves: where a host keeps each sort of part that a source may bring, and in what form."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map

# The keys that lead to a value in a JSON file. In a list, the last one is the member itself.
Route = tuple[str, ...]


class FileShelf(NamedTuple):
    """`form` matches a part's path in a host's folder in a source, and has the group `name`."""

    folder: str
    form: str = ""
    # Matches the names that must not go here, since the host would take them for something else.
    refused: str = ""


class ValueShelf(NamedTuple):
    """Entries below `route` in a JSON file. A new one goes in the last of `paths` that exists."""

    paths: Sequence[str]
    route: Route
    # The files that hold them in a source. `{home}` stands for the host's folder there.
    sources: Sequence[str]
    # The text that a new file starts from.
    blank: str = "{\n}\n"
    # The entries that the host supplies itself.
    supplied: Collection[str] = ()
    # For rules: the effect of the value at a route, or None if that is no rule.
    effect_of: Callable[[Route, Any], str | None] | None = None
    # Whether rules are members of lists. If not they are keys, of which the last match wins.
    has_lists: bool = False


class Published(NamedTuple):
    """A plugin that a source offers. `declared` is what its marketplace says of its parts.

    It lies in `folder` of that source or, with a `url`, of another repository.
    """

    name: str
    folder: str
    declared: Mapping[str, Any] = {}
    url: str | None = None
    ref: str | None = None
    # Why it cannot be had.
    fault: str | None = None


class SourceFiles(Protocol):
    def exists(self, path: str) -> bool: ...

    def json(self, path: str) -> Map:
        """Empty if there is no such file. Raises FileError if it is broken."""


class PluginForm(Protocol):
    """How a host's plugins are published, and the form in which it loads one from a folder."""

    @property
    def manifest(self) -> str: ...

    def published(self, source: SourceFiles, folder: str) -> list[Published]: ...

    def skill_places(self, source: SourceFiles, plugin: Published) -> tuple[list[str], bool]:
        """The folders that are, or hold, its skills; and whether it names them one by one."""

    def standalone(self, plugin: Published, files: Bundle) -> Bundle:
        """Its files, such that the host loads them without the marketplace."""


class Shelves(NamedTuple):
    """`host` is what a lock's keys call their owner, and `home` is its folder in a project.

    The maps are by sort.
    """

    host: str | None
    home: str
    files: Mapping[str, FileShelf] = {}
    values: Mapping[str, ValueShelf] = {}
    # Whether an agent or a command with this frontmatter is surely written for this host.
    claims: Callable[[Map], bool] = lambda fields: False
    # Its settings that cannot be installed one by one, with the files that hold them in a source.
    other_settings: Mapping[str, Sequence[str]] = {}
    # The folders in its own that it reads, and that Skillyard does not fill.
    other_folders: Sequence[str] = ()
    # The instruction file that it reads, where that is not the one that others read.
    instructions: str | None = None
    plugins: PluginForm | None = None

    @property
    def homes(self) -> list[str]:
        """The host's folder in a source. A repository of dotfiles often leaves out its dot."""
        plain = self.home.removeprefix(".")
        return [self.home, plain, f".config/{plain}"]
