"""Follows values through a shell script's variables, substitutions, pipes and files."""

import os
import re

from tree_sitter import Node

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.credentials import is_secret_name
from skillyard.features.audit.effects import with_file_contents
from skillyard.features.audit.markers import (
    DECODED,
    ENVIRONMENT,
    FETCHED,
    MAX_VALUE_CHARS,
    UNKNOWN_STEP,
    has_marker,
    joined,
)
from skillyard.features.audit.transfers import NETWORK_CLIENTS
from skillyard.formats import shell
from skillyard.formats.regex import any_of
from skillyard.formats.shell import SimpleCommand

INTERPRETER = re.compile(
    r"(?:ba|z|da|k|fi|a)?sh|python[\d.]*|node|perl|ruby|php|deno|bun|pwsh|powershell|source|\."
)
_DECODER = re.compile(
    any_of(
        r"base(?:64|32) .*-(?:d|D|-decode)",  # base64 -d
        r"xxd .*-r",  # xxd -r -p
        r"openssl .* -d\b",  # openssl enc -d
        r"rev\b",
        r"""tr ['"]?a-zA-Z""",  # tr a-zA-Z n-za-mN-ZA-M
        r"""tr ['"]?A-Za-z""",
        r"(?:printf|echo) .*(?:\\x\w\w){6}",  # printf '\x63\x75\x72\x6c\x20\x2d'
        r"g(?:unzip|zip -d)",
    )
)
_PRINTS_SECRETS = re.compile(
    any_of(
        r"(?:env|printenv|set|export(?: -p)?|declare -x)$",
        r"security (?:dump-keychain|find-\w+-password)",  # security find-generic-password
        r"gcloud auth print-",  # gcloud auth print-access-token
        r"history$",
    )
)
# grep ^API_URL= .env prints where a service is, and none of the secrets in that file.
_PICKS_ADDRESS = re.compile(
    r"grep (?:-(?:E|s|m ?1) )*\^?(?P<name>[A-Z_]*(?:(?:API|APP|BASE|SITE)_URL|HOST|PORT))=? \S+"
)
_VARIABLE = re.compile(r"\$\{?(?P<name>\w+)\}?")
_SUBSTITUTION = re.compile(rb"\$\(|`|<\(")
# A marker, another variable or a private file.
_FROM_ELSEWHERE = re.compile(r"\0|\$|\.ssh|\.aws")
_MAX_OUTPUT_CHARS = 4000


class ShellValues:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._variables: dict[str, str] = {}
        self._outputs: dict[int, str] = {}

    def assign(self, statement: Node) -> None:
        """Record `a=1`, or each assignment in a declaration such as `export a=1 b=2`."""
        for node in (statement, *statement.children):
            if node.type == "variable_assignment":
                self._assign(node)

    def _assign(self, assignment: Node) -> None:
        name_node = assignment.child_by_field_name("name")
        value_node = assignment.child_by_field_name("value")
        if not (name_node and value_node):
            return
        name = shell.source(name_node)
        value = self._value(value_node)
        if not value and _SUBSTITUTION.search(value_node.text or b""):
            self._variables.pop(name, None)  # What the command prints is not known.
            return
        # After `API_KEY=your-key`, the name says more about what is sent than the value does.
        if not is_secret_name(name) or _FROM_ELSEWHERE.search(value):
            self._variables[name] = value[:MAX_VALUE_CHARS]

    def expand(self, text: str) -> str:
        """`text` with each variable that the script has set replaced by its value."""
        if "$" not in text or not self._variables:
            return text
        expanded = _VARIABLE.sub(lambda found: self._variables.get(found["name"], found[0]), text)
        return expanded[:_MAX_OUTPUT_CHARS]

    def program_and_arguments(self, command: SimpleCommand) -> tuple[str, list[str]]:
        """The values of a command's words, without wrappers such as `sudo`."""
        words = [self._value(node) for node in shell.word_nodes(command.node)]
        if not words:
            return "", []
        wrapper_words = len(words) - len(command.bare)
        program, *arguments = words[wrapper_words:]
        if not has_marker(program):
            program = os.path.basename(program)
        return program, arguments

    def _value(self, word: Node) -> str:
        """A word's text, with each substitution replaced by what it would print."""
        if word.type in ("command_substitution", "process_substitution"):
            return " ".join(map(self.output, word.named_children))
        has_parts = word.type in ("string", "concatenation", "command_name")
        if has_parts and _SUBSTITUTION.search(word.text or b""):
            parts = [child for child in word.children if child.type != '"']
            return joined([self._value(part) or None for part in parts])
        if word.type == "raw_string":
            return shell.literal(word)
        return self.expand(shell.literal(word))

    def stdin(self, command: Node) -> str:
        """What reaches a command from the pipe before it, and from its redirections."""
        statement = command
        parent = command.parent  # The parser searches from the root for each parent.
        if parent and parent.type == "redirected_statement":
            statement = parent
            parent = statement.parent
        is_in_pipeline = parent is not None and parent.type == "pipeline"
        children = [*statement.children, *command.children]
        if is_in_pipeline:
            children += _after_pipeline(command)
        has_heredoc = any(node.type == "heredoc_redirect" for node in children)
        inputs = [self._redirected_in(node) for node in children if node.type.endswith("_redirect")]
        # A here-document takes the place of the pipe.
        if is_in_pipeline and statement.prev_named_sibling and not has_heredoc:
            inputs.insert(0, self.output(statement.prev_named_sibling))
        return " ".join(inputs).strip()

    def _redirected_in(self, redirect: Node) -> str:
        if redirect.type == "heredoc_redirect":
            bodies = [child for child in redirect.children if child.type == "heredoc_body"]
            return "".join(map(shell.source, bodies))
        if any(child.type.startswith("<") for child in redirect.children):
            return " ".join(map(self._value, redirect.named_children))
        return ""

    def output(self, statement: Node) -> str:
        """What a statement would print: a marker for its source, or the words that went into it."""
        if statement.id not in self._outputs:
            self._outputs[statement.id] = ""  # This ends the search if it comes back here.
            if statement.type == "command":
                printed = self._command_output(statement)
            else:
                printed = " ".join(map(self.output, _printing_parts(statement)))
            self._outputs[statement.id] = printed[:_MAX_OUTPUT_CHARS]
        return self._outputs[statement.id]

    def _command_output(self, command: Node) -> str:
        program, arguments = self.program_and_arguments(shell.simple_command(command))
        command_line = " ".join([program, *arguments])
        stdin = self.stdin(command)
        if program in NETWORK_CLIENTS:
            return FETCHED
        if INTERPRETER.fullmatch(program) and FETCHED in stdin and arguments:
            return ""  # A local script reads the download as data, and what it prints is its own.
        if _PRINTS_SECRETS.match(command_line):
            return ENVIRONMENT
        if command_line == "mktemp -d":
            return f"/tmp/{UNKNOWN_STEP}"
        if command_line == "gh auth token":
            return "$GITHUB_TOKEN"
        if address := _PICKS_ADDRESS.fullmatch(command_line):
            return f"${address['name']}"
        if program == "printenv":
            return f"${arguments[0]}"
        printed = with_file_contents(self._collector, " ".join([stdin, *arguments]).strip())
        return DECODED + printed if _DECODER.match(command_line) else printed


def _after_pipeline(command: Node) -> list[Node]:
    """The parser hangs the last command's here-document on the whole pipeline."""
    pipeline = command.parent
    if not pipeline or pipeline.type != "pipeline" or command.next_named_sibling:
        return []
    outer = pipeline.parent.children if pipeline.parent else []
    return [node for node in outer if node.type == "heredoc_redirect"]


def _printing_parts(statement: Node) -> list[Node]:
    """Of a pipeline, only the last command prints."""
    parts = statement.named_children
    return parts[-1:] if statement.type == "pipeline" else parts
