"""What a host decides about skills. The defaults are what most hosts do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import FileError
from skillyard.records.instructions import Source
from skillyard.records.rules import Rule
from skillyard.records.skills import Builtin, Copies, Root, Scan, Skill, SkillFile
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.core.skills.search import Sifter
    from skillyard.records.items import Run


class Header(NamedTuple):
    """What a host makes of a skill file.

    `hidden` says why it stays out of the catalog, and `fault` what the host misreads in it.
    """

    id: str
    name: str
    description: str | None
    hidden: str | None = None
    fault: FileError | None = None


class Companions(NamedTuple):
    """What a scan of `root` found, for a host that also reads files beside its skills."""

    root: Root
    folders: Sequence[str]
    headers: Mapping[str, Header]
    files: Files
    stamps: Stamps

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None. The scan is made again when that file changes."""
        try:
            return self.files.read(path, stamps=self.stamps)
        except FileError:
            return None


class Collision(NamedTuple):
    """The files that share one id, weakest first. The last one answers to the id."""

    files: Sequence[SkillFile]
    outcome: Copies
    # Those that get an entry in the catalog.
    listed: Sequence[SkillFile]


class SkillIndex(NamedTuple):
    """An index of skills behind a URL.

    `kept_copy` gets an entry's name and version, and gives the host's own cached folder if the
    host would use that and not download it again.
    """

    source: Source
    scan: Scan
    kept_copy: Callable[[str, str | None], str | None]
    # From an entry's name and files, why the host drops it.
    refusal: Callable[[str, Sequence[str]], str | None]


class BodyLimit(NamedTuple):
    """Where a host cuts the text of a skill that it loads."""

    lines: int
    size: int


class Catalog(NamedTuple):
    """The list of skills that the model gets with every request."""

    # The text of one entry, from a skill's id, name, description and location.
    entry: Callable[[str, str, str, str], str]
    # The length of the text around the entries.
    frame_characters: int
    builtins: Sequence[Builtin] = ()
    # Cuts the list down to the host's budget, if it has one.
    fit: Callable[[list[Skill]], list[Skill]] | None = None
    # What a user would not expect of the entries, as a sentence without its full stop.
    remark: str | None = None


class SkillPolicy(ABC):
    """`roots` come weakest first.

    What the `read_` methods give is cached, so it must depend on files and the root alone.
    """

    body_limit: BodyLimit | None = None
    # Whether two paths to one file are one skill.
    merges_links = False
    # A root at this path in a folder below the working folder is added once a file there is read,
    # unless git ignores it.
    nested_root: str | None = None

    def __init__(self, roots: Sequence[Root], indexes: Sequence[SkillIndex] = ()) -> None:
        self.roots = roots
        self.indexes = indexes

    @abstractmethod
    def read_header(self, data: bytes, path: str) -> Header:
        """Raises FileError if the host drops the file."""

    @abstractmethod
    def read_body(self, data: bytes) -> str: ...

    def as_loaded(self, body: str, file: SkillFile) -> str:
        """The body with whatever the host fills in when a model loads it. Nothing is run."""
        return body

    def read_companions(self, found: Companions) -> dict[str, Header]:
        """The headers that files beside the skills add or change, by path."""
        return {}

    def read_named(self, root: Root, files: Files, stamps: Stamps) -> dict[str, Header]:
        """The headers at `root.scan.named`, by path and weakest first. It stamps what it reads."""
        return {}

    def sifter(self, root: Root, files: Files, stamps: Stamps) -> "Sifter | None":
        """For a host that passes over more than a `Scan` can say. It stamps what it reads."""
        return None

    def admit(self, by_root: list[list[SkillFile]]) -> list[list[SkillFile]]:
        """The files that count. Roots may overlap, and the first one to reach a file keeps it."""
        known: set[str] = set()
        admitted = []
        for files in by_root:
            if files and not files[0].root.scan.named:
                files = [file for file in files if file.location not in known]
                known.update([file.location for file in files])
            admitted.append(files)
        return admitted

    def hidden_reason(self, file: SkillFile) -> str | None:
        """Why the config keeps this skill out of the catalog."""
        return None

    def refuses_to_model(self, file: SkillFile) -> bool:
        """Whether what hides this skill also stops a model that asks for it by its id."""
        return False

    def removed_by(self, id: str) -> Rule | None:
        """The rule that takes this skill out of the registry altogether."""
        return None

    def collision(self, files: Sequence[SkillFile]) -> Collision:
        """Settles which of several files with one id the model gets. They come as found."""
        return Collision(files, "shadowed", files[-1:])

    def with_final_ids(self, files: list[SkillFile]) -> list[SkillFile]:
        """The files to register, for a host in which one file's id depends on the others."""
        return files

    def alias_group(self, file: SkillFile) -> str | None:
        """With `merges_links`, two paths to one file are one skill only in the same group."""
        return None

    def plugin_of(self, file: SkillFile) -> str | None:
        return file.root.owner.id if file.root.owner else None

    def runs(self, file: SkillFile) -> Sequence["Run"]:
        """What the host itself runs when it loads this skill."""
        return ()
