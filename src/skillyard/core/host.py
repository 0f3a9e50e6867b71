"""What a host is: a few facts, and functions that read its files as it would."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from skillyard.errors import NOWHERE, Diagnostic, FileError, Place
from skillyard.records.commands import Command, CommandStyle
from skillyard.records.items import Scope
from skillyard.records.models import Provider
from skillyard.records.rules import Agent, Rule
from skillyard.records.skills import Skill

if TYPE_CHECKING:
    from skillyard.core.config.reader import ConfigReader


class Scan(NamedTuple):
    """How a host searches one root for skills.

    With `every_file`, each Markdown file at any depth is one, named by its path. A folder with a
    subfolder named in `companions` is passed to the host's `read_companions`.
    """

    depth: int = 1_000
    dot_folders: bool = True
    skipped: tuple[str, ...] = ()
    nested: bool = True
    flat_files: bool = False
    least_depth: int = 0
    linked_files: bool = True
    most_folders: int | None = None
    every_file: bool = False
    companions: tuple[str, ...] = ()


class Root(NamedTuple):
    """A folder of skills.

    `owner` is the project folder that holds or names it, and None if it is the user's own.
    `off` says why the host does not read it here.
    """

    path: str
    scan: Scan
    project_folder: str | None
    named_by: Place | None = None
    off: str | None = None
    is_download: bool = False

    @property
    def scope(self) -> Scope:
        return "project" if self.project_folder else "user"


class Header(NamedTuple):
    """What a host makes of a skill file.

    `hidden` says why it stays out of the catalog, and `fault` what the host misreads in it.
    """

    id: str
    name: str
    description: str | None
    hidden: str | None = None
    fault: FileError | None = None


class Builtin(NamedTuple):
    """A skill inside the host's program. The summary is ours; `tokens` is measured there."""

    id: str
    summary: str
    tokens: int


class Source(NamedTuple):
    """An instruction file or a URL, and who vouches for it. `text` is set if it is altered."""

    location: str
    project_folder: str | None
    named_by: Place = NOWHERE
    text: str | None = None


class Catalog(NamedTuple):
    """An index of skills behind a URL.

    `kept_copy` gets an entry's name and version, and gives the host's own cached folder if the
    host would use that and not download it again.
    """

    source: Source
    scan: Scan
    kept_copy: Callable[[str, str | None], str | None]


class Extension(NamedTuple):
    """Code or an endpoint that the host would use: a `plugin`, a `tool`, an `mcp` server."""

    kind: str
    name: str
    place: Place
    project_folder: str | None
    settings: Any = None


class Setup(NamedTuple):
    """A host's whole configuration, with every layer merged.

    `roots` come weakest first. A deny among `vetoes` refuses a load but leaves the skill listed,
    and one among `removals` takes it out of the registry.

    Given a skill's id and file, `spellings` gives the subjects under which rules see it, and
    `hides` a reason to leave it out of the catalog. `fit` applies the catalog's budget.
    `builtins` replaces the host's usual ones.
    """

    roots: Sequence[Root]
    agents: Mapping[str, Agent]
    default_agent: str
    instructions: Callable[[list[Diagnostic]], list[Source]]
    catalogs: Sequence[Catalog] = ()
    commands: Mapping[str, Command] = {}
    extensions: Sequence[Extension] = ()
    vetoes: Sequence[Rule] = ()
    removals: Sequence[Rule] = ()
    nested_instructions: Sequence[str] = ()
    model: str | None = None
    providers: Mapping[str, Provider] = {}
    command_folders: Sequence[str] = ()
    aliases: Callable[[str, str], Sequence[str]] | None = None
    hides: Callable[[str, str, Root], str | None] | None = None
    fit: Callable[[list[Skill]], list[Skill]] | None = None
    builtins: Sequence[Builtin] | None = None


class Host(NamedTuple):
    """`read_header` gets a file's bytes and path, and raises FileError if the host drops it.

    `control` names the module that defines its `SWITCH`. `own_skills` is its folder for a
    project's skills, and `body_limit` the lines and bytes at which it cuts a skill.
    `catalog_frame` counts the characters around the catalog's entries.

    `read_companions` gives the headers that other files add or change, and notes those files.
    With `merges_links`, two paths to one file are one skill.
    """

    id: str
    title: str
    configure: Callable[["ConfigReader"], Setup]
    read_header: Callable[[bytes, str], Header]
    read_body: Callable[[bytes], str]
    catalog_entry: Callable[[str, str, str, str], str]
    control: str
    own_skills: str
    catalog_frame: int
    body_limit: tuple[int, int] | None = None
    shares_config_with: Sequence[str] = ()
    commands: CommandStyle = CommandStyle()
    plugin_style: Mapping[str, Any] = {}
    builtins: Sequence[Builtin] = ()
    collisions: Literal["shadowed", "race", "race_in_root", "listed"] = "shadowed"
    merges_links: bool = False
    can_ask: bool = True
    read_companions: (
        Callable[
            [Root, list[str], Mapping[str, Header], Callable[[str], object]], dict[str, Header]
        ]
        | None
    ) = None
    sends_empty_instructions: bool = False
