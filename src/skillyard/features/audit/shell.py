"""Audits a shell script, command by command."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from skillyard.features.audit import effects
from skillyard.features.audit.certainty import note_command, reads_as_prose
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.markers import FETCHED, has_marker
from skillyard.features.audit.programs import check_program
from skillyard.features.audit.shell_spelling import respelled
from skillyard.features.audit.shell_values import INTERPRETER, ShellValues
from skillyard.features.audit.snippet import CodeReader, Snippet
from skillyard.formats import shell
from skillyard.formats.shell import Redirection, SimpleCommand

_MAX_DEPTH = 4
_RUN_URLS = ("deno", "bun", "node")
# `$ ` and `<file name>` are common in documentation, and are not shell.
_PROMPT_OR_PLACEHOLDER = re.compile(r"(?m)^[ \t]*\$ |<(?P<name>\w[\w .-]*\w)>")
_WORKFLOW_VALUE = re.compile(r"\$\{\{ ?(?!secrets)[\w.-]+ ?\}\}")  # ${{ github.workspace }}
_FORK_BOMB = re.compile(r"\(\)\s*\{\s*([\w:]+)\s*\|\s*\1\s*&")  # :(){ :|:& };:
_PROGRAM_NAME = re.compile(r"[\w.+-]+")
_CODE_FLAG = re.compile(r"-[a-z]*[ce]|-Command|--eval")  # bash -lc, node -e
_FUNCTION = re.compile(r"(?m)^[ \t]*(?:function )?([\w-]+) ?(?:\(\)|\{)")  # usage() {
_SOCKET_DEVICE = "/dev/(?:tcp|udp)/"
_REMOTE_SOCKET = rf"{_SOCKET_DEVICE}(?!(?:127\.0\.0\.1|localhost)/)"
# bash -c "echo > /dev/tcp/HOST/443" only asks whether the port is open.
_PORT_PROBE = re.compile(rf"""-c (["'])(?:echo ?|: ?)?[<>] ?{_SOCKET_DEVICE}[\w.${{}}/-]+\1""")


def read_shell(collector: Collector, snippet: Snippet, read_code: CodeReader) -> bool:
    """Returns whether all of the script parsed. `read_code` reads what an interpreter is given."""
    if collector.shell_depth > _MAX_DEPTH:
        return False
    collector.shell_depth += 1
    text = _without_prompts(snippet.text)
    collector.step(1 + text.count("|") + text.count("$("))
    script = shell.parse(text, layers=0)
    if not script.is_whole and (plainer := respelled(text)) != text:
        script = shell.parse(plainer, layers=0)
    collector.functions.update(_FUNCTION.findall(text))
    reader = _ShellReader(collector, read_code, is_inline=snippet.is_inline)
    parts: list[SimpleCommand | Redirection] = [*script.commands, *script.writes]
    for part in sorted(parts, key=lambda part: part.node.start_byte):
        collector.line = snippet.line_of(part.node.start_point.row)
        collector.step()
        # Past a syntax error, the parser may take the words of any text for commands.
        with collector.guessing(not script.is_whole):
            reader.read(part)
    if bomb := _FORK_BOMB.search(text):
        collector.line = snippet.line_of(text.count("\n", 0, bomb.start()))
        with collector.describing(_is_in_string(text, bomb.start())):
            collector.report("destructive", "starts a fork bomb")
    collector.shell_depth -= 1
    return script.is_whole


def _is_in_string(text: str, offset: int) -> bool:
    """A string that is handed to a shell is read again, as code."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.count('"') % 2 == 1 or line.count("'") % 2 == 1


def _without_prompts(text: str) -> str:
    if "${{" in text:
        text = _WORKFLOW_VALUE.sub("$VALUE", text)
    if "$ " in text or "<" in text:
        return _PROMPT_OR_PLACEHOLDER.sub(r"\g<name>", text)
    return text


class _ShellReader:
    def __init__(self, collector: Collector, read_code: CodeReader, *, is_inline: bool) -> None:
        self._collector = collector
        self._is_inline = is_inline
        self._read_code = read_code
        self._values = ShellValues(collector)

    def read(self, part: SimpleCommand | Redirection) -> None:
        if isinstance(part, Redirection):
            self._read_redirection(part)
        elif part.node.type == "command":
            self._read_command(part)
        else:
            self._values.assign(part.node)

    def _read_redirection(self, redirection: Redirection) -> None:
        body = _redirected_body(redirection.node)
        content = self._values.output(body) if body else ""
        if socket := re.match(f"{_SOCKET_DEVICE}(?P<host>[^/]+)", redirection.target):
            effects.check_send(self._collector, socket["host"], content)
        else:
            effects.check_write(self._collector, self._values.expand(redirection.target), content)

    def _read_command(self, command: SimpleCommand) -> None:
        collector = self._collector
        program, arguments = self._values.program_and_arguments(command)
        if not _PROGRAM_NAME.fullmatch(program):
            effects.check_eval(collector, program)  # The command is a substitution: $(curl ...)
            return
        if not reads_as_prose(command.words):
            note_command(collector, program, is_inline=self._is_inline)
        effects.check_run_file(collector, program)
        stdin = self._values.stdin(command.node)
        if program == "eval":
            self._read_nested("sh", " ".join(arguments))
        elif INTERPRETER.fullmatch(program):
            self._read_interpreter(program, arguments, stdin)
        else:
            check_program(collector, program, arguments, stdin)
        # Scripts open a local port to see whether a server is up.
        socket = _SOCKET_DEVICE if "-i" in arguments else _REMOTE_SOCKET
        if (program in shell.SHELLS or program == "exec") and _uses_socket(command.node, socket):
            effects.report_remote_shell(collector)

    def _read_interpreter(self, program: str, arguments: Sequence[str], stdin: str) -> None:
        """An interpreter takes its code from an argument, a module, standard input or a file."""
        for flag, code in pairwise(arguments):
            if _CODE_FLAG.fullmatch(flag):
                self._read_nested(program, code)
                return
        if "-m" in arguments:
            return
        operands = (word for word in arguments if word == "-" or not word.startswith("-"))
        script = next(operands, "-")
        if "-s" in arguments or script in ("-", "/dev/stdin"):
            self._read_nested(program, stdin)
            if "-i" in arguments and FETCHED in stdin:
                effects.report_remote_shell(self._collector)
        else:
            self._check_script_file(program, script)

    def _check_script_file(self, program: str, script: str) -> None:
        effects.check_eval(self._collector, script)  # bash <(curl ...)
        effects.check_run_file(self._collector, script)
        if program in _RUN_URLS and re.match(r"https?://", script):
            effects.check_eval(self._collector, FETCHED)

    def _read_nested(self, program: str, code: str) -> None:
        # Outside a shell, a download that is pasted into the middle of a script is only data.
        is_shell = program in shell.SHELLS or program in ("source", ".")
        if is_shell or code.lstrip().startswith("\0"):
            effects.check_eval(self._collector, code)
        if not has_marker(code):
            language = re.sub(r"[\d.]+$", "", program)  # python3.12 is python
            self._read_code(self._collector, language, Snippet.inline(code, self._collector.line))


def _redirected_body(redirect: Node) -> Node | None:
    """The statement whose output is redirected."""
    for node in shell.enclosing(redirect):
        if node.type == "redirected_statement":
            return node.child_by_field_name("body")
    return None


def _uses_socket(command: Node, socket: str) -> bool:
    """Whether the command, its redirections or its pipeline name one of bash's network devices."""
    statement = command
    if command.parent and command.parent.type in ("redirected_statement", "pipeline"):
        statement = command.parent
    return bool(re.search(socket, _PORT_PROBE.sub("", shell.source(statement))))
