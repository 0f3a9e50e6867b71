"""Reads shell for the audit: follows values through pipes, substitutions, variables and files."""

import os
import re
from collections.abc import Sequence

from tree_sitter import Node

from skillyard.features.audit import knowledge
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.knowledge import DECODED, ENVIRONMENT, FETCHED
from skillyard.features.audit.programs import judge_program, transfer
from skillyard.formats import shell
from skillyard.formats.shell import Simple

_INTERPRETER = re.compile(
    r"(?:ba|z|da|k|fi|a)?sh|python[\d.]*|node|perl|ruby|php|deno|bun|pwsh|powershell|source|\."
)
_DECODER = re.compile(
    r"base(?:64|32) .*-(?:d|D|-decode)|xxd .*-r|openssl .* -d\b|rev\b|tr ['\"]?a-zA-Z|tr ['\"]?A-Za-z|(?:printf|echo) .*(?:\\x\w\w){6}|g(?:unzip|zip -d)"
)
_DUMPS = re.compile(
    r"(?:env|printenv|set|export(?: -p)?|declare -x)$|security (?:dump-keychain|find-\w+-password)|gcloud auth print-|history$"
)
_MOST_DEPTH = 4


def read_shell(
    collector: Collector, text: str, first_line: int, *, is_one_place: bool = False
) -> bool:
    """Whether it all parsed. With `is_one_place`, every deed is reported at `first_line`."""
    if collector.depth > _MOST_DEPTH:
        return False
    collector.depth += 1
    # Prompts and `<placeholders>` are common in documentation, and are not shell.
    text = (
        re.sub(r"(?m)^\s*\$ |<([\w][\w .-]*\w)>", lambda found: found[1] or "", text)
        if "$ " in text or "<" in text
        else text
    )
    collector.step(1 + text.count("|") + text.count("$("))
    script, reader = shell.parse(text, layers=0), _Reader(collector)
    steps: list[tuple[Simple | str, Node]] = [
        *((c, c.node) for c in script.commands),
        *script.writes,
    ]
    for item, node in sorted(steps, key=lambda step: step[1].start_byte):
        collector.line = first_line + (0 if is_one_place else node.start_point.row)
        collector.step()
        if isinstance(item, Simple):
            reader.command(item)
        else:
            reader.redirection(item, node)
    if re.search(r"\(\)\s*\{\s*([\w:]+)\s*\|\s*\1\s*&", text):
        collector.report("destructive", "starts a fork bomb")
    collector.depth -= 1
    return script.is_whole


class _Reader:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._variables: dict[str, str] = {}
        self._outputs: dict[int, str] = {}

    def command(self, command: Simple) -> None:
        collector, node = self._collector, command.node
        if node.type != "command":
            for assignment in (
                n for n in (node, *node.children) if n.type == "variable_assignment"
            ):
                self._assign(assignment)
            return
        program, *rest = self._words(command) or [""]
        if not re.fullmatch(r"[\w.+-]+", program):
            collector.evaluates(program)
            return
        collector.note("commands", program)
        collector.executes(program)
        piped = self._input(node)
        if program == "eval":
            self._code(" ".join(rest))
        elif _INTERPRETER.fullmatch(program):
            self._interpreter(program, rest, piped)
        else:
            judge_program(collector, program, rest, piped)
        whole = shell.source(
            node.parent
            if node.parent and node.parent.type in ("redirected_statement", "pipeline")
            else node
        )
        if re.search(r"/dev/(?:tcp|udp)/", whole) and (
            program in shell.SHELLS or program == "exec"
        ):
            collector.report("remote_shell", "connects a shell to another machine")

    def redirection(self, target: str, node: Node) -> None:
        statement = next(
            (n for n in shell.enclosing(node) if n.type == "redirected_statement"), None
        )
        body = statement and statement.child_by_field_name("body")
        content = self._output(body) if body else ""
        if socket := re.match(r"/dev/(?:tcp|udp)/([^/]+)", target):
            self._collector.sends(socket[1], content)
        else:
            self._collector.writes(self._expanded(target), content)

    def _assign(self, assignment: Node) -> None:
        name, value = (assignment.child_by_field_name(field) for field in ("name", "value"))
        if name and value and not knowledge.SECRET_NAME.search(key := shell.source(name)):
            self._variables[key] = self._value(value)[:2000]
        elif name and value and re.search(r"\0|\$|\.ssh|\.aws", worth := self._value(value)):
            self._variables[shell.source(name)] = worth[:2000]

    def _interpreter(self, program: str, words: Sequence[str], piped: str) -> None:
        flag = next(
            (
                n
                for n, word in enumerate(words[:-1])
                if re.fullmatch(r"-[a-z]*[ce]|-Command|--eval", word)
            ),
            None,
        )
        operands = [word for word in words if word == "-" or not word.startswith("-")]
        if flag is not None:
            self._code(words[flag + 1], program)
        elif "-m" in words:
            return
        elif "-s" in words or not operands or operands[0] in ("-", "/dev/stdin"):
            self._code(piped, program)
            if "-i" in words and FETCHED in piped:
                self._collector.report("remote_shell", "connects a shell to another machine")
        else:
            self._collector.evaluates(operands[0])
            self._collector.executes(operands[0])
            if re.match(r"https?://", operands[0]):
                self._collector.evaluates(FETCHED)

    def _code(self, code: str, program: str = "sh") -> None:
        from skillyard.features.audit.readers import read_code

        # Data that is piped or pasted into a script is not itself run, unless it is the script.
        if program in shell.SHELLS or program in ("source", ".") or re.match(r"\s*\0", code):
            self._collector.evaluates(code)
        if "\0" not in code:
            read_code(
                self._collector,
                re.sub(r"[\d.]+$", "", program),
                code,
                self._collector.line,
                is_one_place=True,
            )

    def _words(self, command: Simple) -> list[str]:
        nodes = shell.word_nodes(command.node)
        values = tuple(map(self._value, nodes))
        skipped = len(values) - len(command.bare)
        return (
            [
                os.path.basename(values[skipped])
                if "\0" not in values[skipped]
                else values[skipped],
                *values[skipped + 1 :],
            ]
            if values
            else []
        )

    def _expanded(self, text: str) -> str:
        if "$" not in text or not self._variables:
            return text
        return re.sub(
            r"\$\{?(\w+)\}?", lambda found: self._variables.get(found[1], found[0]), text
        )[:4000]

    def _value(self, node: Node) -> str:
        """A word's text, with each substitution replaced by what it would print."""
        if node.type in ("command_substitution", "process_substitution"):
            return " ".join(map(self._output, node.named_children))
        if node.type in ("string", "concatenation", "command_name") and re.search(
            rb"\$\(|`|<\(", node.text or b""
        ):
            return "".join(self._value(child) for child in node.children if child.type != '"')
        return (
            shell.literal(node)
            if node.type == "raw_string"
            else self._expanded(shell.literal(node))
        )

    def _input(self, node: Node) -> str:
        """What reaches a command's standard input."""
        holder = node.parent if node.parent and node.parent.type == "redirected_statement" else node
        fed = [
            self._fed(r) for r in (*holder.children, *node.children) if r.type.endswith("_redirect")
        ]
        earlier = (
            holder.prev_named_sibling
            if holder.parent and holder.parent.type == "pipeline"
            else None
        )
        return " ".join([*([self._output(earlier)] if earlier else []), *fed]).strip()

    def _fed(self, redirect: Node) -> str:
        if redirect.type == "heredoc_redirect":
            return "".join(
                shell.source(child) for child in redirect.children if child.type == "heredoc_body"
            )
        is_input = any(child.type.startswith("<") for child in redirect.children)
        return " ".join(map(self._value, redirect.named_children)) if is_input else ""

    def _output(self, node: Node) -> str:
        """What a statement would print: where it came from, and the words that went into it."""
        if node.id not in self._outputs:
            self._outputs[node.id] = ""
            self._outputs[node.id] = self._printed(node)[:4000]
        return self._outputs[node.id]

    def _printed(self, node: Node) -> str:
        if node.type != "command":
            parts = node.named_children
            return " ".join(map(self._output, parts[-1:] if node.type == "pipeline" else parts))
        program, *rest = self._words(shell.simple(node)) or [""]
        line, piped = " ".join([program, *rest]), self._input(node)
        if transfer(program, rest):
            return FETCHED
        if _INTERPRETER.fullmatch(program) and FETCHED in piped and rest:
            return ""  # A local script read the download as data; what it prints is its own.
        if _DUMPS.match(line):
            return ENVIRONMENT
        tokens = {"gh auth token": "$GITHUB_TOKEN"} | (
            {line: f"${rest[0]}"} if program == "printenv" else {}
        )
        return (DECODED if _DECODER.match(line) else "") + (
            tokens.get(line) or self._collector.contents(" ".join([piped, *rest]).strip())
        )
