"""Finds the local code behind something that runs: what its command names, and what that loads."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from skillyard.errors import FileError
from skillyard.records.items import Run
from skillyard.system.environment import Environment
from skillyard.system.walk import files_below

# `import x from "./x.js"` and `require("../x")`.
_JAVASCRIPT_IMPORT = r"""(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]+)["']"""
_JAVASCRIPT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts")
# `import a.b, c` and `from .a import b`.
_PYTHON_IMPORT = r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)"
_PYTHON_ENDINGS = (".py", "/__init__.py", "/__main__.py")
_SHELL_ENDINGS = (".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd")
_SCRIPT_ENDINGS = (*_SHELL_ENDINGS, ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl")
# Programs that take their commands from a file which they do not name.
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_RECIPES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}

_HOME = r"\$HOME\b|\$\{HOME\}|%USERPROFILE%"
# `$(dirname "$0")`, `${ROOT}`, `$ROOT`, `%ROOT%` and backticks.
_EXPANSION = r"\$\([^()]*\)|\$\{[^{}]*\}|\$(?:env:)?\w+|%\w+%|`[^`]*`"
_PLAIN_WORD = r"""[^\s"'`;&|()<>=,\0]+"""
_LONGEST_NAME = 1024


def named_files(run: Run, environment: Environment) -> list[str]:
    """The files that a run's command names, in order. It errs towards too many."""
    if run.command is None:
        return []
    folders = [environment.cwd, *run.folders]
    return list(dict.fromkeys(_Command(run.command, folders, environment).files()))


def loaded_files(start: str, environment: Environment) -> list[str]:
    """The real paths of a file or a folder's files, and of all local code that those load."""
    files = environment.files
    pending = files_below(start, files) if files.is_folder(start) else [start]
    found: dict[str, None] = {}
    while pending:
        path = files.realpath(pending.pop())
        if path not in found and files.is_file(path):
            found[path] = None
            pending += _loaded_by(path, environment)
    return list(found)


def is_script(path: str, environment: Environment) -> bool:
    return path.lower().endswith(_SCRIPT_ENDINGS) or _text(path, environment).startswith("#!")


class _Command:
    """A shell command, read without running it. Each variable may stand for any of `folders`."""

    def __init__(self, text: str, folders: Iterable[str], environment: Environment) -> None:
        self._words = _words(text)
        self._folders = list(dict.fromkeys(folders))
        self._environment = environment
        self._files = environment.files
        # It may `cd` into a folder that it names, or pass it as `--directory`.
        named = [path for word in self._words for path in self._paths(word)]
        self._folders += filter(self._files.is_folder, dict.fromkeys(named))

    def files(self, *, follows_packages: bool = True) -> Iterator[str]:
        for word in self._words:
            yield from self._existing(word)
        if "-m" in self._words:
            modules = (word.replace(".", "/") for word in self._words)
            yield from self._existing(*(m + end for m in modules for end in _PYTHON_ENDINGS))
        for word in self._words:
            yield from self._existing(*_RECIPES.get(word, ()))
        if follows_packages and not _PACKAGE_MANAGERS.isdisjoint(self._words):
            for manifest in self._existing("package.json"):
                yield manifest
                yield from self._package_scripts(manifest)

    def _package_scripts(self, manifest: str) -> Iterator[str]:
        try:
            scripts = dict(json.loads(_text(manifest, self._environment))["scripts"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return
        for word in self._words:
            if word in scripts:
                command = _Command(
                    str(scripts[word]), [os.path.dirname(manifest)], self._environment
                )
                yield from command.files(follows_packages=False)

    def _existing(self, *names: str) -> Iterator[str]:
        return filter(self._files.is_file, (path for name in names for path in self._paths(name)))

    def _paths(self, name: str) -> list[str]:
        return [self._environment.resolve(name, folder) for folder in self._folders]


def _words(command: str) -> list[str]:
    """Whatever in a command may be a path. A variable is read as `.`, some folder that we try."""
    located = re.sub(_EXPANSION, ".", re.sub(_HOME, "~", command))
    words = []
    with suppress(ValueError):  # An unclosed quote. The plain words below still count.
        words += shlex.split(located)
    # These find a path inside a quoted command, as in `sh -c "./x.sh"`, and inside `$(...)`.
    words += re.findall(_PLAIN_WORD, located)
    words += re.findall(_PLAIN_WORD, command)
    return [word for word in dict.fromkeys(words) if 0 < len(word) <= _LONGEST_NAME]


def _loaded_by(path: str, environment: Environment) -> Iterator[str]:
    """Paths that this file may load. They need not exist."""
    text = _text(path, environment)
    folder, name = os.path.split(path)
    first_line = text.partition("\n")[0]
    interpreter = first_line if first_line.startswith("#!") else ""
    for imported in re.findall(_JAVASCRIPT_IMPORT, text):
        stem = os.path.join(folder, imported.replace("\0", "")).removesuffix(".js")
        yield from (stem + ending for ending in _JAVASCRIPT_ENDINGS)
    if name.endswith(".py") or "python" in interpreter:
        for module in _python_modules(text):
            yield from _python_files(module, folder, environment.cwd)
    is_recipe = any(name in names for names in _RECIPES.values())
    if is_recipe or name.endswith(_SHELL_ENDINGS) or re.search(r"sh\b", interpreter):
        command = _Command(text, [folder, environment.cwd, environment.project], environment)
        for named in command.files(follows_packages=False):
            # A system program that a script calls is not part of that script.
            is_near = environment.project_folder_of(named) or named.startswith(folder + os.sep)
            if is_near and is_script(named, environment):
                yield named


def _python_modules(text: str) -> Iterator[str]:
    for package, names in re.findall(_PYTHON_IMPORT, text):
        prefix = f"{package}." if package.strip(".") else package
        yield package
        yield from (prefix + name for name in re.findall(r"\w[\w.]*", names))


def _python_files(module: str, folder: str, cwd: str) -> Iterator[str]:
    name = module.lstrip(".")
    dots = len(module) - len(name)
    bases = [os.path.join(folder, *[os.pardir] * (dots - 1))] if dots else [folder, cwd]
    parts = name.split(".") if name else []
    for base in bases:
        for depth in range(1, len(parts) + 1):
            stem = os.path.join(base, *parts[:depth])
            yield from (f"{stem}.py", os.path.join(stem, "__init__.py"))


def _text(path: str, environment: Environment) -> str:
    try:
        return environment.files.text(path)
    except FileError:
        return ""
