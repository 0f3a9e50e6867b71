"""What OpenCode runs or reaches: plugins, tools, servers, formatters, providers and the shell."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.tree import Map, shown, substituted
from skillyard.formats.urls import without_secrets
from skillyard.hosts.opencode.plugins import Code
from skillyard.records.items import Item, Json, Plugin, PluginApi, Run, RunKind, Server, Setting
from skillyard.records.rules import Agent

_SECTIONS: dict[str, RunKind] = {
    "mcp": "MCP server",
    "formatter": "formatter",
    "lsp": "language server",
    "provider": "provider",
    "providers": "provider",
}
# What a plugin in v2's style calls our tools and their arguments.
_V2_NAMES: Json = {
    "tools": {"bash": "shell"},
    "args": {
        "skill": {"name": "id"},
        **{tool: {"filePath": "path"} for tool in ("read", "edit", "write")},
    },
}


def items(
    reader: ConfigReader,
    code: Iterable[Code],
    configs: Iterable[Map],
    agents: Mapping[str, Agent],
    *,
    prefers_setup: bool,
) -> Iterator[Item]:
    api = PluginApi(prefers_setup, _V2_NAMES, helpers="@opencode-ai/plugin")
    for source, place, project_folder, options, is_tool in code:
        run = _run("tool" if is_tool else "plugin", source, place, options)
        run = run._replace(code=source if os.path.isabs(source) else None)
        record = Plugin(source, options, is_tool, api)
        files: tuple[str, ...] = (source,) if run.code else ()
        yield Item("plugin", without_secrets(source), place, project_folder, record, files, (run,))
    for name, agent in agents.items():
        path = agent.place.path
        files = (path,) if path and path.endswith(".md") else ()
        yield Item("agent", name, agent.place, reader.project_folder(agent.place), agent, files)
    for config in configs:
        yield from _configured(reader, config)


def _configured(reader: ConfigReader, config: Map) -> Iterator[Item]:
    runs = [
        (name, _run(kind, name, place, settings))
        for key, kind in _SECTIONS.items()
        for name, settings, place in config.section(key).entries()
    ]
    if "shell" in config:
        shell = config["shell"]
        run = Run("shell", "shell", config.place("shell"), shell)
        runs.append(
            ("shell", run._replace(command=_as_shell([shell]) if isinstance(shell, str) else None))
        )
    for name, run in runs:
        project_folder = reader.project_folder(run.place)
        record = Setting(run.definition)
        item = Item("setting", shown(name), run.place, project_folder, record, runs=(run,))
        if run.kind == "MCP server":
            url = run.definition.get("url") if isinstance(run.definition, Map) else None
            item = item._replace(kind="mcp", record=Server(run.command, url))
        yield item


def _run(kind: RunKind, name: str, place: Place, settings: Any) -> Run:
    commands = list(_commands(settings))
    label = without_secrets(name)
    if not commands:
        return Run(kind, label, place, settings)
    # Later words may be tokens, so only the program is shown.
    return Run(
        kind, f"{label} (runs {shown(commands[0][0])})", place, settings, _as_shell(*commands)
    )


def _commands(settings: Any) -> Iterator[list[str]]:
    """Each `command` at any depth, since v2 nests its servers one level deeper."""
    if not isinstance(settings, dict):
        return
    for key, value in settings.items():
        if key != "command" or not isinstance(value, list):
            yield from _commands(value)
        elif words := [word for word in value if isinstance(word, str)]:
            yield words


def _as_shell(*commands: list[str]) -> str:
    real = "\n".join(map(shlex.join, commands))
    written = "\n".join(shlex.join(map(shown, words)) for words in commands)
    return substituted(real, written)
