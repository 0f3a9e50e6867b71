"""Reads the files in one of Gemini CLI's `agents` folders. A warm run does not load this."""

import os
from collections.abc import Iterator
from hashlib import sha256

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import subagent_schema
from skillyard.hosts.gemini.definitions import Definition
from skillyard.hosts.gemini.frontmatter import read_fields
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.records.items import Run
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps
from skillyard.system.walk import files_below


def read_folder(folder: str, files: Files, stamps: Stamps) -> Iterator[Definition]:
    for path in files_below(folder, files, stamps=stamps):
        if not path.endswith(".md"):
            continue
        definitions = _read_file(path, files, stamps)
        if fault := _passed_over(path, folder, files):
            # What is not even a subagent is only a note that lies there.
            yield from (
                each.dropped(fault) for each in definitions if each.description or each.runs
            )
        else:
            yield from definitions


def read_runs(path: str, declared: Declarations) -> Iterator[Run]:
    """What the subagents in a file start: their own servers, and commands that give credentials."""
    declared = declared._replace(path=path)
    try:
        frontmatter = read_fields(declared.environment.files.read(path), path)
    except FileError:
        yield from declared.unread(path).runs
        return
    for agent in _agents(frontmatter):
        for server in declared.servers(agent.section("mcp_servers")):
            yield from server.runs
        for key, value, place in agent.section("auth").entries():
            # `!command` gives a credential, and `!!` stands for a plain `!`.
            if isinstance(value, str) and value.startswith("!") and not value.startswith("!!"):
                yield from declared.helper(f"auth.{key}", value.removeprefix("!"), place).runs


def _agents(frontmatter: object) -> list[Map]:
    return list(map(as_map, frontmatter if isinstance(frontmatter, list) else [frontmatter]))


def _passed_over(path: str, folder: str, files: Files) -> FileError | None:
    place = Place(path)
    if os.path.dirname(path) != folder:
        return FileError("skipped", "the host reads no subfolders", place, f"move it to {folder}")
    if files.is_link(path):
        return FileError("skipped", "the host skips links here", place, "replace it with a copy")
    return None


def _read_file(path: str, files: Files, stamps: Stamps) -> list[Definition]:
    unnamed = Definition(path, os.path.basename(path).removesuffix(".md"))
    try:
        data = files.read(path, stamps=stamps)
        frontmatter = read_fields(data, path)
    except FileError as error:
        # The host may make more of the file than we do, so all of it counts as code.
        return [unnamed._replace(runs=True).dropped(error)]
    definitions = [_definition(unnamed, fields, data) for fields in _agents(frontmatter)]
    try:
        _check(frontmatter, data, path)
    except FileError as error:
        return [definition.dropped(error) for definition in definitions]
    return definitions


def _check(frontmatter: object, data: bytes, path: str) -> None:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise FileError("encoding", "the file is UTF-16", Place(path, 1), "save it as UTF-8")
    if frontmatter is None:
        help = "start it with `---`, `name:`, `description:` and `---`, or put `_` before its name"
        raise FileError("field_missing", "the file has no frontmatter", Place(path, 1), help)
    subagent_schema.check(frontmatter, path)


def _definition(unnamed: Definition, fields: Map, data: bytes) -> Definition:
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    # What the host remembers when the user accepts a project's subagent.
    content = texts.get("agent_card_json") or data.decode(errors="replace")
    digest = sha256(content.encode(errors="replace")).hexdigest()
    tools = tuple(str(name) for name, _ in fields.listed("tools"))
    return unnamed._replace(
        name=texts.get("name") or unnamed.name,
        description=texts.get("description", ""),
        tools=tools,
        has_only_these_tools="tools" in fields and "*" not in tools,
        limits=tuple(
            f"`{key}: {fields[key]}`" for key in ("max_turns", "timeout_mins") if key in fields
        ),
        model=texts.get("model"),
        is_remote=subagent_schema.is_remote(fields),
        fingerprint=texts.get("agent_card_url") or digest,
        runs="mcp_servers" in fields or "auth" in fields,
    )
