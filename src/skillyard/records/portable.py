"""What an item means, in no host's own words. `sync` reads one host's form, and writes another's.

Each form has a `gist`, which is equal wherever the item does the same thing. `looser_than` names a
restriction of the original that it lacks. `left_out` are the original's fields that do not travel.
"""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple, cast, get_args

from skillyard.formats.bundle import File


class PortableSkill(NamedTuple):
    """Its `files` are read only once it is to be copied."""

    is_manual: bool
    files: Mapping[str, File] = {}
    left_out: tuple[str, ...] = ()

    @property
    def gist(self) -> Hashable:
        return None

    def looser_than(self, original: "PortableSkill") -> str | None:
        return _MANUAL if original.is_manual and not self.is_manual else None


class Placeholder(NamedTuple):
    """The typed word at `position`, from 1. With `takes_rest`, all that follow it too."""

    position: int
    takes_rest: bool = False


ALL_ARGUMENTS = Placeholder(1, takes_rest=True)


class ShellBlock(NamedTuple):
    """With `is_quoted`, the host keeps the shell from reading an argument as code."""

    parts: tuple[str | Placeholder, ...]
    is_quoted: bool = False


TemplatePart = str | Placeholder | ShellBlock


class PortableCommand(NamedTuple):
    """`attached` are the files that the text brings in as `@path`.

    `private_mentions` are those that it would bring in, and that are secret or lie elsewhere.
    """

    template: tuple[TemplatePart, ...]
    description: str | None = None
    hint: str | None = None
    attached: tuple[str, ...] = ()
    private_mentions: tuple[str, ...] = ()
    is_manual: bool = True
    is_subtask: bool = False
    # The subagent that runs it, under its own limits.
    subagent: str | None = None
    left_out: tuple[str, ...] = ()

    @property
    def placeholders(self) -> list[Placeholder]:
        inner = (part.parts if isinstance(part, ShellBlock) else (part,) for part in self.template)
        return [part for parts in inner for part in parts if isinstance(part, Placeholder)]

    @property
    def blocks(self) -> list[ShellBlock]:
        return [part for part in self.template if isinstance(part, ShellBlock)]

    @property
    def gist(self) -> Hashable:
        """Hosts differ in whether the last placeholder takes any words that are left over."""
        last = max((each.position for each in self.placeholders), default=0)
        has_one_form = len({each for each in self.placeholders if each.position == last}) == 1

        def plain(part: TemplatePart) -> Hashable:
            if isinstance(part, ShellBlock):
                return tuple(map(plain, part.parts))
            if isinstance(part, Placeholder):
                return part.position if has_one_form and part.position == last else part
            return part

        return tuple(map(plain, self.template))

    def looser_than(self, original: "PortableCommand") -> str | None:
        if original.is_manual and not self.is_manual:
            return _MANUAL
        if original.subagent and not self.subagent:
            return f"the limits of the agent `{original.subagent}`"
        if _quotes_arguments(original) and not _quotes_arguments(self):
            return "the quotes that keep a shell from running its arguments"
        if attached := set(self.private_mentions) - set(original.private_mentions):
            return f"that `@{min(attached)}` is only text, and attaches no file"
        return None


# `other` stands for every tool that is not named here, those of MCP servers among them.
Ability = Literal[
    "read",
    "grep",
    "glob",
    "edit",
    "shell",
    "fetch",
    "web search",
    "skill",
    "delegate",
    "other",
]


EVERY_ABILITY: frozenset[Ability] = frozenset(get_args(Ability))


class ServerTool(NamedTuple):
    """One tool of an MCP server, or with `*` all of them."""

    server: str
    tool: str


class PortableAgent(NamedTuple):
    """`server_tools` are those that it may use although it lacks the ability `other`."""

    prompt: str
    description: str
    abilities: frozenset[Ability]
    server_tools: frozenset[ServerTool] = frozenset()
    most_turns: int | None = None
    is_manual: bool = False
    left_out: tuple[str, ...] = ()

    @property
    def is_limited(self) -> bool:
        return self.abilities != EVERY_ABILITY

    @property
    def gist(self) -> Hashable:
        return self.prompt

    def looser_than(self, original: "PortableAgent") -> str | None:
        if gained := self.abilities - original.abilities:
            return f"the limit on its tools ({', '.join(sorted(gained))})"
        if "other" not in original.abilities and self.server_tools - original.server_tools:
            return "the limit on its tools (those of MCP servers)"
        most = original.most_turns
        if most and (self.most_turns is None or self.most_turns > most):
            return f"the limit of {most} turns"
        return _MANUAL if original.is_manual and not self.is_manual else None


class Variable(NamedTuple):
    """A reference to an environment variable."""

    name: str
    default: str | None = None


# A value in a server's entry.
Phrase = tuple[str | Variable, ...]


class PortableServer(NamedTuple):
    """It has a `command` or a `url`. With `only_tools`, the model gets no other tool of it."""

    command: tuple[Phrase, ...] = ()
    variables: Mapping[str, Phrase] = {}
    folder: str | None = None
    url: Phrase = ()
    headers: Mapping[str, Phrase] = {}
    is_sse: bool = False
    only_tools: frozenset[str] | None = None
    barred_tools: frozenset[str] = frozenset()
    left_out: tuple[str, ...] = ()

    @property
    def gist(self) -> Hashable:
        maps = (frozenset(self.variables.items()), frozenset(self.headers.items()))
        return self.command, self.folder, self.url, maps

    def offers(self, tool: str) -> bool:
        is_listed = self.only_tools is None or tool in self.only_tools
        return is_listed and tool not in self.barred_tools

    def looser_than(self, original: "PortableServer") -> str | None:
        # The empty name stands for any tool that neither entry names.
        named = {"", *(self.only_tools or ()), *original.barred_tools}
        is_looser = any(self.offers(tool) and not original.offers(tool) for tool in named)
        return "the limit on its tools" if is_looser else None


Portable = PortableSkill | PortableCommand | PortableAgent | PortableServer


def lost_restriction(copy: Portable, original: Portable) -> str | None:
    """For two forms of one kind."""
    assert type(copy) is type(original)
    return copy.looser_than(cast(Any, original))


class PortableText(NamedTuple):
    """An instruction file. `body` is without its frontmatter.

    It holds for `folder` and all below. With `patterns`, which are globs that start at the
    project's top, it holds only for the files that match.
    """

    path: str
    body: str
    folder: str
    patterns: tuple[str, ...] = ()


_MANUAL = "the mark that keeps the model from calling it"


def _quotes_arguments(command: PortableCommand) -> bool:
    return any(block.is_quoted for block in command.blocks)
