"""What a config's sections run or reach. Trust digests are made of these, so they never change."""

import shlex
from collections.abc import Iterator
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import Place
from skillyard.formats.tree import Map, shown, substituted
from skillyard.formats.urls import without_secrets
from skillyard.records.items import Item, Run, RunKind, Setting


def run_of(kind: RunKind, name: str, place: Place, settings: Any) -> Run:
    commands = list(_commands(settings))
    label = without_secrets(name)
    if not commands:
        return Run(kind, label, place, settings)
    # Later words may be tokens, so only the program is shown.
    return Run(
        kind, f"{label} (runs {shown(commands[0][0])})", place, settings, _as_shell(*commands)
    )


def shell_run(config: Map) -> Run:
    shell = config["shell"]
    command = _as_shell([shell]) if isinstance(shell, str) else None
    return Run("shell", "shell", config.place("shell"), shell, command)


def setting_item(reader: ConfigReader, name: str, run: Run) -> Item:
    folder = reader.project_folder(run.place)
    return Item("setting", shown(name), run.place, folder, Setting(run.definition), runs=(run,))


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
