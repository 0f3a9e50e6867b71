"""A skill's two eval files, read into cases."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillyard.core.config.document import parse_plain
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
from skillyard.formats.tree import Map, Seq
from skillyard.formats.urls import without_secrets
from skillyard.records.items import Run
from skillyard.system.files import Files


def _compiles(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except (re.error, RecursionError, OverflowError):
        return False


def _stays_inside(value: object) -> bool:
    # No root, no drive and no `..`.
    return isinstance(value, str) and not re.search(r"^[/\\]|^\w:|\.\.|\0", value)


_PATTERN = Shape("a regular expression", _compiles)
_WORDS = Shape("text", lambda value: isinstance(value, str) and bool(value.strip()))
_INSIDE = Shape("a relative path without `..`", _stays_inside)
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


def read_cases(folder: str, files: Files) -> tuple[list[Case], list[Diagnostic]]:
    """The cases of the skill in `folder`, and the faults of any file that cannot be used."""
    cases: list[Case] = []
    problems: list[FileError] = []
    for name, shape in _FILES.items():
        path = os.path.join(folder, "evals", name)
        if not files.exists(path):
            continue
        try:
            data = parse_plain(files.text(path), path)
        except FileError as error:
            problems.append(error)
            continue
        if errors := faults(data, shape, Place(path, 1)):
            problems += errors
        else:
            cases += _result_cases(data) if isinstance(data, Map) else _trigger_cases(data)
    return cases, [error.diagnostic()._replace(code="evals_invalid") for error in problems]


def shell_checks(skill: str, files: Files) -> Iterator[Run]:
    """The commands that testing this skill would run."""
    folder = os.path.dirname(skill)
    cases, _ = read_cases(folder, files)
    for case in cases:
        for check in case.checks:
            if command := check.get("command"):
                name = without_secrets(f"$ {command}")
                yield Run("test check", name, case.place, command=command, folders=(folder,))


def _trigger_cases(queries: Seq) -> Iterator[Case]:
    for entry, place in zip(queries, queries.places, strict=True):
        yield Case(entry["query"], entry["query"], place, entry["should_trigger"])


def _result_cases(data: Map) -> Iterator[Case]:
    for number, (entry, place) in enumerate(data.listed("evals"), start=1):
        checks = tuple(entry.get("checks", ()))
        expectations = (*entry.get("expectations", ()), *entry.get("assertions", ()))
        if not (checks or expectations) and entry.get("expected_output"):
            expectations = (entry["expected_output"],)
        yield Case(
            f"eval {entry.get('id', number)}",
            entry["prompt"],
            place,
            files=tuple(entry.get("files", ())),
            checks=checks,
            expectations=expectations,
        )
