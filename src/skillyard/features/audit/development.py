"""Weighs the findings in an item's tests, CI, logs and documents by whether the item leads to them.

A source's tests start agents without safeguards, and its README shows an installer. Neither is
what an agent is given, unless one of the item's own files names it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from skillyard import limits
from skillyard.errors import Diagnostic
from skillyard.features.audit.agent_patterns import INSTRUCTION_FILE, LOADED_FILES, LOADED_FOLDERS
from skillyard.features.audit.file_roles import is_record, is_test, role_of
from skillyard.features.audit.languages import KNOWN_LANGUAGES
from skillyard.formats import markdown
from skillyard.formats.regex import any_of
from skillyard.records.skills import SKILL_FILE

_LOADED_FOLDER = re.compile(rf"(?:^|/){any_of(*LOADED_FOLDERS)}/")
_LOADED_FILE = re.compile(rf"(?:^|/){any_of(*LOADED_FILES)}$")
_CODE_FOLDER = re.compile(r"(?:^|/)plugins?/[^/]+$")
_SOURCE_FOLDER = re.compile(r"(?:^|/)(?:src|tests?|__tests__|fixtures|docs?)/")
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*+(?:#|//|/?\*).*")
_PATH = re.compile(r"(?<![\w@./-])[\w@-]*+[./][\w@./-]*+|README")
_FROM_ROOT = re.compile(r"(?:_ROOT|_DIR|Path)\}?\"?/([\w./-]+)")  # ${PLUGIN_ROOT}/tests
_MOST_STEPS = 12
_REMARK = " (in a file for development, which nothing in the item names)"

ReadFile = Callable[[str], bytes]


def weighed_by_reach(
    findings: Iterable[Diagnostic], root: str, paths: Collection[str], read: ReadFile
) -> list[Diagnostic]:
    """`findings`, with the usual errors of unreached files as warnings. `paths` are in `root`."""
    findings = list(findings)
    item = _Item(root, paths, read)
    doubtful = {found for found in findings if item.is_usual(found)}
    if not doubtful:
        return findings  # Few items get further, and the search reads their files again.
    reached = item.reached_paths()
    unreached = {found for found in doubtful if found.path not in reached}
    return [_as_warning(found) if found in unreached else found for found in findings]


def _as_warning(found: Diagnostic) -> Diagnostic:
    return found._replace(severity="warning", message=found.message + _REMARK)


class _Item:
    """A file's name here is its path from the item's root, with slashes."""

    def __init__(self, root: str, paths: Collection[str], read: ReadFile) -> None:
        self._root = root
        self._read = read
        inside = (path for path in paths if path.startswith(root + os.sep))
        self._names = {path: path[len(root) + 1 :].replace(os.sep, "/") for path in inside}
        self._paths = {name: path for path, name in self._names.items()}

    def is_usual(self, found: Diagnostic) -> bool:
        name = self._names.get(found.path or "")
        if not name or found.severity != "error":
            return False
        role = role_of(name)
        if not role or os.path.basename(name) == SKILL_FILE or self._is_loaded_by_host(name):
            return False
        if found.code in role.in_blocks:
            return self._is_in_code_block(name, found.line or 0)
        return found.code in role.usual

    def _is_in_code_block(self, name: str, line: int) -> bool:
        text = self._read(self._paths[name])[: limits.AUDIT_CHARS].decode(errors="replace")
        earlier = [region for region in markdown.regions(text) if region.line <= line]
        return bool(earlier) and earlier[-1].language is not None

    def _is_loaded_by_host(self, name: str) -> bool:
        """A command in `commands/docs/` is a command, whatever its folder is called."""
        # A hook runs only if a config names it, but a host loads any code in a plugin folder.
        is_test_code = is_test(name) and not (name.endswith(".md") or _LOADED_FILE.search(name))
        if is_test_code and not _CODE_FOLDER.search(f"{os.path.basename(self._root)}/{name}"):
            return False
        is_skill = SKILL_FILE in self._paths
        if not is_skill and _LOADED_FOLDER.match(f"{os.path.basename(self._root)}/"):
            return True
        loaded = _LOADED_FOLDER.search(name) or _LOADED_FILE.search(name)
        return bool(loaded and not _SOURCE_FOLDER.search(name, 0, loaded.start() + 1))

    def reached_paths(self) -> set[str]:
        """The files where an agent starts, and all that those name in turn."""
        starts = self._starts()
        words = {word for name in starts for word in self._mentions_in(name, fewest_steps=1)}
        pending = [name for name in self._paths if not words.isdisjoint(_loose_names(name))]
        named_first = set(pending)
        reached = {*starts, *pending}
        by_stem = defaultdict(list)
        for name in self._paths:
            by_stem[name].append(name)
            by_stem[os.path.splitext(name)[0]].append(name)  # import "./helper"
        while pending:
            name = pending.pop()
            if _is_for_contributors(name) or (is_test(name) and name not in named_first):
                continue  # Such files name every part of their repository.
            # Beyond the start, a bare `README.md` or `tests/` is nearly always the user's own.
            for path in self._mentions_in(name, fewest_steps=2):
                if path not in by_stem:
                    continue
                if is_record(path) and name not in named_first:
                    continue  # Far from the start, a log is cited and not followed.
                new = [name for name in by_stem.pop(path) if name not in reached]
                reached.update(new)
                pending += new
        folders = words if SKILL_FILE in self._paths else self._own_folders(starts)
        in_folders = (name for name in self._paths if not folders.isdisjoint(_folders_of(name)))
        if SKILL_FILE not in self._paths:
            # A hook names the folder that it writes its logs to.
            in_folders = (name for name in in_folders if not is_record(name))
        return {self._paths[name] for name in (*reached, *in_folders)}

    def _own_folders(self, starts: list[str]) -> set[str]:
        """A plugin works in the user's project, so a bare `tests/` is not its own."""
        texts = (self._read(self._paths[name]).decode(errors="replace") for name in starts)
        return {path.rstrip("./") for text in texts for path in _FROM_ROOT.findall(text)}

    def _starts(self) -> list[str]:
        loaded = [name for name in self._paths if self._is_loaded_by_host(name)]
        if SKILL_FILE in self._paths:
            return [SKILL_FILE, *loaded]
        skills = [name for name in self._paths if os.path.basename(name) == SKILL_FILE]
        return [*skills, *loaded, *filter(_is_script, self._paths)]

    def _mentions_in(self, name: str, *, fewest_steps: int) -> Iterator[str]:
        """Each path in the file, as it could read from the item's root."""
        text = self._read(self._paths[name])[: limits.AUDIT_CHARS].decode(errors="replace")
        if os.path.splitext(name)[1][1:] in KNOWN_LANGUAGES or text.startswith("#!"):
            text = _COMMENT_LINE.sub("", text)
        folder = os.path.dirname(name)
        for word in set(_PATH.findall(text.replace("\0", "").replace("\\", "/"))):
            path = word.rstrip("./")
            yield os.path.normpath(os.path.join(folder, path)).replace(os.sep, "/")
            # What comes first may stand for the root: $SKILL_DIR/docs/a.md.
            steps = path.split("/")[-_MOST_STEPS:]
            yield from ("/".join(steps[-count:]) for count in range(fewest_steps, len(steps) + 1))


def _is_script(name: str) -> bool:
    """One at the top of a folder is there to be run."""
    return "/" not in name and name.endswith((".sh", ".py", ".js", ".ps1")) and not is_test(name)


def _is_for_contributors(name: str) -> bool:
    return bool(re.fullmatch(rf"{INSTRUCTION_FILE}|package\.json", name.lower()))


def _loose_names(name: str) -> tuple[str, ...]:
    return (name, os.path.splitext(name)[0], os.path.basename(name))


def _folders_of(name: str) -> Iterator[str]:
    while name := os.path.dirname(name):
        yield name
