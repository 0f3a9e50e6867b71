"""A skill's two eval files, read into cases."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillyard.core.config.document import Lines, parse_document
from skillyard.core.config.substitution import Expansion
from skillyard.core.host import Extension
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    COUNT,
    TEXT,
    TEXTS,
    Shape,
    either,
    faults,
    list_of,
    map_of,
    record,
)
from skillyard.formats.tree import Map
from skillyard.system.files import read_text


def _compiles(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except (re.error, RecursionError, OverflowError):
        return False


_PATTERN = Shape("a regular expression", _compiles)
_WORDS = Shape("text", lambda value: isinstance(value, str) and bool(value.strip()))
_INSIDE = Shape(
    "a relative path without `..`",
    lambda v: isinstance(v, str) and not re.search(r"^[/\\]|^\w:|\.\.|\0", v),
)
# A misspelt key would make a check that cannot fail.
_NO_MORE = Shape("left out: a check has no such key", lambda value: False)
_CHECK = either(
    map_of(_NO_MORE, "command", command=_WORDS, status=COUNT),
    map_of(_NO_MORE, "file", file=_INSIDE, exists=BOOLEAN, contains=TEXT, matches=_PATTERN),
    map_of(_NO_MORE, "output", output=_PATTERN, found=BOOLEAN),
    map_of(_NO_MORE, "tool", tool=_WORDS, called=BOOLEAN),
)
_QUERY = record("query", "should_trigger", query=_WORDS, should_trigger=BOOLEAN)
_EVAL = record(
    "prompt",
    prompt=_WORDS,
    expected_output=TEXT,
    files=list_of(_INSIDE),
    expectations=TEXTS,
    assertions=TEXTS,
    checks=list_of(_CHECK),
)
_FILES = {"eval_queries.json": list_of(_QUERY), "evals.json": record("evals", evals=list_of(_EVAL))}


class Case(NamedTuple):
    """A trigger case has `should_trigger`. Any other is judged by its result."""

    name: str
    prompt: str
    place: Place
    should_trigger: bool | None = None
    files: tuple[str, ...] = ()
    checks: tuple[Mapping[str, Any], ...] = ()
    expectations: tuple[str, ...] = ()


def read_cases(folder: str) -> tuple[list[Case], list[Diagnostic]]:
    """The cases of the skill in `folder`, and the faults of any file that cannot be used."""
    cases: list[Case] = []
    problems: list[FileError] = []
    for name, shape in _FILES.items():
        if os.path.exists(path := os.path.join(folder, "evals", name)):
            try:
                text = read_text(path)
                data = parse_document(Expansion.none(text), Lines(text, path))
                errors = faults(data, shape, Place(path, 1))
            except FileError as error:
                errors = [error]
            problems += errors
            cases += [] if errors else _cases(data)
    return cases, [error.diagnostic()._replace(code="evals_invalid") for error in problems]


def shell_checks(skill: str) -> Iterator[Extension]:
    """The commands that testing this skill would run."""
    folder = os.path.dirname(skill)
    for case in read_cases(folder)[0]:
        yield from (
            Extension("test check", f"$ {c['command']}", case.place, folder)
            for c in case.checks
            if "command" in c
        )


def _cases(data: Any) -> Iterator[Case]:
    if not isinstance(data, Map):
        for entry, place in zip(data, data.places, strict=True):
            yield Case(entry["query"], entry["query"], place, entry["should_trigger"])
        return
    for number, (entry, place) in enumerate(data.listed("evals"), start=1):
        checks = tuple(entry.get("checks", ()))
        expectations = (*entry.get("expectations", ()), *entry.get("assertions", ()))
        if not (checks or expectations) and entry.get("expected_output"):
            expectations = (entry["expected_output"],)
        name = f"eval {entry.get('id', number)}"
        yield Case(
            name, entry["prompt"], place, None, tuple(entry.get("files", ())), checks, expectations
        )
