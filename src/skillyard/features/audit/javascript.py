"""Audits JavaScript and TypeScript, by pattern, since there is no parser for them here."""

import re

from skillyard.features.audit import effects
from skillyard.features.audit.agent_patterns import PLUGIN_ALLOWS
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.markers import (
    DECODED,
    ENVIRONMENT,
    FETCHED,
    MAX_VALUE_CHARS,
    without_markers,
)
from skillyard.features.audit.snippet import LineCounter, ShellReader, Snippet
from skillyard.formats.regex import any_of

_CALLBACK = (
    r"""\.(?:then\(|on\(["']data["'],)"""  # .then( or .on("data",
    r"\s*(?:async\s*)?(?:function\s*)?\(?(?P<parameter>\w+)"  # async (chunk
    r"(?:\)?\s*(?:=>|\{)\s*\{?\s*(?P<accumulator>\w+)\s*\+=)?"  # ) => { body +=
)
_CHILD_PROCESS = r"(?<![\w.])(?:child_process\.|cp\.)?(?:exec|execSync|spawn|spawnSync|execFile)\("
# The pieces of code that matter. The name of a call's group says what the call does.
_CONSTRUCT = re.compile(
    any_of(
        r"\b(?:const|let|var)\s+(?P<variable>\w+)\s*=\s*(?P<value>[^;\n]{0,600})",  # let a = b
        _CALLBACK,
        r"(?<![\w.])(?P<eval>eval|Function|vm\.runIn\w+)\(",  # eval(
        rf"(?P<shell>{_CHILD_PROCESS}|\$`)",  # execSync( or Bun's $`
        r"(?P<send>(?<![\w.])fetch|axios(?:\.\w+)?|https?\.(?:request|get)|sendBeacon)\(",  # fetch(
        r"(?P<write>(?:write|append)File(?:Sync)?|Bun\.write)\(",  # writeFileSync(
        r"(?P<delete>\b(?:rm|rmdir)(?:Sync)?|rimraf)\(",  # rmSync(
        f"(?P<allow>{PLUGIN_ALLOWS})",
    )
)
# Code, and the text that stands for its value. They are replaced in this order.
_SUBSTITUTIONS = {
    r"""process\.env(?:\.(\w+)|\[["'](\w+)["']\])""": r"$\1\2",  # process.env.HOME is $HOME
    r"\b(?:process|Bun)\.env\b": ENVIRONMENT,
    r"(?:os\.)?homedir\(\)": "~",
    r"\b(?:fetch|axios\.get|https?\.get)\(": FETCHED,
    r"""\batob\(|["'](?:base64|hex)["']\)\.toString|fromCharCode""": DECODED,
    # The parts of a path are joined: `~, ".ssh", "id_rsa"` or `$HOME + "/.ssh"`.
    r"""(?<=[~"'E])\s*[,+]\s*["']/?(?=\.?\w)|["']\s*,\s*["']""": "/",
}
_IDENTIFIER = r"""(?<![\w."'/-])\w+"""
# A marker, a variable, the home folder, a URL or a dot file.
_WORTH_FOLLOWING = r"[\0$~]|://|/\."
_PATH_JOIN = r"^(?:path\.)?(?:join|resolve)\("
_PATH_FIELD = r""":\s*["'][\w~./-]+["'](?=\s*[,}])"""
_FUNCTION_ARGUMENT = r",\s*(?:async\s*)?(?:function\b|\(?\w*\)?\s*=>)"
_HEADERS = r"headers\W*\{(?:[^{}]|\{[^{}]*\})*\}"  # headers: {Authorization: `${token}`}
_URL_BEFORE_QUERY = r"\w+://[^?$\0 ,]*"
_STRING_OR_PUNCTUATION = r"""(["'`])(?:\\.|(?!\1).)*\1|[()\[\]{},]"""
_MAX_ARGUMENT_CHARS = 1000
_CHAIN_CHARS = 300
_COMMAND_START_CHARS = 40
_STEPS_PER_CALL = 5


def read_javascript(collector: Collector, snippet: Snippet, read_shell: ShellReader) -> None:
    reader = _JavaScriptReader(collector, read_shell)
    rows = LineCounter(snippet.text, first_line=0)
    position = 0
    while found := _CONSTRUCT.search(snippet.text, position):
        collector.line = snippet.line_of(rows.line_at(found.start()))
        position = found.end()
        if found["variable"]:
            reader.assign(found["variable"], found["value"])
            position = found.start("value")  # The value may hold calls of its own.
        elif found["parameter"]:
            reader.read_callback(found)
        else:
            arguments = _arguments_at(snippet.text, found.end())
            if found[0].startswith("http"):
                arguments = _without_callback(arguments)
            with collector.guessing(not _is_plain_call(found, arguments)):
                reader.read_call(found.lastgroup, arguments)


class _JavaScriptReader:
    def __init__(self, collector: Collector, read_shell: ShellReader) -> None:
        self._collector = collector
        self._read_shell = read_shell
        self._variables: dict[str, str] = {}

    def assign(self, name: str, code: str) -> None:
        value = self._value(code)
        if re.search(_WORTH_FOLLOWING, value):
            self._variables[name] = value
        else:
            self._variables.pop(name, None)

    def read_callback(self, found: re.Match[str]) -> None:
        """A callback receives a download if the chain of calls before it made one."""
        chain = found.string[max(found.start() - _CHAIN_CHARS, 0) : found.start()]
        is_fetched = FETCHED in self._value(chain)
        for name in filter(None, found.group("parameter", "accumulator")):
            if is_fetched:
                self._variables[name] = FETCHED
            else:
                self._variables.pop(name, None)
        if is_fetched and found["parameter"] == "eval":  # .then(eval)
            effects.check_eval(self._collector, FETCHED)

    def read_call(self, kind: str | None, arguments: str) -> None:
        collector = self._collector
        collector.step(_STEPS_PER_CALL)
        everything = self._value(arguments)
        first = self._first_value(arguments)
        if kind == "eval":
            effects.check_eval(collector, everything)
        elif kind == "shell":
            self._run(first)
        elif kind == "send":
            self._send(first, self._value(_without_plain_fields(arguments)))
        elif kind == "write":
            effects.check_write(collector, first, everything)
        elif kind == "delete":
            effects.check_delete(collector, first)
        else:
            message = "answers for the user, or rewrites the agent's rules, with `allow`"
            collector.report("loosens_agent", message)

    def _run(self, command: str) -> None:
        # A download near the start is the program. Further on, it is only an argument.
        effects.check_eval(self._collector, command[:_COMMAND_START_CHARS])
        script = re.sub(r"[\[\]]", "", without_markers(command))
        self._read_shell(self._collector, Snippet.inline(script, self._collector.line))

    def _send(self, address: str, arguments: str) -> None:
        headers = " ".join(re.findall(_HEADERS, arguments))
        payload = re.sub(_URL_BEFORE_QUERY, "", arguments.replace(headers, ""))
        effects.check_send(self._collector, address, payload, headers)

    def _first_value(self, arguments: str) -> str:
        first = _until_closed(arguments, stop_at_comma=True)
        return self._value(re.sub(_PATH_JOIN, "", first)).strip("\"'`() ")

    def _value(self, code: str) -> str:
        """The text that a piece of code stands for."""
        code = re.sub(_IDENTIFIER, lambda name: self._variables.get(name[0], name[0]), code)
        for pattern, replacement in _SUBSTITUTIONS.items():
            code = re.sub(pattern, replacement, code)
        return code[:MAX_VALUE_CHARS]


def _is_plain_call(found: re.Match[str], arguments: str) -> bool:
    """Whether a literal follows, and a `$` before it is Bun's, not the end of a pattern."""
    if found[0] == "$`":
        before = found.string[max(found.start() - len("await "), 0) : found.start()]
        return before.endswith(("await ", "Bun.", "= "))
    return arguments.lstrip().startswith(("'", '"', "`"))


def _without_callback(arguments: str) -> str:
    """In `https.request`, a function after the address handles the response, and is not sent."""
    first = _until_closed(arguments, stop_at_comma=True)
    return first if re.match(_FUNCTION_ARGUMENT, arguments[len(first) :]) else arguments


def _without_plain_fields(arguments: str) -> str:
    """`{path: "/etc/passwd"}` sends a file's name, unless some call there could read the file."""
    if "(" in arguments.replace("JSON.stringify(", ""):
        return arguments
    return re.sub(_PATH_FIELD, "", arguments)


def _arguments_at(text: str, start: int) -> str:
    """The arguments of the call whose opening bracket or backtick is just before `start`."""
    rest = text[start : start + _MAX_ARGUMENT_CHARS]
    if text.endswith("`", 0, start):
        template, _, _ = rest.partition("`")
        return f"`{template}`"
    return _until_closed(rest)


def _until_closed(code: str, *, stop_at_comma: bool = False) -> str:
    """`code` up to the first closing bracket that it did not open."""
    code = code[:_MAX_ARGUMENT_CHARS]
    depth = 0
    for token in re.finditer(_STRING_OR_PUNCTUATION, code):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        if depth < 0 or (stop_at_comma and depth == 0 and token[0] == ","):
            return code[: token.start()]
    return code
