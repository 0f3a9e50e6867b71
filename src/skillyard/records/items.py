"""Items: the things that a host gives an agent, and what each of them runs or reaches."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from skillyard.errors import NOWHERE, Place
from skillyard.records.commands import Command
from skillyard.records.instructions import Source
from skillyard.records.offers import Offer
from skillyard.records.rules import Agent, Effect
from skillyard.records.skills import Builtin, SkillFile

# A `setting` is any other part of a config that runs or reaches something, such as a formatter.
Kind = Literal["skill", "instruction", "command", "agent", "hook", "mcp", "plugin", "setting"]
# The kinds that users name, and what a message calls each.
NOUNS: dict[Kind, str] = {
    "skill": "skill",
    "instruction": "instruction file",
    "command": "command",
    "agent": "subagent",
    "hook": "hook",
    "mcp": "MCP server",
    "plugin": "plugin",
}
# A named tuple compiles each annotation that is in quotes as a whole, which is slow to start.
Json: TypeAlias = str | int | float | bool | Sequence["Json"] | Mapping[str, "Json"] | None

# `skillyard trust` prints these words, and they are part of each digest in the trust list.
RunKind = Literal[
    "MCP server",
    "config",
    "formatter",
    "hook",
    "language server",
    "locked source",
    "outside file",
    "plugin",
    "provider",
    "reference",
    "setting",
    "shell",
    "shell block",
    "test check",
    "tool",
    "url",
]


class Run(NamedTuple):
    """One thing that an item runs or reaches. Trust covers it, and the audit reads it."""

    kind: RunKind
    # What `trust` shows. It is part of the digest, so other reports print `summary`.
    name: str
    place: Place
    # All that the config says about it. A change to this ends trust.
    definition: Json = None
    # What it runs, as a shell would be given it.
    command: str | None = None
    # Where the command's relative paths and variables may lead, besides the working folder.
    folders: tuple[str, ...] = ()
    # A file or folder of code that the host loads.
    code: str | None = None

    @property
    def summary(self) -> str:
        """The name, without the words of its command that could be credentials."""
        if self.command is None:
            return self.name
        from skillyard.formats.command_secrets import redacted

        label, opening, command = self.name.partition(" (runs ")
        if not opening:
            return redacted(self.name)
        return f"{label}{opening}{redacted(command.removesuffix(')'))})"


class Hook(NamedTuple):
    event: str
    matcher: str | None


class Server(NamedTuple):
    """An MCP server. It has a command if it is local, and a URL if not."""

    command: str | None
    url: str | None


class PluginApi(NamedTuple):
    """How Skillyard's own runner must call a JavaScript plugin."""

    # Which entry to call in a plugin that has both `setup` and `server`.
    prefers_setup: bool
    # What `setup` plugins call our tools and their arguments.
    renamed: Json
    # The npm package that plugins import, and expect the host to supply.
    helpers: str


class Plugin(NamedTuple):
    """`source` is a path or a package's name. Without an `api`, only the host can run it.

    `scope` is the host's own word for where it is installed, if it has one.
    """

    source: str
    options: Json = None
    is_tool: bool = False
    api: PluginApi | None = None
    marketplace: str | None = None
    version: str | None = None
    scope: str | None = None
    enabled_by: Place = NOWHERE


class Subagent(NamedTuple):
    """An agent that the model may hand work to, in a host whose agents have no rules of ours.

    Unless it `has_only_these` tools, it has all. `limits` are its other limits, as written.
    """

    tools: tuple[str, ...] = ()
    model: str | None = None
    has_only_these: bool = False
    limits: tuple[str, ...] = ()


class Setting(NamedTuple):
    value: Json


Record = (
    SkillFile | Builtin | Source | Command | Agent | Subagent | Hook | Server | Plugin | Setting
)


class Item(NamedTuple):
    kind: Kind
    id: str
    place: Place
    # The project folder that supplies it. None if it is the user's own, or built in.
    project_folder: str | None
    record: Record
    # The files and folders that are its own.
    files: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    # The id of the plugin that brings it.
    plugin: str | None = None
    description: str | None = None
    # Skills and instructions have none. Their listing and their order say what the model gets.
    offer: Offer = Offer()


class ItemInfo(NamedTuple):
    """A registered item, as one agent sees it.

    `tokens` and `characters` are what it adds to every request, and None if only running tells.
    `note` says why it is off or not listed, or what the host cuts.
    `marketplace`, `version` and `enabled_by` are a plugin's.
    `source`, `pin` and `owner` are from the lock, if Skillyard installed it.
    """

    kind: Kind
    id: str
    location: str
    line: int | None
    scope: str
    plugin: str | None
    effect: Effect
    listed: bool
    tokens: int | None
    characters: int | None
    note: str | None = None
    marketplace: str | None = None
    version: str | None = None
    enabled_by: str | None = None
    source: str | None = None
    pin: str | None = None
    owner: str | None = None
