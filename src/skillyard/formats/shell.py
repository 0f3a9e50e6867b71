"""Shell scripts, parsed into the simple commands that they would run."""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Query, QueryCursor

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish", "ash"})
_WRAPPERS = frozenset(
    {
        "sudo",
        "doas",
        "env",
        "command",
        "builtin",
        "exec",
        "nohup",
        "time",
        "nice",
        "timeout",
        "xargs",
        "setsid",
    }
)
_WRAPPER_OPTION = re.compile(r"-.*|\w+=.*|\d+[smh]?|\{\}", re.DOTALL)
_WRAPPER_VALUED = {"sudo": ("-u", "-g"), "env": ("-u", "-C"), "timeout": ("-s",), "xargs": ("-I",)}
_STATEMENTS = """
    [(command) (declaration_command) (unset_command) (variable_assignment) (file_redirect)] @part
"""
_MOST_LAYERS = 5


class Simple(NamedTuple):
    """One command as it is written, and its words without quotes or leading assignments."""

    text: str
    words: tuple[str, ...]
    node: Node

    @property
    def bare(self) -> tuple[str, ...]:
        """The words without wrappers such as `sudo`, and the program without its folder."""
        words = list(self.words)
        while words and (wrapper := os.path.basename(words[0])) in _WRAPPERS:
            del words[0]
            while words and _WRAPPER_OPTION.fullmatch(words[0]):
                del words[: 1 + (words[0] in _WRAPPER_VALUED.get(wrapper, ()))]
        return (os.path.basename(words[0]), *words[1:]) if words else self.words

    @property
    def is_computed(self) -> bool:
        """Whether the program's name is known only when it runs."""
        return bool(self.bare) and bool(re.search(r"[$`*?{]", self.bare[0]))

    @property
    def inner_script(self) -> str | None:
        """Text that this command hands to a shell."""
        program, *rest = self.bare or ("",)
        if program in ("eval", "trap"):
            return " ".join(rest)
        flags = [index for index, word in enumerate(rest[:-1]) if re.fullmatch(r"-[a-z]*c", word)]
        return rest[flags[0] + 1] if flags and program in SHELLS | {"su"} else None


class Script(NamedTuple):
    """`writes` are the targets of redirections. `is_whole` is False if a part did not parse."""

    commands: list[Simple]
    writes: list[tuple[str, Node]]
    is_whole: bool


def parse(text: str, layers: int = _MOST_LAYERS) -> Script:
    """Every command, including those in substitutions and in `layers` of `sh -c` or `eval`."""
    parser, query = _tools()
    root = parser.parse(text.encode(errors="replace")).root_node
    commands, writes, is_whole = [], [], not root.has_error
    for node in sorted(
        QueryCursor(query).captures(root).get("part", []), key=lambda n: n.start_byte
    ):
        if node.type == "file_redirect":
            writes += [(target, node) for target in _written_by(node)]
        elif node.type != "variable_assignment" or _stands_alone(node):
            commands.append(simple(node))
    for inner in filter(None, [command.inner_script for command in commands if layers]):
        nested = parse(inner, layers - 1) if layers > 1 else Script([], [], False)
        commands, writes = commands + nested.commands, writes + nested.writes
        is_whole &= nested.is_whole
    return Script(commands, writes, is_whole)


def simple(node: Node) -> Simple:
    return Simple(source(node), tuple(map(literal, word_nodes(node))), node)


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def literal(node: Node) -> str:
    """A word without its quotes. Expansions stay as they are written."""
    text = source(node)
    if node.type in ("concatenation", "command_name"):
        return "".join(map(literal, node.children))
    if node.type in ("raw_string", "ansi_c_string"):
        return text.removeprefix("$")[1:-1]
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return re.sub(r"\\(.)", r"\1", text) if node.type == "word" else text


def enclosing(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


@cache
def _tools() -> tuple[Parser, Query]:
    language = Language(tree_sitter_bash.language())
    return Parser(language), Query(language, _STATEMENTS)


def word_nodes(node: Node) -> list[Node]:
    if node.type != "command":
        return [] if node.type == "variable_assignment" else node.children
    return [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]


def _stands_alone(assignment: Node) -> bool:
    return not assignment.parent or assignment.parent.type not in ("command", "declaration_command")


def _written_by(redirect: Node) -> list[str]:
    is_output = any(">" in child.type for child in redirect.children if not child.is_named)
    targets = map(literal, redirect.children_by_field_name("destination")[:1])
    return [t for t in targets if is_output and not re.fullmatch(r"\d+|-|/dev/(null|std\w+)", t)]
