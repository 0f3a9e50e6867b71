"""What differs in the configs, key by key. Many settings are no item, and still matter."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from skillyard import limits
from skillyard.core import project_settings
from skillyard.core.project_settings import Acceptance
from skillyard.errors import Diagnostic, FileError
from skillyard.features.diff.results import AcceptanceChange, ConfigChange
from skillyard.features.diff.sides import Side, Sides
from skillyard.formats.secrets import masked
from skillyard.formats.tree import to_plain

# Deeper down, a key may be a command or a URL with its token.
_DEPTH = 2
_ENDINGS = (".json", ".jsonc", ".toml")


def config_changes(sides: Sides, paths: Iterable[str]) -> Iterator[ConfigChange]:
    for path in sorted(set(paths)):
        if path.endswith(_ENDINGS) and sides.changed(path):
            old = _parsed(sides.base, path)
            new = _parsed(sides.head, path)
            if old is not None and new is not None:
                keys = tuple(masked(key) for key in _differing(old, new, _DEPTH))
                if keys := tuple(key for key in keys if key not in ("$schema", "accepted")):
                    yield ConfigChange(path, keys)


def acceptance_changes(sides: Sides, gaps: list[Diagnostic]) -> list[AcceptanceChange]:
    try:
        old = project_settings.acceptances(sides.base.environment)
        new = project_settings.acceptances(sides.head.environment)
    except FileError as error:
        problem = f"{error.place.path} was not read ({error.message})"
        gaps.append(Diagnostic("not_evaluated", "info", problem, *error.place, error.help))
        return []
    return [*_only_in(new, old, "added"), *_only_in(old, new, "removed")]


def _only_in(
    these: list[Acceptance], others: list[Acceptance], change: Literal["added", "removed"]
) -> Iterator[AcceptanceChange]:
    for each in these:
        if each not in others:
            yield AcceptanceChange(change, each.code, each.path, masked(each.reason))


def _parsed(side: Side, path: str) -> dict[str, Any] | None:
    """None for a file that is not sound, which `check` reports, or is not the project's own."""
    from skillyard.core.config.document import parse_plain
    from skillyard.formats.toml import parse_toml

    if not side.files.holds(side.files.realpath(path)):
        return None
    if not side.files.is_file(path):
        return {}
    parse = parse_toml if path.endswith(".toml") else parse_plain
    try:
        content = to_plain(parse(side.files.text(path, limits.CONFIG_BYTES), path))
    except FileError:
        return None
    return content if isinstance(content, dict) else None


def _differing(old: dict[str, Any], new: dict[str, Any], depth: int) -> Iterator[str]:
    for key in {**new, **old}:
        before = old.get(key, {})
        after = new.get(key, {})
        if before == after:
            continue
        if depth > 1 and isinstance(before, dict) and isinstance(after, dict):
            yield from (f"{key}.{inner}" for inner in _differing(before, after, depth - 1))
        else:
            yield key
