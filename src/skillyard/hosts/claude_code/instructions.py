"""Claude Code's instruction files, with their imports."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from skillyard.core.host import Source
from skillyard.core.instructions import passed_over
from skillyard.errors import Diagnostic, FileError
from skillyard.formats import frontmatter, wildcard
from skillyard.hosts.claude_code.config import Layout, slug
from skillyard.hosts.claude_code.skills import is_scoped
from skillyard.hosts.shared.reading import outside_code
from skillyard.system.files import read_text
from skillyard.system.globs import expand_braces
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import files_below

_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SHARED = ("AGENTS.md", ".claude/AGENTS.md")
_MOST_BYTES = 4 * 2**20
_IMPORT_LEVELS = 4


def pick(layout: Layout, excludes: Sequence[str], notes: list[Diagnostic]) -> list[Source]:
    environment = layout.environment
    if environment.variables.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "").lower() in ("1", "true"):
        return []
    walk, picker = ancestors(environment.cwd)[::-1], _Picker(layout, excludes, notes)
    picker.add(os.path.join(layout.user_folder, "CLAUDE.md"), None)
    picker.add_rules(layout.user_folder, None)
    own = (os.path.normpath(os.path.join(folder, name)) for folder in walk for name in _OWN)
    has_own = any(path not in picker.found and picker.text(path, quietly=True) for path in own)
    for folder in walk:
        project_folder = environment.project_folder_at(folder)
        top, inner, local, *shared = (
            os.path.normpath(os.path.join(folder, n)) for n in (*_OWN, *_SHARED)
        )
        for path in (top, inner):
            picker.add(path, project_folder)
        picker.add_rules(os.path.join(folder, ".claude"), project_folder)
        shared = [path for path in shared if os.path.dirname(path) != layout.user_folder]
        for path in [local] if has_own else shared:
            picker.add(path, project_folder)
    shared = [os.path.join(folder, _SHARED[0]) for folder in walk]
    left = (path for path in shared if has_own and path not in picker.found)
    notes += passed_over(left, "there is a CLAUDE.md", "write `@AGENTS.md` in that file")
    name = slug(layout.main_checkout or environment.project)
    memory = os.path.join(layout.user_folder, "projects", name, "memory", "MEMORY.md")
    if text := picker.text(memory):
        picker.found[memory] = Source(memory, None, text="\n".join(text.split("\n")[:200]))
    return list(picker.found.values())


class _Picker:
    def __init__(self, layout: Layout, excludes: Sequence[str], notes: list[Diagnostic]) -> None:
        self.found: dict[str, Source] = {}
        self._environment, self._notes = layout.environment, notes
        self._excludes = [form for glob in excludes for form in expand_braces(glob)]
        self._seen: set[str] = set()

    def add_rules(self, folder: str, project_folder: str | None) -> None:
        rules = os.path.join(folder, "rules")
        for path in files_below(rules) if os.path.isdir(rules) else ():
            with suppress(FileError):
                if path.endswith(".md") and is_scoped(frontmatter.parse(read_text(path)).fields):
                    self._notes += passed_over(
                        [path], "its `paths` hold it back until a file matches"
                    )
                    continue
            if path.endswith(".md"):
                self.add(path, project_folder)

    def add(self, path: str, project_folder: str | None, level: int = 0) -> None:
        if (real := os.path.realpath(path)) in self._seen or not (text := self.text(path)):
            return
        self._seen.add(real)
        self.found[path] = Source(
            path, project_folder, text=re.sub(r"(?ms)^<!--.*?-->[ \t]*$\n?", "", text)
        )
        for target in filter(os.path.isfile, self._imports(text, real)):
            if level == _IMPORT_LEVELS:
                self._notes += passed_over([target], f"imports go {_IMPORT_LEVELS} levels deep")
            elif project_folder and not is_within(target, self._environment.cwd):
                self._notes += passed_over(
                    [target], "an import from outside needs the user's approval"
                )
            else:
                self.add(target, project_folder, level + 1)

    def text(self, path: str, *, quietly: bool = False) -> str:
        if not os.path.isfile(path):
            return ""
        reason = "`claudeMdExcludes` matches it"
        if not any(
            wildcard.matches(glob.replace("**/", "*/").replace("/*/", "*/"), path)
            for glob in self._excludes
        ):
            try:
                return read_text(path, _MOST_BYTES).strip()
            except FileError as error:
                reason = f"it {error.message}"
        self._notes += [] if quietly else passed_over([path], reason)
        return ""

    def _imports(self, text: str, path: str) -> Iterator[str]:
        searched = re.sub(r"(?s)<!--.*?-->", " ", outside_code(text))
        for name in re.findall(r"(?:^|\s)@([\w.~/-](?:\\ |[^\s\\#\0])*)", searched):
            yield self._environment.resolve(name.replace("\\ ", " "), os.path.dirname(path))
