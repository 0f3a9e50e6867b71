"""pi's lists of patterns, by which a settings file or a package switches single files.

A plain glob keeps only what it matches, `!glob` excludes, `+path` brings one file back, and `-path`
removes one. They decide in that order, wherever they stand in the list.
"""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from skillyard.errors import LimitError, Place
from skillyard.hosts.pi import layout
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment

SIGNS = ("!", "+", "-")


class Pattern(NamedTuple):
    """`sign` is empty for a plain glob. `label` names it in reports, with the list that has it."""

    sign: str
    target: str
    place: Place
    label: str

    @property
    def is_on(self) -> bool:
        return self.sign in ("", "+")


def patterns_of(
    entries: Iterable[tuple[object, Place]], owner: str, environment: Environment
) -> list[Pattern]:
    patterns = []
    for entry, place in entries:
        if isinstance(entry, str):
            sign = entry[0] if entry.startswith(SIGNS) else ""
            target = entry.removeprefix(sign)
            if sign in ("+", "-"):
                target = target.removeprefix("./")
            target = _posix(layout.expanded(target, environment))
            patterns.append(Pattern(sign, target, place, f"{entry} ({owner})"))
    return patterns


def is_pattern(entry: str) -> bool:
    return entry.startswith(SIGNS) or has_wildcard(entry)


def has_wildcard(entry: str) -> bool:
    return "*" in entry or "?" in entry


class Filter:
    """Of the `patterns` that match a file, the last decides. Paths in them start at `base`.

    `otherwise` decides for a file that none matches.
    """

    def __init__(
        self, base: str, patterns: Iterable[Pattern] = (), otherwise: Pattern | None = None
    ) -> None:
        self.base = base
        self.patterns = list(patterns)
        self.otherwise = otherwise
        self._by_path: dict[str, list[int]] = {}
        self._globs: list[tuple[int, Callable[[str], bool]]] = []
        for index, pattern in enumerate(self.patterns):
            if pattern.sign in ("+", "-"):
                self._by_path.setdefault(pattern.target, []).append(index)
            else:
                self._globs.append((index, _matcher(pattern.target)))

    @classmethod
    def by_sign(cls, base: str, patterns: Iterable[Pattern]) -> "Filter":
        ordered = sorted(patterns, key=lambda pattern: ("", *SIGNS).index(pattern.sign))
        otherwise = None
        if ordered and not ordered[0].sign:
            label = f"other than {ordered[0].label}"
            otherwise = ordered[0]._replace(sign="!", label=label)
        return cls(base, ordered, otherwise)

    def matching(self, path: str) -> list[Pattern]:
        """Weakest first. A skill also answers to the names of its folder."""
        found = []
        if self.patterns:
            whole = [path, os.path.dirname(path)] if path.endswith(os.sep + SKILL_FILE) else [path]
            paths = [spelling for each in whole for spelling in (_posix(each), self.relative(each))]
            names = [*paths, *map(os.path.basename, whole)]
            indexes = {index for each in paths for index in self._by_path.get(each, ())}
            indexes.update(index for index, matches in self._globs if any(map(matches, names)))
            found = [self.patterns[index] for index in sorted(indexes)]
        return found or list(filter(None, [self.otherwise]))

    def excluded_by(self, path: str) -> Pattern | None:
        matching = self.matching(path)
        return matching[-1] if matching and not matching[-1].is_on else None

    def relative(self, path: str) -> str:
        if path.startswith(self.base + os.sep):
            return _posix(path.removeprefix(self.base + os.sep))
        try:
            return _posix(os.path.relpath(path, self.base))
        except ValueError:
            return _posix(path)  # It is on another drive.


def _posix(path: str) -> str:
    return path.replace(os.sep, "/")


def _matcher(glob: str) -> Callable[[str], bool]:
    """As minimatch has it."""
    if not glob.startswith("!") and set(glob).isdisjoint("*?[{\\") and "//" not in glob:
        return glob.__eq__
    from skillyard.hosts.pi import globs
    from skillyard.system.globs import expand_braces

    positive = glob.lstrip("!")
    is_negated = (len(glob) - len(positive)) % 2 == 1
    try:
        forms = list(map(globs.segments_of, expand_braces(positive)))
    except LimitError:
        forms = []
    return lambda path: any(globs.matches(form, path, dot=False) for form in forms) != is_negated
