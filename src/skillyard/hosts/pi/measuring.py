"""Starts the real pi against a stand-in model, and sizes its extensions and servers."""

import os
import re
from collections.abc import Mapping, Sequence

from skillyard.hosts.pi.plugins import NOT_INSTALLED
from skillyard.hosts.pi.servers import namespace
from skillyard.hosts.shared.measuring.launch import launch
from skillyard.hosts.shared.measuring.ledger import Index, Ledger
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment

_EXTENSION = os.path.join(os.path.dirname(__file__), "stand_in.js")
STAND_IN = ("--extension", _EXTENSION, "--provider", "skillyard", "--model", "stand-in")
_BUILT_IN = ("-e", "builtin:codemode", "-e", "builtin:tool-search", "-e", "builtin:mcp")
_BUILT_IN_ONLY = ("--no-extensions", *_BUILT_IN)


def variables(environment: Environment, url: str) -> Mapping[str, str]:
    """Offline, the host does not install the packages that it lacks."""
    return {**environment.variables, "PI_OFFLINE": "1", "SKILLYARD_STAND_IN": f"{url}/v1"}


def measure(probe: Probe, environment: Environment) -> Reading:
    """Each kind gets what the request gains by it, so the host starts up to three times."""
    ledger = Ledger(probe.items)
    plugins = ledger.of_kind("plugin")
    absent = [index for index in plugins if _is_absent(probe.items[index])]
    ledger.miss(absent, NOT_INSTALLED)
    with_code = [index for index in plugins if index not in absent]
    whole = _request(probe, environment, [])
    without_code = _request(probe, environment, _BUILT_IN_ONLY) if with_code else whole
    if ledger.of_kind("mcp"):
        bare = _request(probe, environment, [*_BUILT_IN_ONLY, "--no-mcp"])
        _add_servers(ledger, without_code, bare)
    if with_code:
        ledger.add("plugin", with_code, whole.size.minus(without_code.size))
    return ledger.reading(whole)


def _is_absent(item: Item) -> bool:
    return bool(item.offer.cause and item.offer.cause.reason == NOT_INSTALLED)


def _has_prompt(request: Request, prompt: str) -> bool:
    """The settings may leave the model no tool at all."""
    return len(request.texts) > 1 and request.has_line(prompt)


def _request(probe: Probe, environment: Environment, options: Sequence[str]) -> Request:
    with launch(probe, _has_prompt) as host:
        words = [*STAND_IN, *options, "--no-session", "--print", host.model.prompt]
        host.start(words, environment.cwd, variables(environment, host.model.url))
        host.end_input()
        return host.request()


def _add_servers(ledger: Ledger, request: Request, bare: Request) -> None:
    """A server has its own tools or a line in the prompt. The tools that reach it are shared."""
    for tool in request.tools:
        if tool.name.startswith("mcp__"):
            owners = ledger.servers_of_tool(tool.name, lambda id: f"{namespace(id)}__")
            ledger.add("mcp", owners, tool.text)
    listed: list[Index] = []
    for index in ledger.of_kind("mcp"):
        start = re.escape(f"- {namespace(ledger.items[index].id)}")
        if line := re.search(rf"(?m)^{start}(?:[ :].*)?\n", request.text):
            ledger.add("mcp", [index], line[0])
            listed.append(index)
    rest = request.size.minus(bare.size).minus(ledger.total)
    ledger.frame(listed or ledger.sized("mcp"), rest)
    silent = set(ledger.of_kind("mcp")) - set(ledger.sized("mcp"))
    ledger.miss(silent, "it did not start in time, failed, or shows no tool")
