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
_IN_FOLDER = os.sep + SKILL_FILE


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
        # Sorted by what each must be tried against, since there may be thousands of files.
        self._by_path: dict[str, list[int]] = {}
        self._name_globs: list[tuple[int, Callable[[str], object]]] = []
        self._path_globs: list[tuple[int, Callable[[str], object]]] = []
        for index, (sign, target, _, _) in enumerate(self.patterns):
            if sign in ("+", "-"):
                path = os.path.normpath(os.path.join(base, target))
                # The host compares texts, so `skills/a/` names nothing.
                if target in (_posix(path), self.relative(path)):
                    self._by_path.setdefault(path, []).append(index)
            elif "/" in target or target.startswith("!"):
                self._path_globs.append((index, _matcher(target)))
            else:
                self._name_globs.append((index, _matcher(target)))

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
        indexes = []
        if self.patterns:
            indexes = self._indexes(path)
            if path.endswith(_IN_FOLDER):
                indexes += self._indexes(path.removesuffix(_IN_FOLDER))
        if indexes:
            return [self.patterns[index] for index in sorted(set(indexes))]
        return [self.otherwise] if self.otherwise else []

    def _indexes(self, path: str) -> list[int]:
        name = path.rpartition(os.sep)[2]
        indexes = list(self._by_path.get(path, ()))
        for index, matches in self._name_globs:
            if matches(name):
                indexes.append(index)
        for index, matches in self._path_globs:
            if matches(name) or matches(self.relative(path)) or matches(_posix(path)):
                indexes.append(index)
        return indexes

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


def _matcher(glob: str) -> Callable[[str], object]:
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
    if not is_negated and "/" not in glob:
        return globs.name_matcher([segment for [segment] in forms])
    return lambda path: any(globs.matches(form, path, dot=False) for form in forms) != is_negated
