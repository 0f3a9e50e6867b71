"""Finds the local code behind something that runs: what its command names, and what that loads."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillyard import limits
from skillyard.core.config.document import parse_plain
from skillyard.core.search_path import SearchPath
from skillyard.errors import FileError, Place
from skillyard.formats import mentions
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map
from skillyard.records.items import Run
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors, is_within
from skillyard.system.privacy import is_env_file
from skillyard.system.walk import files_below

JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts")
_IMPORT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts")
_SHELL = (".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd")
_SCRIPTS = (*_SHELL, *JAVASCRIPT, ".py", ".rb", ".pl", ".php")
# Programs that take their commands from a file which they do not name.
_NODE_RUNNERS = {"npm", "pnpm", "yarn", "bun"}
_PYTHON_RUNNERS = {"uv", "uvx", "poetry", "pdm"}
_RECIPES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}


class PackageScript(NamedTuple):
    """An entry of `scripts` in a package.json."""

    command: str
    manifest: str
    place: Place


class Code(NamedTuple):
    """What a command leads to directly. It errs towards too much."""

    # Each file that it names, which may be data or a program.
    files: list[str]
    # Those of them that are source code.
    scripts: list[str]
    package_scripts: list[PackageScript]
    # False if the search stopped at a limit, so that there may be more.
    is_whole: bool


class Loaded(NamedTuple):
    """The files that some code loads. `is_whole` is False if the search stopped at a limit."""

    files: list[str]
    is_whole: bool = True


def named_code(run: Run, environment: Environment) -> Code:
    return _code_of(run.command or "", [environment.cwd, *run.folders], environment)


def loaded_files(start: str, environment: Environment) -> list[str]:
    return loaded_code(start, environment).files


def loaded_code(start: str, environment: Environment) -> Loaded:
    """The real paths of a file or a folder's files, and of all local code that those load."""
    files = environment.files
    pending = files_below(start, files) if files.is_folder(start) else [start]
    found: dict[str, None] = {}
    is_whole = True
    while pending:
        path = files.realpath(pending.pop())
        if path not in found and files.is_file(path):
            found[path] = None
            for loaded in _loaded_by(path, environment):
                pending += loaded.files
                is_whole = is_whole and loaded.is_whole
    return Loaded(list(found), is_whole)


def _code_of(text: str, folders: Iterable[str], environment: Environment) -> Code:
    commands = [_Command(text, folders, environment)]
    package_scripts: dict[PackageScript, None] = {}
    # The list grows as it is read, since one package script may call another.
    for command in commands:
        for script in command.package_scripts():
            if script in package_scripts:
                continue
            package_scripts[script] = None
            if len(package_scripts) <= limits.PACKAGE_SCRIPTS:
                folder = os.path.dirname(script.manifest)
                commands.append(_Command(script.command, [folder], environment))
    files = dict.fromkeys(path for command in commands for path in command.files())
    sourced = {path for command in commands for path in command.sourced()}
    scripts = [path for path in files if path in sourced or _is_script(path, environment)]
    follows_all = len(package_scripts) <= limits.PACKAGE_SCRIPTS
    is_whole = follows_all and all(command.is_whole for command in commands)
    return Code(list(files), scripts, list(package_scripts)[: limits.PACKAGE_SCRIPTS], is_whole)


class _Command:
    """A shell command, read without running it. Each variable may stand for any of `folders`."""

    def __init__(self, text: str, folders: Iterable[str], environment: Environment) -> None:
        self._text = text
        self._words = mentions.shell_words(text)
        self._environment = environment
        self._search = SearchPath(folders, self._words, environment)
        self.is_whole = self._search.is_whole

    def files(self) -> Iterator[str]:
        yield from self._search.files(*self._words)
        for module in (*mentions.run_modules(self._text), *self._entry_points()):
            # An installed package is often the project's `src` folder.
            for name in (module, f"src.{module}"):
                yield from self._search.python_files(f"{name}.__main__")
        for word in self._words:
            if word in _RECIPES:
                yield from self._search.files(*_RECIPES[word])
        yield from self._manifests(_NODE_RUNNERS, "package.json")

    def sourced(self) -> list[str]:
        paths = self._search.files(*mentions.given_to_shell(self._text))
        return [path for path in paths if not is_env_file(path)]

    def package_scripts(self) -> Iterator[PackageScript]:
        words = set(self._words)
        for manifest in self._manifests(_NODE_RUNNERS, "package.json"):
            for name, command, place in self._read(manifest).section("scripts").entries():
                # `npm run build` also runs `prebuild` and `postbuild`.
                callers = {name, name.removeprefix("pre"), name.removeprefix("post")}
                if isinstance(command, str) and callers & words:
                    yield PackageScript(command, manifest, place)

    def _entry_points(self) -> Iterator[str]:
        """The module behind `uv run serve`, given `serve = "app.server:main"`."""
        for manifest in self._manifests(_PYTHON_RUNNERS, "pyproject.toml"):
            scripts = self._read(manifest).section("project").section("scripts")
            for word in self._words:
                if isinstance(scripts.get(word), str):
                    yield scripts[word].partition(":")[0]

    def _manifests(self, runners: set[str], name: str) -> list[str]:
        return [] if runners.isdisjoint(self._words) else self._search.files(name)

    def _read(self, manifest: str) -> Map:
        parse = parse_placed_toml if manifest.endswith(".toml") else parse_plain
        try:
            content = parse(self._environment.files.text(manifest, limits.CONFIG_BYTES), manifest)
        except FileError:
            return Map()
        return content if isinstance(content, Map) else Map()


def _loaded_by(path: str, environment: Environment) -> Iterator[Loaded]:
    """Paths that this file may load. They need not exist."""
    text = _text(path, environment)
    folder, name = os.path.split(path)
    for imported in mentions.javascript_imports(text):
        stem = os.path.join(folder, imported).removesuffix(".js")
        yield Loaded([stem + ending for ending in _IMPORT_ENDINGS])
    interpreter = text.partition("\n")[0] if text.startswith("#!") else ""
    folders = [folder, environment.cwd, environment.project]
    is_recipe = any(name in names for names in _RECIPES.values())
    if name.endswith(".py") or re.search(r"python|\buv\b", interpreter):
        yield _python_imports(text, folder, environment)
        called = _quoted_scripts(text, folders, environment)
    elif name.endswith(JAVASCRIPT) or "node" in interpreter:
        called = _quoted_scripts(text, folders, environment)
    elif is_recipe or name.endswith(_SHELL) or re.search(r"sh\b", interpreter):
        code = _code_of(text, folders, environment)
        called = Loaded(code.scripts, code.is_whole)
    else:
        return
    # A system program that a script calls is not part of that script.
    local = [
        script
        for script in called.files
        if environment.project_folder_of(script) or is_within(script, folder)
    ]
    yield Loaded(local, called.is_whole)


def _python_imports(text: str, folder: str, environment: Environment) -> Loaded:
    # `import app.x` in `src/app/y.py` starts from `src`, the first folder that is no package.
    files = environment.files
    tops = (f for f in ancestors(folder) if not files.is_file(os.path.join(f, "__init__.py")))
    folders = [folder, next(tops, folder), environment.cwd]
    # A script may put a folder that it names on `sys.path`.
    named = mentions.quoted_paths(text) if "sys.path" in text else []
    absolute = SearchPath(folders, named, environment)
    relative = SearchPath([folder], [], environment)
    found = []
    for module in mentions.python_imports(text):
        search = relative if module.startswith(".") else absolute
        found += search.python_files(module)
    return Loaded(found, absolute.is_whole)


def _quoted_scripts(text: str, folders: list[str], environment: Environment) -> Loaded:
    """The scripts that a program may start, as in `subprocess.run(["sh", here / "x.sh"])`."""
    if not mentions.starts_programs(text):
        return Loaded([])
    paths = mentions.quoted_paths(text)
    names = [path for path in paths if path.endswith(_SCRIPTS)]
    if not names:
        return Loaded([])
    search = SearchPath(folders, paths, environment)
    return Loaded(search.files(*names), search.is_whole)


def _is_script(path: str, environment: Environment) -> bool:
    return path.lower().endswith(_SCRIPTS) or _text(path, environment).startswith("#!")


def _text(path: str, environment: Environment) -> str:
    try:
        return environment.files.text(path)
    except FileError:
        return ""
