"""What well-known Python functions do with their arguments, and what they return."""

import re
from typing import NamedTuple

from skillyard.features.audit import effects
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.markers import DECODED, FETCHED, UNKNOWN_STEP, joined, without_markers
from skillyard.features.audit.snippet import ShellReader, Snippet
from skillyard.formats.regex import any_of

_HTTP_CLIENT = r"(?:requests|httpx|aiohttp|urllib3|\w*session|\w*client)"
_HTTP_REQUEST = re.compile(
    any_of(
        rf"{_HTTP_CLIENT}\.(?:get|post|put|patch|request)",  # requests.post
        r"urllib\.request\.(?:urlopen|Request|urlretrieve)",
        r"urlopen",
    ),
    re.IGNORECASE,
)
_SOCKET_SEND = re.compile(
    any_of(
        r".*\.(?:sendall|sendto|sendmail|storbinary)",  # smtp.sendmail
        r"(?!\w*session\.).*\.send_message",  # An agent's session takes a prompt, and no file.
        r"(?:s|sock\w*|conn\w*)\.(?:send|request)",  # sock.send
    )
)
_DECODER = re.compile(
    any_of(
        r".*(?:b(?:16|32|64|85)decode|a85decode|decodebytes)",  # base64.b64decode
        r".*(?:unhexlify|fromhex|decompress)",  # bytes.fromhex
        r"codecs\.decode",
        r"marshal\.loads",
    )
)
_RUNS_PROGRAM = re.compile(
    r"os\.(?:system|popen|exec\w+|startfile)|subprocess\.\w+|pty\.spawn|runpy\.run_path"
)
_EVALUATES = ("exec", "eval", "builtins.exec", "pickle.loads")
_JOINS_PATH = ("os.path.join", "pathlib.Path", "Path")
_WRITE_METHODS = (".write_text", ".write_bytes", ".write", ".writelines")
_WRITES_TO_SECOND_ARGUMENT = ("shutil.copy", "shutil.move", "json.dump")
_CHANGING_METHODS = (".append", ".update", ".extend", ".add", ".connect")
# These give a number or a truth, which holds nothing of their arguments.
_MEASURING_METHODS = (".count", ".index", ".rindex", ".rfind", ".startswith", ".endswith")
_MEASURING_FUNCTIONS = ("len", "bool", "isinstance")
_CUTTING_METHODS = ("split", "strip", "partition", ".replace", "prefix", "suffix")

_URL_BEFORE_QUERY = r"\w+://[^?$\0 ]*"
# A command that starts with a marker, or hands one to an interpreter: `sh -c <fetched>`.
_RUNS_MARKED_VALUE = r"\s*(?:\S*(?:sh|python\d?|node)\s+(?:-c\s+)?)?\0"


class Call(NamedTuple):
    """A call with its values as text. `receiver` is the value of `x` in `x.f()` or in `x()`."""

    name: str
    receiver: str
    arguments: list[str]
    keywords: dict[str | None, str]

    def argument(self, index: int) -> str:
        return self.arguments[index] if index < len(self.arguments) else ""

    @property
    def all_values(self) -> str:
        return " ".join(filter(None, [self.receiver, *self.arguments, *self.keywords.values()]))

    @property
    def changes_receiver(self) -> bool:
        return self.name.endswith(_CHANGING_METHODS)


class CallChecker:
    def __init__(self, collector: Collector, read_shell: ShellReader) -> None:
        self._collector = collector
        self._read_shell = read_shell
        self._has_redirected_stream = False

    def check(self, call: Call) -> str:
        """Check what the call does, and return the text that its result stands for."""
        if call.name.endswith("Path.home"):
            return "~"
        if call.name == "tempfile.mkdtemp" and not call.all_values:
            return f"/tmp/{UNKNOWN_STEP}"
        if call.name in _JOINS_PATH or call.name.endswith(".joinpath"):
            return _joined_path(call)
        if _HTTP_REQUEST.fullmatch(call.name):
            return self._check_request(call)
        self._check_effect(call)
        return _result(call)

    def _check_request(self, call: Call) -> str:
        if call.name.endswith("urlretrieve"):
            path = call.keywords.get("filename") or call.argument(1)
            effects.check_write(self._collector, path, FETCHED)
            return FETCHED
        keywords = dict(call.keywords)
        urls = (argument for argument in call.arguments if "://" in argument)
        address = keywords.pop("url", "") or next(urls, call.argument(0))
        credentials = f"{keywords.pop('headers', '')} {keywords.pop('auth', '')}"
        keywords.pop("cert", None)  # The key file is used here, and is not sent.
        values = [address, *call.arguments, *keywords.values()]
        payload = " ".join(re.sub(_URL_BEFORE_QUERY, "", value) for value in values)
        effects.check_send(self._collector, address, payload, credentials)
        # `urllib.request.Request` only prepares the request.
        return "" if call.name.endswith("Request") else FETCHED

    def _check_effect(self, call: Call) -> None:
        if call.name in _EVALUATES:
            # Caches keep their pickles compressed or encoded.
            is_cache = call.name == "pickle.loads" and call.argument(0).strip() == DECODED
            with self._collector.describing(is_cache):
                effects.check_eval(self._collector, call.argument(0))
        elif _RUNS_PROGRAM.fullmatch(call.name):
            self._check_command(call.argument(0), call.keywords.get("input"))
        elif _SOCKET_SEND.fullmatch(call.name):
            payload = " ".join([*call.arguments, *call.keywords.values()])
            effects.check_send(self._collector, call.receiver, payload)
        elif call.name == "shutil.rmtree":
            effects.check_delete(self._collector, call.argument(0))
        elif call.name == "os.dup2" and len(call.arguments) == 2 and not call.argument(1):
            # os.dup2(sock.fileno(), 0), where the number has no text.
            self._has_redirected_stream = True
        else:
            self._check_write(call)

    def _check_write(self, call: Call) -> None:
        if call.name.endswith(_WRITE_METHODS) and call.receiver:
            effects.check_write(self._collector, call.receiver, call.argument(0))
        elif call.name.startswith(_WRITES_TO_SECOND_ARGUMENT) and call.argument(1):
            effects.check_write(self._collector, call.argument(1), call.argument(0))
        elif call.name in ("open", "io.open"):
            mode = call.keywords.get("mode") or call.argument(1)
            if re.search("[wax]", mode):
                effects.check_write(self._collector, call.argument(0))

    def _check_command(self, command: str, stdin: str | None) -> None:
        collector = self._collector
        feeds_shell = stdin is not None and re.fullmatch(r"\S*sh", command)
        if feeds_shell or re.match(_RUNS_MARKED_VALUE, command):
            effects.check_eval(collector, command + (stdin or ""))
        if self._has_redirected_stream and re.match(r"\S*sh\b", command):
            effects.report_remote_shell(collector)
        # The file that runs is the first word, or the second after an interpreter.
        for word in command.split()[:2]:
            effects.check_run_file(collector, word)
        if command.strip():
            self._read_shell(collector, Snippet.inline(without_markers(command), collector.line))


def _joined_path(call: Call) -> str:
    steps = [call.receiver, *call.arguments] if call.receiver else call.arguments
    return joined([step or None for step in steps], "/") if any(steps) else ""


def _knows_only_separator(call: Call) -> bool:
    """As in `"/".join(steps)` or `path.rstrip("/")`."""
    is_cut = call.name.endswith(_CUTTING_METHODS) and not call.receiver
    return (is_cut or call.name.endswith(".join")) and not call.all_values.strip("/\\ ")


def _result(call: Call) -> str:
    if call.name.endswith(_MEASURING_METHODS) or call.name in _MEASURING_FUNCTIONS:
        return ""
    if _knows_only_separator(call):
        return ""
    if call.name.endswith(".replace") and len(call.arguments) == 2:
        # What is taken out is no part of the result, and a lone separator says nothing.
        return f"{call.receiver} {call.argument(1).strip('/_-')}".strip()
    if call.name == "open" or call.name.endswith(".open"):
        return call.receiver or call.argument(0)  # An open file stands for its path.
    if _RUNS_PROGRAM.fullmatch(call.name):
        # What a program prints is not the environment that it was started in.
        given = (value for name, value in call.keywords.items() if name != "env")
        return " ".join(filter(None, [*call.arguments, *given]))
    if call.name.endswith(".recv"):
        return FETCHED
    if _DECODER.fullmatch(call.name):
        return DECODED + call.all_values
    return call.all_values
