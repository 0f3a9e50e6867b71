"""Audits Python: reduces each value to text, and has every call checked."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.markers import ENVIRONMENT, MAX_VALUE_CHARS, joined
from skillyard.features.audit.python_calls import Call, CallChecker
from skillyard.features.audit.snippet import ShellReader, Snippet

_ESCAPED_SPACE = r"""(\{[^{}\\\n]*)\\[nt]([^{}\\\n]*\})"""  # {"\n".join(rows)}
_READS_VARIABLE = ("os.getenv", "os.environ.get", "os.environ.pop", "os.environ.setdefault")


def read_python(collector: Collector, snippet: Snippet, read_shell: ShellReader) -> bool:
    """Returns whether the code parsed."""
    text = snippet.text
    if text.startswith((" ", "\t")):
        text = textwrap.dedent(text)  # A code block inside a list is indented.
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parse(text)
        _PythonReader(collector, snippet, read_shell).value(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        if "f-string" not in error.msg:
            raise
    # Python 3.12 allows a backslash within an f-string's braces, and this may be 3.11.
    return ast.parse(re.sub(_ESCAPED_SPACE, r"\1 \2", text))


class _PythonReader:
    """Goes through the code once, from the top, with one scope for all its variables."""

    def __init__(self, collector: Collector, snippet: Snippet, read_shell: ShellReader) -> None:
        self._collector = collector
        self._snippet = snippet
        self._calls = CallChecker(collector, read_shell)
        self._variables: dict[str, str] = {}
        self._imports: dict[str, str] = {}
        self._last_returned = ""

    def value(self, node: ast.AST) -> str:
        """The text that a node stands for. Each call within it is checked on the way."""
        match node:
            case ast.Constant(value=str(text)):
                return text[:MAX_VALUE_CHARS]
            case ast.Constant(value=bytes(data)):
                return data[:MAX_VALUE_CHARS].decode(errors="replace")
            case ast.Name() | ast.Attribute() if self._is_environ(node):
                return ENVIRONMENT
            case ast.Name():
                return self._variables.get(node.id, "")
            case ast.Attribute(value=ast.Name(id="self")):
                return self._variables.get(f"self.{node.attr}", self._variables.get(node.attr, ""))
            case ast.Subscript() if self._is_environ(node.value):
                return f"${self.value(node.slice)}"
            case ast.BinOp():
                separator = "/" if isinstance(node.op, ast.Div) else ""  # Path.home() / ".ssh"
                return joined([self._part(node.left), self._part(node.right)], separator)
            case ast.JoinedStr():
                return joined([self._part(part) for part in node.values])
            case ast.Compare():
                self._values(ast.iter_child_nodes(node))
                return ""  # It is true or false, whatever was compared.
            case ast.Call():
                return self._call(node)[:MAX_VALUE_CHARS]
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._values([*node.generators, node.elt])
            case ast.DictComp():
                return self._values([*node.generators, node.key, node.value])
            case ast.For():
                self._bind(node.target, self.value(node.iter))
                return self._values(node.body)
        if self._read_binding(node):
            return ""
        return self._values(ast.iter_child_nodes(node))

    def _part(self, node: ast.AST) -> str | None:
        """The value of one part of a longer text, or None if it is not known."""
        text = self.value(node)
        return text if text or isinstance(node, ast.Constant) else None

    def _values(self, nodes: Iterable[ast.AST]) -> str:
        return " ".join(filter(None, map(self.value, nodes)))[:MAX_VALUE_CHARS]

    def _read_binding(self, node: ast.AST) -> bool:
        """If the node gives a name a value, record that and return True."""
        match node:
            case ast.Import():
                self._import(node.names, prefix="")
            case ast.ImportFrom():
                self._import(node.names, prefix=f"{node.module}.")
            case (
                ast.Assign(targets=[target, *_], value=source)
                | ast.comprehension(target=target, iter=source)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=source)
            ):
                self._bind(target, self.value(source))
            case (
                ast.AugAssign(target=target, value=source)
                | ast.AnnAssign(target=target, value=ast.expr() as source)
            ):
                self._bind(target, self.value(target) + self.value(source))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                # A function's name stands for what it returns.
                self._last_returned = ""
                self._values(node.body)
                self._variables[node.name] = self._last_returned
            case ast.Return(value=ast.expr() as source):
                self._last_returned = self.value(source)
            case _:
                return False
        return True

    def _import(self, aliases: list[ast.alias], prefix: str) -> None:
        for alias in aliases:
            self._imports[alias.asname or alias.name] = prefix + alias.name

    def _bind(self, target: ast.AST, value: str) -> None:
        # `data["key"] = value` adds to what `data` holds.
        while isinstance(target, ast.Subscript | ast.Attribute):
            # Each field of `self` is a variable, or one class's key would go wherever another's do.
            if isinstance(target, ast.Attribute) and self._dotted_name(target.value) == "self":
                self._variables[f"self.{target.attr}"] = value
                return
            target = target.value
            value = f"{self.value(target)} {value}"[:MAX_VALUE_CHARS]
        for node in ast.walk(target):
            if isinstance(node, ast.Name):
                self._variables[node.id] = value

    def _is_environ(self, node: ast.AST) -> bool:
        return self._dotted_name(node) == "os.environ"

    def _dotted_name(self, node: ast.AST) -> str:
        """A name such as `os.path.join`, however it was imported."""
        match node:
            case ast.Name():
                return self._imports.get(node.id, node.id)
            case ast.Attribute():
                return f"{self._dotted_name(node.value)}.{node.attr}"
            case ast.Call() if self._dotted_name(node.func) == "__import__" and node.args:
                return self.value(node.args[0])
        return ""

    def _call(self, node: ast.Call) -> str:
        name = self._dotted_name(node.func)
        arguments = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
        if name in _READS_VARIABLE:
            return f"${arguments[0]}" if arguments else "$"
        receiver = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        call = Call(name, self.value(receiver), arguments, keywords)
        self._collector.line = self._snippet.line_of(node.lineno - 1)
        result = self._calls.check(call)
        if call.changes_receiver and isinstance(node.func, ast.Attribute):
            self._bind(receiver, call.all_values)
        return result
