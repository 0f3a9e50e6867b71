"""An MCP server's entry in the form that most hosts share, and its references to variables."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from skillyard.core.inventory import Inventory
from skillyard.errors import Place
from skillyard.formats.tree import Map, shown
from skillyard.records.portable import Phrase, PortableServer, Variable
from skillyard.records.translating import UntranslatableError

if TYPE_CHECKING:
    from skillyard.core.view import View

COMMON_KEYS = ("type", "command", "args", "env", "url", "headers")
BRACED = r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}"  # ${PORT} or ${PORT:-80}
BRACED_OR_BARE = rf"{BRACED}|\$(?P<bare>[A-Za-z_]\w*)"
# For a value in which a host fills nothing in.
LITERAL = r"(?!)"


def phrase(value: object, reference: str) -> Phrase:
    """`reference` matches one reference, with the groups of `BRACED_OR_BARE` that it needs."""
    text = shown(value) if isinstance(value, str) else str(value)
    parts: list[str | Variable] = []
    end = 0
    for found in re.finditer(reference, text):
        groups = found.groupdict()
        variable = Variable(groups.get("name") or groups["bare"], groups.get("default") or None)
        parts += [text[end : found.start()], variable]
        end = found.end()
    return tuple(filter(None, [*parts, text[end:]]))


def phrases(values: Map, reference: str) -> dict[str, Phrase]:
    return {shown(key): phrase(value, reference) for key, value in values.items()}


def read_common(settings: Map, reference: str) -> PortableServer:
    if not isinstance(settings.get("command"), str):
        return PortableServer(
            url=phrase(settings.get("url", ""), reference),
            headers=phrases(settings.section("headers"), reference),
            is_sse=settings.get("type") == "sse",
        )
    words = [settings["command"], *(word for word, _ in settings.listed("args"))]
    return PortableServer(
        command=tuple(phrase(word, reference) for word in words),
        variables=phrases(settings.section("env"), reference),
        folder=folder_of(settings),
    )


def folder_of(settings: Map) -> str | None:
    folder = settings.get("cwd")
    if not isinstance(folder, str) or folder in ("", ".", "./"):
        return None
    if re.search(r"\$|\{\w+:", shown(folder)):
        raise UntranslatableError("its `cwd` has a variable in it")
    return folder


def looks_like_sse(url: Phrase) -> bool:
    """For a host that tries both transports, and so has no need to say which."""
    return any(isinstance(part, str) and re.search(r"/sse/?(?:\?|$)", part) for part in url)


def with_tool_lists(server: PortableServer, only: object, barred: object) -> PortableServer:
    is_limited = isinstance(only, list) and "*" not in only
    return server._replace(
        only_tools=_names(only) if is_limited else None, barred_tools=_names(barred)
    )


def common_entry(
    server: PortableServer,
    spelled: Callable[[Phrase], str],
    in_values: Callable[[Phrase], str] | None = None,
) -> dict[str, Any]:
    """`in_values` is for a host that fills variables in only under `env` and `headers`."""
    in_values = in_values or spelled
    if server.url:
        transport = "sse" if server.is_sse else "http"
        headers = each_value(server.headers, in_values)
        return filled(type=transport, url=spelled(server.url), headers=headers)
    program, *arguments = map(spelled, server.command)
    variables = each_value(server.variables, in_values)
    return filled(command=program, args=arguments, env=variables, cwd=server.folder)


def tool_lists(server: PortableServer, only_key: str, barred_key: str) -> dict[str, Any]:
    """An empty list of the only tools says something, so it stays."""
    lists = {} if server.only_tools is None else {only_key: sorted(server.only_tools)}
    return lists | filled(**{barred_key: sorted(server.barred_tools)})


def each_value(values: Mapping[str, Phrase], spelled: Callable[[Phrase], str]) -> dict[str, str]:
    return {key: spelled(value) for key, value in values.items()}


def filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def braced(value: Phrase) -> str:
    def reference(variable: Variable) -> str:
        default = f":-{variable.default}" if variable.default else ""
        return f"${{{variable.name}{default}}}"

    return "".join(part if isinstance(part, str) else reference(part) for part in value)


def without_defaults(value: Phrase) -> Phrase:
    for part in value:
        if isinstance(part, Variable) and part.default:
            raise UntranslatableError(f"the host has no form for the default of `{part.name}`")
    return value


def literal(value: Phrase) -> str:
    for part in value:
        if isinstance(part, Variable):
            raise UntranslatableError(f"the host would not fill in `{part.name}` there")
    return braced(value)


def require_http(server: PortableServer) -> None:
    if server.is_sse:
        raise UntranslatableError("the host does not speak the `sse` transport")


def require_all_tools(server: PortableServer) -> None:
    if server.only_tools is not None or server.barred_tools:
        raise UntranslatableError(
            "the host's entry for a server cannot hold back some of its tools"
        )


def held_by_rule(place: Place) -> UntranslatableError:
    return UntranslatableError(
        f"the rule at {place} holds its tools back, and a copy would lose it"
    )


def server_names(view: "View") -> Iterable[str]:
    return (item.id for item in Inventory(view).beside_catalog("mcp"))


def _names(value: object) -> frozenset[str]:
    return frozenset(map(str, value if isinstance(value, list) else ()))
