"""Codex's config.toml. Any fault in it stops the host."""

import re
from bisect import bisect_left
from typing import cast

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    COUNT,
    TEXT,
    TEXTS,
    faults,
    list_of,
    map_of,
    one_of,
    record,
)
from skillyard.formats.tree import Map, Seq, from_plain
from skillyard.system.environment import Environment

_SHAPE = record(
    model=TEXT,
    model_provider=TEXT,
    model_context_window=COUNT,
    project_doc_max_bytes=COUNT,
    project_doc_fallback_filenames=TEXTS,
    project_root_markers=TEXTS,
    sandbox_mode=one_of("read-only", "workspace-write", "danger-full-access"),
    projects=map_of(record(trust_level=one_of("trusted", "untrusted"))),
    features=record(omit_skill_descriptions=BOOLEAN),
    mcp_servers=map_of(record(command=TEXT, args=TEXTS)),
    skills=record(
        config=list_of(record("enabled", enabled=BOOLEAN, name=TEXT, path=TEXT)),
        include_instructions=BOOLEAN,
        max_context_tokens=COUNT,
        bundled=record(enabled=BOOLEAN),
    ),
)


def user_folder(environment: Environment) -> str:
    return environment.resolve(environment.variables.get("CODEX_HOME") or "~/.codex")


def read_config(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    if not (text := reader.text(path, project_folder)):
        return Map()
    try:
        config = _placed(parse_toml(text, path), text, path)
    except FileError as error:
        reader.stop(error)
        return Map()
    reader.stop(*(errors := faults(config, _SHAPE, Place(path, 1))))
    return Map() if errors else config


def parse_toml(text: str, path: str) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        place = (
            Place(path, *map(int, found.groups())) if found else Place(path, text.count("\n") + 1)
        )
        raise FileError(
            "toml_invalid", str(error).partition(" (at ")[0], place, "correct the syntax here"
        ) from None


def _placed(plain: dict[str, object], text: str, path: str) -> Map:
    """tomllib keeps no lines, so a key is put at its first mention after its table's."""
    mentions: dict[str, list[int]] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        for key in dict.fromkeys(re.findall(r'"([^"]*)"|([\w-]+)', line.partition("#")[0])):
            mentions.setdefault("".join(key), []).append(number)

    def tree(value: object, after: int) -> object:
        if not isinstance(value, dict):
            return from_plain(value, Place(path, after))
        table = Map()
        for key, item in value.items():
            found = mentions.get(key, [])
            lines = found[bisect_left(found, after) :][
                : len(item) if isinstance(item, list) else 1
            ] or [after]
            if isinstance(item, list):
                lines += lines[-1:] * len(item)
                placed: object = Seq.of(
                    [(tree(v, n), Place(path, n)) for v, n in zip(item, lines, strict=False)]
                )
            else:
                placed = tree(item, lines[0])
            table.put(key, placed, Place(path, lines[0]))
        return table

    return cast("Map", tree(plain, 1))
