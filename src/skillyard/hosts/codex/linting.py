"""What Codex ignores or refuses in a project, whether or not it trusts that yet."""

from collections.abc import Iterator, Sequence

from skillyard import limits
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config, read_unchecked
from skillyard.hosts.codex.shapes import EVENTS, config_faults
from skillyard.hosts.shared.linting import at_key, unknown_events
from skillyard.records.items import Item
from skillyard.system.files import Files

_READ_ONLY = {"sandbox_mode": "read-only", "default_permissions": ":read-only"}


def warnings(config: Config, items: Sequence[Item]) -> Iterator[Diagnostic]:
    for item in items:
        if item.kind == "agent" and not item.offer.lost:
            for path in item.files:
                yield from _in_role(read_unchecked(config.reader, path) or Map(), path)
    yield from unknown_events(items, EVENTS)
    for layer in config.layers:
        if layer.held_back and not config.reader.fatal:
            for fault in _faults_in(layer.config_path, config.environment.files):
                found = fault.diagnostic(layer.config_path)
                problem = f"{found.message}, so Codex will not start once it trusts the project"
                yield found._replace(message=problem)


def _faults_in(path: str, files: Files) -> list[FileError]:
    if not files.is_file(path):
        return []
    try:
        return config_faults(parse_placed_toml(files.text(path, limits.CONFIG_BYTES), path), path)
    except FileError as error:
        return [error]


def _in_role(role: Map, path: str) -> Iterator[Diagnostic]:
    for key, value in _READ_ONLY.items():
        if role.get(key) == value:
            problem = f"the host ignores `{key}` in a subagent, which can write if its parent can"
            help = "start the whole session with `--sandbox read-only` where that must hold"
            yield at_key("restriction_ignored", problem, role, key, path, help)
