"""Git's own answer on what it ignores, through submodules, nested clones and worktrees."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from skillyard.errors import FileError
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.git import Checkout, run_git
from skillyard.system.paths import ancestors, is_within
from skillyard.system.worktree import find_worktree

_IGNORE_FILE = ".gitignore"


class _Question(NamedTuple):
    """The rules that ignore `main` do not count for `paths`."""

    main: str | None
    paths: set[str]


class _Rule(NamedTuple):
    file: str
    line: int


class Ignoring:
    """Without `needs_repository`, a folder outside any is judged as if it were the top of one."""

    def __init__(self, environment: Environment, *, needs_repository: bool) -> None:
        self._environment = environment
        self._needs_repository = needs_repository
        self._worktree_of = cache(partial(find_worktree, files=DISK))

    def among(self, folders: Mapping[str, Collection[str]], main_name: str | None) -> set[str]:
        """The ignored paths. Rules that ignore a folder's main file do not count in that folder."""
        asked: dict[str, dict[str, _Question]] = {}
        steps: dict[str, list[str]] = {}
        loose_top = self._loose_top(folders)
        for folder, paths in folders.items():
            for path in paths:
                steps[path] = self._steps(path, folder)
                for step in steps[path]:
                    top = self._worktree_of(os.path.dirname(step)) or loose_top
                    if top is None:
                        continue
                    main = None
                    if main_name and is_within(folder, top):
                        main = os.path.join(folder, main_name)
                    questions = asked.setdefault(top, {})
                    questions.setdefault(folder, _Question(main, set())).paths.add(step)
        ignored: set[str] = set()
        for top, questions in asked.items():
            ignored |= self._answer(top, list(questions.values()))
        return {path for path in steps if not ignored.isdisjoint(steps[path])}

    def _loose_top(self, folders: Iterable[str]) -> str | None:
        if self._needs_repository or not self._environment.programs("git"):
            return None
        loose = [folder for folder in folders if not self._worktree_of(folder)]
        return os.path.commonpath(loose) if loose else None

    def _steps(self, path: str, folder: str) -> list[str]:
        """`path`, and each repository between it and `folder`, which an outer one may ignore."""
        steps = [path]
        top = self._worktree_of(os.path.dirname(path))
        while top and top != folder and is_within(top, folder):
            steps.append(top)
            top = self._worktree_of(os.path.dirname(top))
        return steps

    def _answer(self, top: str, questions: list[_Question]) -> set[str]:
        checkout = Checkout(top, self._environment) if self._worktree_of(top) else None
        if checkout:
            questions = _not_listed(checkout, questions)
        if not questions:
            return set()
        with TemporaryDirectory(prefix="skillyard-ignore-", ignore_cleanup_errors=True) as scratch:
            rules = _RuleCopy(top, scratch, self._environment)
            rules.copy_excludes(checkout)
            rules.copy_ignore_files(_paths_of(questions))
            return rules.ignored(questions)


def ignored_by(rules: str, paths: Collection[str], environment: Environment) -> set[str]:
    """The paths that one file in the form of a .gitignore names, from the folder that it is in."""
    if not (paths and os.path.isfile(rules)):
        return set()
    with TemporaryDirectory() as scratch:
        copy = _RuleCopy(os.path.dirname(rules), scratch, environment)
        copy.copy_rules(rules)
        return copy.ignored([_Question(None, set(paths))])


def _not_listed(checkout: Checkout, questions: list[_Question]) -> list[_Question]:
    """The questions, without the paths that git tracks or would add. Usually none is left."""
    folders = [os.path.dirname(path) for path in _paths_of(questions)]
    around = os.path.commonpath(folders)
    while not os.path.isdir(around):
        around = os.path.dirname(around)
    listed = checkout.visible_paths(around)
    return [
        _Question(None if main in listed else main, paths - listed)
        for main, paths in questions
        if paths - listed
    ]


def _paths_of(questions: Iterable[_Question]) -> set[str]:
    paths: set[str] = set()
    for question in questions:
        paths |= question.paths
        if question.main:
            paths.add(question.main)
    return paths


class _RuleCopy:
    """A work tree's ignore files in an empty repository, where single rules can be taken out.

    Git does not look into an ignored folder. Only without the rule that ignores the folder does it
    say which other rules hold inside.
    """

    def __init__(self, top: str, scratch: str, environment: Environment) -> None:
        self._top = top
        self._scratch = scratch
        self._environment = environment
        self._git("init", "--quiet", "--template=")

    def copy_excludes(self, checkout: Checkout | None) -> None:
        """The user's own excludes, and then the repository's, which take precedence."""
        default = self._environment.xdg_folder("CONFIG", "git", "ignore")
        question = ("config", "--path", "--default", default, "--get", "core.excludesFile")
        if checkout:
            names = [
                checkout.ask(*question),
                checkout.ask("rev-parse", "--git-path", "info/exclude"),
            ]
        else:
            names = [self._git(*question)]
        paths = [os.path.join(self._top, os.fsdecode(name).rstrip("\n")) for name in names]
        self._write(os.path.join(".git", "info", "exclude"), b"\n".join(map(_read, paths)))

    def copy_rules(self, path: str) -> None:
        self._write(_IGNORE_FILE, _read(path))

    def copy_ignore_files(self, paths: Collection[str]) -> None:
        parents = set(map(os.path.dirname, paths))
        for folder in {folder for parent in parents for folder in ancestors(parent, self._top)}:
            path = os.path.join(folder, _IGNORE_FILE)
            # Git does not read one that is a link.
            if os.path.isfile(path) and not os.path.islink(path):
                self._write(self._name(path), _read(path))
        # A rule that ends in a slash matches only what git sees to be a folder.
        for path in filter(os.path.isdir, paths):
            os.makedirs(os.path.join(self._scratch, self._name(path)), exist_ok=True)

    def ignored(self, questions: list[_Question]) -> set[str]:
        ignored: set[str] = set()
        while questions:
            matches = self._matches(_paths_of(questions))
            for question in questions:
                if question.main not in matches:
                    ignored |= question.paths & matches.keys()
            questions = [question for question in questions if question.main in matches]
            for rule in {matches[question.main] for question in questions if question.main}:
                self._take_out(rule)
        return ignored

    def _matches(self, paths: Iterable[str]) -> dict[str, _Rule]:
        """The rule that ignores each path, if one does."""
        # The dot keeps git from reading a name that starts with a colon as an instruction.
        by_name = {f"./{self._name(path)}": path for path in paths}
        given = os.fsencode("".join(f"{name}\0" for name in by_name))
        settings = ("-c", f"core.excludesFile={os.devnull}")
        options = ("--no-index", "--verbose", "-z", "--stdin")
        output = self._git(*settings, "check-ignore", *options, given=given)
        fields = iter(os.fsdecode(output).split("\0"))
        return {
            by_name[name]: _Rule(file, int(line))
            for file, line, pattern, name in zip(fields, fields, fields, fields, strict=False)
            if not pattern.startswith("!")
        }

    def _take_out(self, rule: _Rule) -> None:
        lines = DISK.read(os.path.join(self._scratch, rule.file)).split(b"\n")
        lines[rule.line - 1] = b""
        self._write(rule.file, b"\n".join(lines))

    def _name(self, path: str) -> str:
        return path.removeprefix(self._top).lstrip(os.sep).replace(os.sep, "/")

    def _write(self, name: str, data: bytes) -> None:
        path = os.path.join(self._scratch, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        # `check-ignore` exits with 1 if nothing is ignored.
        return run_git(arguments, self._scratch, self._environment, {}, given, successes=(0, 1))


def _read(path: str) -> bytes:
    """Git takes an ignore file that it cannot read for an empty one."""
    with suppress(FileError):
        return DISK.read(path)
    return b""
