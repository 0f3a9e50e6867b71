"""Shell scripts, parsed into the simple commands that they would run."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Query, QueryCursor

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish", "ash"})

# Programs that run the rest of their command line, and those of their options that take a value.
_WRAPPERS = {
    "builtin": (),
    "command": (),
    "doas": (),
    "env": ("-u", "-C"),
    "exec": (),
    "nice": (),
    "nohup": (),
    "setsid": (),
    "sudo": ("-u", "-g"),
    "time": (),
    "timeout": ("-s",),
    "xargs": ("-I",),
}
# A flag, NAME=value, a duration such as 30s, or the {} of xargs.
_WRAPPER_OPTION = re.compile(r"-.*|\w+=.*|\d+[smh]?|\{\}", re.DOTALL)
# The 1 of 2>&1, the - of >&-, /dev/null and /dev/stderr.
_NOT_A_FILE = r"\d+|-|/dev/(null|std\w+)"
_PARTS_QUERY = """
    [(command) (declaration_command) (unset_command) (variable_assignment) (file_redirect)] @part
"""
_MAX_LAYERS = 5


class SimpleCommand(NamedTuple):
    """One command as it is written, and its words without quotes or leading assignments."""

    text: str
    words: tuple[str, ...]
    node: Node

    @property
    def bare(self) -> tuple[str, ...]:
        """The words without wrappers such as `sudo`, and the program without its folder."""
        words = list(self.words)
        while words and os.path.basename(words[0]) in _WRAPPERS:
            _drop_wrapper(words)
        if not words:
            return self.words  # A wrapper with nothing to wrap is itself the program.
        program, *arguments = words
        return (os.path.basename(program), *arguments)

    @property
    def is_computed(self) -> bool:
        """Whether the program's name is known only when it runs."""
        words = self.bare
        return bool(words and re.search(r"[$`*?{]", words[0]))

    @property
    def inner_script(self) -> str | None:
        """The text that this command hands to a shell, as `eval` and `sh -c` do."""
        program, *arguments = self.bare or ("",)
        if program in ("eval", "trap"):
            return " ".join(arguments)
        if program in SHELLS or program == "su":
            for flag, script in pairwise(arguments):
                if re.fullmatch(r"-[a-z]*c", flag):
                    return script
        return None


class Redirection(NamedTuple):
    """Output that goes to the file `target`."""

    target: str
    node: Node


class Script(NamedTuple):
    """`is_whole` is False if a part did not parse, or was nested too deeply."""

    commands: list[SimpleCommand]
    writes: list[Redirection]
    is_whole: bool


def parse(text: str, layers: int = _MAX_LAYERS) -> Script:
    """Every command, including those in substitutions and in `layers` of `sh -c` or `eval`."""
    outer = _parse_layer(text)
    if layers == 0:
        return outer
    commands = list(outer.commands)
    writes = list(outer.writes)
    is_whole = outer.is_whole
    for command in outer.commands:
        inner_script = command.inner_script
        if not inner_script:
            continue
        if layers == 1:
            is_whole = False
            continue
        inner = parse(inner_script, layers - 1)
        commands += inner.commands
        writes += inner.writes
        is_whole = is_whole and inner.is_whole
    return Script(commands, writes, is_whole)


def _parse_layer(text: str) -> Script:
    parser, query = _parser_and_query()
    root = parser.parse(text.encode(errors="replace")).root_node
    parts = QueryCursor(query).captures(root).get("part", [])
    commands = []
    writes = []
    for node in sorted(parts, key=lambda node: node.start_byte):
        if node.type == "file_redirect":
            target = _written_file(node)
            if target is not None:
                writes.append(Redirection(target, node))
        elif node.type != "variable_assignment" or _stands_alone(node):
            commands.append(simple_command(node))
    return Script(commands, writes, is_whole=not root.has_error)


def simple_command(node: Node) -> SimpleCommand:
    return SimpleCommand(source(node), tuple(map(literal, word_nodes(node))), node)


def word_nodes(node: Node) -> list[Node]:
    if node.type == "command":
        return [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    if node.type == "variable_assignment":
        return []
    return node.children


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def literal(node: Node) -> str:
    """A word without its quotes and escapes. Expansions stay as they are written."""
    if node.type in ("concatenation", "command_name"):
        return "".join(map(literal, node.children))
    text = source(node)
    if node.type in ("raw_string", "ansi_c_string"):  # 'text' or $'text'
        return text.removeprefix("$")[1:-1]
    if node.type == "string":  # "text", where a backslash escapes only four characters
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    if node.type == "word":
        return re.sub(r"\\(.)", r"\1", text)
    return text


def enclosing(node: Node) -> Iterator[Node]:
    """The nodes around this one, from its parent outward."""
    while node.parent:
        node = node.parent
        yield node


@cache
def _parser_and_query() -> tuple[Parser, Query]:
    language = Language(tree_sitter_bash.language())
    return Parser(language), Query(language, _PARTS_QUERY)


def _drop_wrapper(words: list[str]) -> None:
    """Remove the wrapper at the start of `words`, and its options."""
    wrapper = os.path.basename(words.pop(0))
    while words and _WRAPPER_OPTION.fullmatch(words[0]):
        option = words.pop(0)
        if words and option in _WRAPPERS[wrapper]:
            words.pop(0)


def _stands_alone(assignment: Node) -> bool:
    return not assignment.parent or assignment.parent.type not in ("command", "declaration_command")


def _written_file(redirect: Node) -> str | None:
    is_output = any(">" in child.type for child in redirect.children if not child.is_named)
    destinations = redirect.children_by_field_name("destination")
    if not (is_output and destinations):
        return None
    target = literal(destinations[0])
    return None if re.fullmatch(_NOT_A_FILE, target) else target
