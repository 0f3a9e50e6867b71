"""What a skill needs from outside its folder, and how its paths must change to reach that."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import product

from skillyard import limits
from skillyard.features.share import references
from skillyard.features.share.discovery import Found, Source, fields_of, parents
from skillyard.features.share.trees import is_inside
from skillyard.formats.bundle import Bundle, joined
from skillyard.hosts.folders import INSTRUCTION_FILES
from skillyard.records.skills import SKILL_FILE

# Inside a skill, the files that its source keeps elsewhere.
SHARED = "_shared"
# A path that starts so is the source's own. `docs/` or `src/` is more often the user's.
_SHARED_FOLDERS = r"(?:assets|references|resources|scripts|_?shared|templates)/"
# A host would load these by itself, wherever they are.
_NEVER_SHARED = {SKILL_FILE, *INSTRUCTION_FILES}
# .host/hooks/check.ts. A settings file, or a workflow, is more often meant as the user's own.
_IN_A_HOSTS_FOLDER = r"\.\w+/(?:context|hooks|lib|scripts|skills?|tools?)/"
_SCRIPT_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".py", ".sh")
_SCRIPT_FOLDERS = ("bin", "lib", "scripts")
_FRONTMATTER = r"(?s)\A\ufeff?---.*?\n---"


class Siblings:
    """A source's skills. `names` has, by its folder, what each is called here, if that differs."""

    def __init__(self, source: Source, builds: Sequence[Found], names: Mapping[str, str]) -> None:
        self.source = source
        self._names = names
        self._by_top = {build.top: build for build in builds if not build.is_inner}
        self._by_word: dict[str, list[Found]] = {}
        for top, build in self._by_top.items():
            for word in {build.name, posixpath.basename(top)}:
                self._by_word.setdefault(word, []).append(build)

    def holding(self, path: str) -> Found | None:
        """The skill in whose folder a path lies. One at the very top has only its own file."""
        for top in (path, *parents(path)):
            is_whole = top == self.source.folder
            if top in self._by_top and (not is_whole or path == posixpath.join(top, SKILL_FILE)):
                return self._by_top[top]
        return None

    def tops_of(self, name: str) -> list[str]:
        return [build.top for build in self._by_word.get(name, ()) if build.name == name]

    def is_word(self, word: str) -> bool:
        return word in self._by_word

    def called(self, word: str, caller: str) -> Found | None:
        """Of several with that name, the one nearest to the folder `caller`."""

        def nearness(build: Found) -> tuple[bool, int]:
            return build.name == word, len(posixpath.commonpath([build.top, caller]))

        return max(self._by_word.get(word, ()), key=nearness, default=None)

    def installed_name(self, build: Found) -> str:
        return self.source.name_here(build, self._names)


class Needs:
    """`skills` are by their names in the source. `shared` and `links` are as in a lock's entry.

    `unmet` has each path that could not be brought, with the reason. `in_project` are those in a
    dot folder of the source, which must then be in the user's project too.
    """

    def __init__(self, siblings: Siblings, name: str, top: str, files: Bundle) -> None:
        self.skills: dict[str, Found] = {}
        self.shared: dict[str, str] = {}
        self.links: dict[str, dict[str, str]] = {}
        self.unmet: dict[str, str] = {}
        self.in_project: list[str] = []
        self._siblings = siblings
        self._tree = siblings.source.tree
        self._name = name
        self._top = top
        self._files = files
        for file, text in references.followed_texts(files):
            if file == SKILL_FILE or "../" in text:
                for mention in references.paths_in(text):
                    self._follow(file, mention)
        self._add_named()
        self.skills.pop(name, None)

    def _add_named(self) -> None:
        text = self._files[SKILL_FILE].data.decode(errors="replace")
        # A description that names another skill only says which of the two to pick.
        called = references.called_in(re.sub(_FRONTMATTER, "", text), self._siblings.is_word)
        declared = references.declared_in(fields_of(self._files))
        by_path = (found["name"] for found in references.host_paths_in(text))
        for word in dict.fromkeys([*declared, *called, *by_path]):
            if build := self._siblings.called(word, self._top):
                self.skills.setdefault(build.name, build)

    def _follow(self, file: str, mention: str) -> None:
        # Prose in a subfolder often gives a path as seen from the skill's top.
        is_prose = file.endswith(".md")
        bases = dict.fromkeys([posixpath.dirname(file), *([""] if is_prose else [])])
        if any(joined(base, mention) in self._files for base in bases):
            return
        # A build for one host often keeps the paths of the original, which lies at another depth.
        tops = [self._top, *self._siblings.tops_of(self._name)]
        for top, base in product(tops if mention.startswith("../") else tops[:1], bases):
            target = joined(posixpath.join(top, base), mention)
            if self._is_unfetched(target):
                self.unmet[mention] = "that is in a git submodule which could not be fetched"
                return
            if self._tree.exists(target) and not is_inside(top, target):
                self._reach(file, base, mention, target)
                return
        if file == SKILL_FILE and re.match(_IN_A_HOSTS_FOLDER, mention):
            if joined(self._siblings.source.folder, mention) in self._tree.leaves:
                self.in_project.append(mention)
        elif file == SKILL_FILE and not mention.startswith("."):
            self._follow_from_above(mention)

    def _is_unfetched(self, target: str) -> bool:
        if is_inside(target, self._top):
            return False  # One in its own folder is named with its files.
        if any(is_inside(target, path) for path in self._tree.submodules):
            self._tree.enter(target)
        return any(is_inside(target, path) for path in self._tree.unfetched)

    def _follow_from_above(self, mention: str) -> None:
        """A path as seen from the top of the repository, or of a plugin in it."""
        folder = next(
            (f for f in parents(self._top) if joined(f, mention) in self._tree.leaves), None
        )
        if folder is None:
            return
        target = joined(folder, mention)
        if self._siblings.holding(target) and mention.startswith("skills/"):
            self._reach(SKILL_FILE, "", mention, target)
        elif re.match(_SHARED_FOLDERS, mention):
            self._share(mention, target, start=folder, under="")

    def _reach(self, file: str, base: str, mention: str, target: str) -> None:
        sibling = self._siblings.holding(target)
        if sibling and sibling.name != self._name:
            self.skills[sibling.name] = sibling
            inside = target.removeprefix(sibling.top).lstrip("/")
            place = posixpath.join("..", self._siblings.installed_name(sibling), inside)
        elif sibling or is_inside(target, self._top):
            place = target.removeprefix(sibling.top if sibling else self._top).lstrip("/")
        elif self._share(mention, target, start="", under=SHARED):
            place = f"{SHARED}/{target}"
        else:
            return
        new = posixpath.relpath(joined("/skill", place), joined("/skill", base))
        if new == posixpath.normpath(mention):
            return
        if not (file.endswith(".md") or new.startswith(".")):
            new = f"./{new}"  # An import without this would name a package.
        self.links.setdefault(file, {})[mention] = f"{new}/" if mention.endswith("/") else new

    def _share(self, mention: str, target: str, *, start: str, under: str) -> bool:
        """Bring `target` below `under`, laid out as it is below `start`."""
        if fault := self._tree.fault_at(target):
            self.unmet[mention] = fault.message
            return False
        paths = self._tree.paths_at(target)
        if posixpath.basename(target) in _NEVER_SHARED or len(paths) > limits.SHARED_FILES:
            is_many = len(paths) > 1
            self.unmet[mention] = "that is too many files" if is_many else "a host would load it"
            return False
        around = self._around(target)
        if len(around) > limits.SHARED_FILES:
            self.unmet[mention] = "it came without the many files that it leads to"
            around = []
        for path in [*paths, *around]:
            name = posixpath.join(under, path.removeprefix(start).lstrip("/"))
            is_free = name not in self._files and is_inside(path, start)
            if is_free and self._can_share(path):
                self.shared[name] = path
        return True

    def _can_share(self, path: str) -> bool:
        is_file = self._tree.leaves[path].link is None
        return is_file and not (
            posixpath.basename(path) in _NEVER_SHARED or self._tree.fault_at(path)
        )

    def _around(self, target: str) -> list[str]:
        """What a shared script may import or read, and what a shared page links to."""
        folder = posixpath.dirname(target)
        if target.endswith(_SCRIPT_ENDINGS):
            above, name = posixpath.split(folder)
            if name in _SCRIPT_FOLDERS and not is_inside(self._top, above):
                folder = above
            return [] if is_inside(self._top, folder) else self._tree.paths_at(folder)
        pages = [target] if target in self._tree.leaves else []
        for page in pages:
            if page.endswith(".md") and self._can_share(page) and folder:
                (file,) = self._tree.bundles([page])[0].values()
                for link in references.links_in(file.data.decode(errors="replace")):
                    path = joined(posixpath.dirname(page), link)
                    if path in self._tree.leaves and is_inside(path, folder) and path not in pages:
                        pages.append(path)
            if len(pages) > limits.SHARED_FILES:
                break
        return pages
