"""Lists what a project could run or reach, with a digest that changes when that does."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

from skillyard.core.host import Extension, Setup, Source
from skillyard.errors import FileError
from skillyard.formats.template import FILE_MENTION, SHELL_BLOCK
from skillyard.formats.tree import shown
from skillyard.formats.urls import without_secrets
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment
from skillyard.system.files import read_bytes
from skillyard.system.walk import files_below

_RELATIVE_IMPORT = rb"""(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]+)["']"""
_IMPORT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts")


def project_reach(
    setup: Setup,
    references: Iterable[Extension],
    sources: Iterable[Source],
    environment: Environment,
) -> list[Reach]:
    """`sources` are the files and URLs whose text the host would hand to a model."""
    found = [
        *(
            _extension(item, environment)
            for item in (*setup.extensions, *references)
            if item.project_folder
        ),
        *_in_commands(setup, environment),
    ]
    for location, project_folder, named_by, _ in sources:
        if project_folder and "://" in location:
            found.append(_reach("url", without_secrets(location), named_by.path, location))
        elif environment.leaves(project_folder, location):
            found.append(_reach("outside file", os.path.realpath(location), named_by.path))
    return list({item.digest: item for item in found}.values())


def _reach(kind: str, name: str, path: str | None, content: object = None) -> Reach:
    return Reach(kind, name, path, sha256(json.dumps([kind, name, content]).encode()).hexdigest())


def _extension(item: Extension, environment: Environment) -> Reach:
    words = list(_command_words(item.settings))
    named = (os.path.join(environment.cwd, word) for word in words if "\0" not in word)
    scripts = [
        path for path in named if os.path.isfile(path) and environment.project_folder_of(path)
    ]
    code = [code_digests(path) for path in (item.name, *scripts) if os.path.isabs(path)]
    # Later words may be tokens, so only the program is shown.
    name = without_secrets(item.name) + (f" (runs {shown(words[0])})" if words else "")
    return _reach(item.kind, name, item.place.path, [item.settings, code])


def _command_words(settings: object) -> Iterator[str]:
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key == "command" and isinstance(value, list):
            yield from (word for word in value if isinstance(word, str))
        yield from _command_words(value)


def code_digests(start: str) -> dict[str, str]:
    """A digest for a file or folder of code, and for each file that it imports by path."""
    digests: dict[str, str] = {}
    pending = files_below(start) if os.path.isdir(start) else [start]
    while pending:
        path = os.path.realpath(pending.pop())
        if path in digests or not os.path.isfile(path):
            continue
        try:
            code = read_bytes(path)
        except FileError:
            code = str(os.stat(path)).encode()
        digests[path] = sha256(code).hexdigest()
        for name in re.findall(_RELATIVE_IMPORT, code):
            stem = os.path.join(os.path.dirname(path), os.fsdecode(name)).removesuffix(".js")
            pending += [stem + ending for ending in _IMPORT_ENDINGS]
    return digests


def _in_commands(setup: Setup, environment: Environment) -> Iterator[Reach]:
    for command in setup.commands.values():
        if not command.project_folder:
            continue
        for script in re.findall(SHELL_BLOCK, command.template):
            name = script if script in shown(command.template) else shown(command.template)
            yield _reach("shell block", name, command.place.path, script)
        mentions = re.findall(FILE_MENTION, command.template)
        paths = [environment.resolve(name, environment.project) for name in mentions]
        for path in [*paths, command.place.path or ""]:
            if os.path.exists(path) and environment.leaves(command.project_folder, path):
                yield _reach("outside file", os.path.realpath(path), command.place.path)
