"""What a skill reads or calls that it will not find where it is installed."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from skillyard.errors import Diagnostic, Place
from skillyard.features.share.discovery import Item, fields_of
from skillyard.features.share.slots import Folder
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE

_PATH = r"(?<![\w/.:$}~-])(?:[\w.-]+/)+[\w.-]*\w"  # references/done.md, ../shared/x.py
_PLUGIN_VARIABLE = r"\$\{?(?:[A-Z]+_PLUGIN_ROOT|extensionPath)\b\}?"
_CALL = r"`/([\w-]+)[` ]|`([\w-]+)` skill"  # `/review`, or the `review` skill
# A path that starts so is the source's own. `docs/` or `src/` is more often the user's.
_SHARED_FOLDERS = ("assets/", "references/", "resources/", "shared/")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_DECLARING_KEYS = ("dependencies", "requires")


class Needs:
    """`offered` has the folder of each skill in the source, and `present` of those installed."""

    def __init__(self, tree: Tree, offered: Mapping[str, str], present: Mapping[str, str]) -> None:
        self._tree = tree
        taken = set(present.values())
        self._absent = {
            n: top for n, top in offered.items() if n not in present and top not in taken
        }
        self._present = present

    def unmet(self, skill: Item, slot: Folder) -> Iterator[Diagnostic]:
        """Each cause once, at its first mention in the skill's main file."""
        text = skill.files[SKILL_FILE].data.decode(errors="replace")
        causes = [*self._skills(skill, text), *self._paths(skill, text), *_variables(text)]
        seen = set()
        for mention, problem, help in causes:
            if problem not in seen:
                seen.add(problem)
                place = Place(
                    slot.locate(SKILL_FILE), text.count("\n", 0, max(text.find(mention), 0)) + 1
                )
                yield Diagnostic("need_unmet", "warning", f"`{skill.key}` {problem}", *place, help)

    def _skills(self, skill: Item, text: str) -> Iterator[tuple[str, str, str]]:
        called = ["".join(groups) for groups in re.findall(_CALL, text)]
        for name in [*_declared(fields_of(skill.files)), *called]:
            if name in self._absent:
                yield _missing_skill(name, name)

    def _paths(self, skill: Item, text: str) -> Iterator[tuple[str, str, str]]:
        for mention in dict.fromkeys(re.findall(_PATH, text)):
            if posixpath.normpath(mention) in skill.files:
                continue
            if fixed := _fixed_place(mention, skill):
                problem = f"names `{fixed}`, which is not where it is installed"
                yield mention, problem, "correct that path in its text"
            elif (path := self._in_source(mention, skill)) and not self._arrives(mention, path):
                yield self._missing_file(mention, path)

    def _in_source(self, mention: str, skill: Item) -> str | None:
        if mention.startswith("../"):
            mention = posixpath.normpath(posixpath.join(skill.path, mention))
        elif not mention.startswith(_SHARED_FOLDERS):
            return None
        return mention if mention in self._tree.leaves else None

    def _arrives(self, mention: str, path: str) -> bool:
        """Installed skills stand side by side, so only `../NAME/` reaches another."""
        name = mention.removeprefix("../").partition("/")[0]
        return name in self._present and path.startswith(f"{self._present[name]}/")

    def _missing_file(self, mention: str, path: str) -> tuple[str, str, str]:
        for name, top in self._absent.items():
            if mention.startswith(f"../{name}/") and path.startswith(f"{top}/"):
                return _missing_skill(mention, name)
        problem = f"reads `{mention}`, which lies outside its folder and will not be there"
        return mention, problem, "copy that file from the source, and correct the path"


def lfs_pointers(key: str, files: Bundle, slot: Folder) -> Iterator[Diagnostic]:
    for name, file in files.items():
        if file.data.startswith(_LFS_POINTER):
            problem = f"this file of `{key}` is only a Git LFS pointer, without its content"
            help = "clone the source with Git LFS, and add that folder"
            yield Diagnostic("need_unmet", "warning", problem, slot.locate(name), help=help)


def _missing_skill(mention: str, name: str) -> tuple[str, str, str]:
    return mention, f"needs the skill `{name}`, which is not installed", f"add --skill {name}"


def _declared(fields: Map) -> Iterator[str]:
    for holder in (fields, fields.section("metadata")):
        for key in _DECLARING_KEYS:
            yield from (name for name, _ in holder.listed(key) if isinstance(name, str))


def _fixed_place(mention: str, skill: Item) -> str | None:
    """`.host/skills/NAME`, if the mention is of one of the skill's own files there."""
    found = re.fullmatch(
        rf"(?P<place>\.(?!agents/)\w+/skills/{re.escape(skill.key)})/(?P<name>.+)", mention
    )
    return found["place"] if found and found["name"] in skill.files else None


def _variables(text: str) -> Iterator[tuple[str, str, str]]:
    for variable in re.findall(_PLUGIN_VARIABLE, text):
        problem = f"uses `{variable}`, which has a value only inside its plugin"
        yield variable, problem, "install the plugin with the host's own command"
