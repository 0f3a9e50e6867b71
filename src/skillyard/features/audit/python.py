"""Reads Python for the audit: boils each value down to text, and judges the calls that act."""

import ast
import re
import warnings
from collections.abc import Iterable

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.knowledge import DECODED, ENVIRONMENT, FETCHED
from skillyard.features.audit.shell import read_shell

_NETWORK = re.compile(
    r"(?:requests|httpx|aiohttp|urllib3|\w*session|\w*client)\.(?:get|post|put|patch|request)|urllib\.request\.(?:urlopen|Request|urlretrieve)|urlopen",
    re.IGNORECASE,
)
_SOCKET = re.compile(
    r".*\.(?:sendall|sendto|sendmail|send_message|storbinary)|(?:s|sock\w*|conn\w*)\.(?:send|request)"
)
_DECODER = re.compile(
    r".*(?:b(?:16|32|64|85)decode|a85decode|decodebytes|unhexlify|fromhex|decompress)|codecs\.decode|marshal\.loads"
)
_SHELL = re.compile(
    r"os\.(?:system|popen|exec\w+|startfile)|subprocess\.\w+|pty\.spawn|runpy\.run_path"
)
_VARIABLE = ("os.getenv", "os.environ.get", "os.environ.pop", "os.environ.setdefault")
_JOINERS = ("os.path.join", "pathlib.Path", "Path")
_MOST_CHARS = 2000


def read_python(
    collector: Collector, text: str, first_line: int, *, is_one_place: bool = False
) -> bool:
    """Whether it parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        _Reader(collector, first_line, is_one_place).value(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


class _Reader:
    def __init__(self, collector: Collector, first_line: int, is_one_place: bool) -> None:
        self._collector, self._first_line, self._is_one_place = collector, first_line, is_one_place
        self._values: dict[str, str] = {}
        self._imports: dict[str, str] = {}

    def value(self, node: ast.AST) -> str:
        """The text that a node stands for. Visiting a call judges it."""
        match node:
            case ast.Constant(value=str(text)):
                return text[:_MOST_CHARS]
            case ast.Constant(value=bytes(data)):
                return data[:_MOST_CHARS].decode(errors="replace")
            case ast.Name() | ast.Attribute() if self._name(node) == "os.environ":
                return ENVIRONMENT
            case ast.Name(id=name):
                return self._values.get(name, "")
            case ast.Subscript(value=project_folder, slice=key) if (
                self._name(project_folder) == "os.environ"
            ):
                return f"${self.value(key)}"
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self._imports |= {a.asname or a.name: prefix + a.name for a in names}
            case (
                ast.Assign(targets=[target, *_], value=source)
                | ast.For(target=target, iter=source)
                | ast.comprehension(target=target, iter=source)
            ):
                self._bind(target, self.value(source))
                return self._all(getattr(node, "body", []))
            case (
                ast.AugAssign(target=target, value=source)
                | ast.AnnAssign(target=target, value=ast.expr() as source)
            ):
                self._bind(target, self.value(target) + self.value(source))
            case ast.withitem(context_expr=source, optional_vars=ast.expr() as target):
                self._bind(target, self.value(source))
            case ast.FunctionDef(name=name, body=body) | ast.AsyncFunctionDef(name=name, body=body):
                self._values["return"] = ""
                self._all(body)
                self._values[name] = self._values["return"]
            case ast.Return(value=ast.expr() as source):
                self._values["return"] = self.value(source)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._all(
                    [
                        *node.generators,
                        *(c for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)),
                    ]
                )
            case ast.BinOp(left=left, op=operator, right=right):
                return (self.value(left) + "/" * isinstance(operator, ast.Div) + self.value(right))[
                    :_MOST_CHARS
                ]
            case ast.JoinedStr(values=parts):
                return "".join(map(self.value, parts))[:_MOST_CHARS]
            case ast.Call():
                return self._call(node)[:_MOST_CHARS]
            case _:
                return self._all(ast.iter_child_nodes(node))
        return ""

    def _all(self, nodes: Iterable[ast.AST]) -> str:
        return " ".join(filter(None, map(self.value, nodes)))[:_MOST_CHARS]

    def _bind(self, target: ast.AST, value: str) -> None:
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
            value = f"{self.value(target)} {value}"[:_MOST_CHARS]
        for name in (node for node in ast.walk(target) if isinstance(node, ast.Name)):
            self._values[name.id] = value

    def _name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call) and self._name(node.func) == "__import__" and node.args:
            return self.value(node.args[0])
        return self._imports.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _call(self, node: ast.Call) -> str:
        name = self._name(node.func)
        words = [self.value(argument) for argument in node.args]
        named = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
        if name in _VARIABLE:
            return "$" + "".join(words[:1])
        project_folder = self.value(
            node.func.value if isinstance(node.func, ast.Attribute) else node.func
        )
        self._collector.line = self._first_line + (0 if self._is_one_place else node.lineno - 1)
        if name.endswith("Path.home"):
            return "~"
        if name in _JOINERS or name.endswith(".joinpath"):
            return "/".join(filter(None, [project_folder, *words]))
        everything = " ".join(filter(None, [project_folder, *words, *named.values()]))
        if _NETWORK.fullmatch(name):
            return self._request(name, words, named)
        self._act(name, project_folder, words, named)
        if name.endswith((".append", ".update", ".extend", ".add", ".connect")) and isinstance(
            node.func, ast.Attribute
        ):
            self._bind(node.func.value, everything)
        if name == "open" or name.endswith(".open"):
            return project_folder or next(iter(words), "")
        return (
            FETCHED
            if name.endswith(".recv")
            else DECODED * bool(_DECODER.fullmatch(name)) + everything
        )

    def _request(self, name: str, words: list[str], named: dict[str | None, str]) -> str:
        address = named.pop("url", None) or next(
            (word for word in words if "://" in word), "".join(words[:1])
        )
        identity = " ".join(named.pop(key, "") for key in ("headers", "auth"))
        named.pop("cert", None)
        if name.endswith("urlretrieve"):
            self._collector.writes(named.get("filename") or "".join(words[1:2]), FETCHED)
            return FETCHED
        sent = (re.sub(r"\w+://[^?$\0 ]*", "", word) for word in (address, *words, *named.values()))
        self._collector.sends(address, " ".join(sent), identity)
        return "" if name.endswith("Request") else FETCHED

    def _act(
        self, name: str, project_folder: str, words: list[str], named: dict[str | None, str]
    ) -> None:
        collector, first = self._collector, "".join(words[:1])
        if name in ("exec", "eval", "builtins.exec", "pickle.loads"):
            collector.evaluates(first)
        elif _SHELL.fullmatch(name):
            self._run(first, named)
        elif _SOCKET.fullmatch(name):
            collector.sends(project_folder, " ".join([*words, *named.values()]))
        elif name == "shutil.rmtree":
            collector.deletes(first)
        elif name == "os.dup2" and words[1:] == [""]:
            self._values["redirected"] = "yes"
        elif (
            name.endswith((".write_text", ".write_bytes", ".write", ".writelines"))
            and project_folder
        ):
            collector.writes(project_folder, first)
        elif (
            name.startswith(("shutil.copy", "shutil.move", "json.dump"))
            and len(words) > 1
            and words[1]
        ):
            collector.writes(words[1], first)
        elif name in ("open", "io.open") and re.search(
            "[wax]", named.get("mode") or "".join(words[1:2])
        ):
            collector.writes(first)

    def _run(self, command: str, named: dict[str | None, str]) -> None:
        collector = self._collector
        if re.match(r"\s*(?:\S*(?:sh|python\d?|node)\s+(?:-c\s+)?)?\0", command) or (
            re.fullmatch(r"\S*sh", command) and "input" in named
        ):
            collector.evaluates(command + named.get("input", ""))
        if "redirected" in self._values and re.match(r"\S*sh\b", command):
            collector.report("remote_shell", "connects a shell to another machine")
        for word in command.split()[:2]:
            collector.executes(word)
        if command.strip():
            read_shell(
                collector, re.sub(r"\0\w+\0", "", command), collector.line, is_one_place=True
            )
