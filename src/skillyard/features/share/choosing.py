"""What `add` takes from a source, and what stays behind."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard.core.lock_keys import INSTRUCTIONS, kind_of
from skillyard.errors import Diagnostic, NotFoundError, did_you_mean
from skillyard.features.share import discovery
from skillyard.features.share.discovery import Item
from skillyard.features.share.installation import Installation
from skillyard.features.share.needs import Needs
from skillyard.features.share.records import Left
from skillyard.features.share.sources import Origin, source_name
from skillyard.features.share.trees import Tree
from skillyard.formats import wildcard
from skillyard.formats.bundle import require_safe
from skillyard.hosts.folders import shelves_by_host
from skillyard.records.skills import SKILL_FILE

_SHARED_FOLDER = ".agents/skills"
# With one of these at its top, a repository is a program. A set-up may have a package.json.
_SIGNS_OF_CODE = """app apps cmd crates packages src build.gradle build.gradle.kts Cargo.toml
    CMakeLists.txt composer.json Gemfile go.mod mix.exs pom.xml pubspec.yaml pyproject.toml
    setup.py"""
# What a plugin brings besides its skills.
_PLUGIN_PART = r"(?:commands|agents)/.+\.(?:md|toml)|hooks/hooks\.json|\.mcp\.json"
_PICK = "add it with --pick NAME, or several with a pattern such as 'agents/*'"
_PICK_SKILL = "add it with --skill NAME"


class Wishes(NamedTuple):
    """`skills` and `parts` are by name. If either has any, nothing else is taken."""

    skills: Collection[str] = ()
    parts: Collection[str] = ()
    skills_only: bool = False


class Chooser:
    def __init__(self, work: Installation, origin: Origin, tree: Tree) -> None:
        self._work = work
        self._tree = tree
        self._folder = origin.folder
        self._name = source_name(origin)
        self._one_part = origin.part

    def items(self, wishes: Wishes) -> list[Item]:
        if self._one_part:
            paths = self._readable({self._one_part: self._folder})
        elif wishes.skills or wishes.parts:
            paths = self._locate_skills(wishes.skills) if wishes.skills else {}
            paths |= self._picked(wishes.parts)
        else:
            paths = self._usual_skills()
            if not (wishes.skills_only or self._folder in self._skills.values()):
                paths |= self._usual_parts()
                self._work.left += self._plugin_parts()
        self._work.left += self._submodules(paths.values(), is_narrow=any(wishes))
        require_safe(paths)
        items = [item for item in discovery.items_at(self._tree, paths) if item.files]
        self._note_unmet_needs([item for item in items if SKILL_FILE in item.files])
        return items

    def _note_unmet_needs(self, skills: list[Item]) -> None:
        installed = self._work.installed
        tops = discovery.skill_folders(self._tree, self._folder)
        offered = {posixpath.basename(top): top for top in reversed(tops)}
        present = {key: entry.path for key, entry in installed.entries.items()}
        needs = Needs(self._tree, offered, present | {skill.key: skill.path for skill in skills})
        for skill in skills:
            self._work.change.notes += needs.unmet(skill, installed.slot(skill.key))

    def _locate_skills(self, named: Collection[str]) -> dict[str, str]:
        return discovery.locate_skills(self._tree, self._folder, self._name, named, _SHARED_FOLDER)

    @cached_property
    def _skills(self) -> dict[str, str]:
        return self._locate_skills(())

    def _usual_skills(self) -> dict[str, str]:
        faults = {name: self._tree.fault_at(top) for name, top in self._skills.items()}
        if faults and all(faults.values()):
            raise next(filter(None, faults.values()))
        own = self._own_skills()
        taken = {}
        for name, top in self._skills.items():
            if fault := faults[name]:
                self._work.left.append(
                    Left(name, top, fault.message, "ask its author to mend that")
                )
                problem = f"`{name}` is not installed: {fault.message}"
                self._work.change.notes.append(Diagnostic(fault.code, "warning", problem))
            elif name in own:
                self._work.left.append(Left(name, top, self._for_own_use, _PICK_SKILL))
            else:
                taken[name] = top
        self._work.left += self._inner_skills()
        return taken

    def _own_skills(self) -> set[str]:
        """Beside the skills that it publishes, those in a host's folder are for working on it."""
        if not self._purpose:
            return set()
        tops = discovery.skill_folders(self._tree, self._folder)
        published = {posixpath.basename(top) for top in tops if not self._is_hidden(top)}
        skills = self._skills.items()
        own = {
            n
            for n, top in skills
            if self._is_hidden(top) and posixpath.basename(top) not in published
        }
        return own if published else set()

    def _inner_skills(self) -> Iterator[Left]:
        if self._folder in self._skills.values():
            tops = discovery.skill_folders(self._tree, self._folder)[1:]
            for top, name, _ in discovery.named_skills(self._tree, tops, self._name):
                if name not in self._skills:
                    reason = (
                        "it comes only as a folder inside the top skill, where most hosts miss it"
                    )
                    yield Left(name, top, reason, _PICK_SKILL)

    @cached_property
    def _parts(self) -> dict[str, str]:
        config_folder = self._work.installed.shelves[None].home
        in_skills = tuple(f"{top}/" for top in self._skills.values())
        found = discovery.locate_parts(self._tree, self._folder, config_folder)
        parts = {key: path for key, path in found.items() if not path.startswith(in_skills)}
        instructions = posixpath.join(self._folder, INSTRUCTIONS)
        if instructions in self._tree.leaves:
            parts[f"instructions/{self._name}"] = instructions
        return parts

    def _picked(self, patterns: Collection[str]) -> dict[str, str]:
        picked: dict[str, str] = {}
        for pattern in patterns:
            keys = [key for key in self._parts if wildcard.matches(pattern, key)]
            if not keys:
                help = did_you_mean(pattern, self._parts) or "--dry-run shows what it has"
                raise NotFoundError(f"the source has no part `{pattern}`", help=help)
            picked |= {key: self._parts[key] for key in keys}
        return self._readable(picked)

    def _readable(self, picked: dict[str, str]) -> dict[str, str]:
        for key in picked:
            if reason := self._why_unread(key):
                raise NotFoundError(f"`{key}` cannot be added: {reason}", code="unsupported")
        return picked

    def _usual_parts(self) -> dict[str, str]:
        taken = {}
        for key, path in self._parts.items():
            if reason := self._why_unread(key):
                self._work.left.append(Left(key, path, reason, "choose another host with --host"))
            elif self._purpose or (kind_of(key) == "instruction" and self._is_collection):
                self._work.left.append(Left(key, path, self._for_own_use, _PICK))
            else:
                taken[key] = path
        return taken

    def _why_unread(self, key: str) -> str | None:
        workspace = self._work.workspace
        kind = kind_of(key)
        if kind == "instruction":
            return None
        folder = (
            shelves_by_host(workspace.environment, globally=False)[None].files[f"{kind}s"].folder
        )
        own = workspace.host.editor(workspace.environment).folder(kind, globally=False)
        if own == folder:
            return None
        return f"{workspace.host.title} does not read {folder}, where it would go"

    def _plugin_parts(self) -> Iterator[Left]:
        if discovery.is_plugin(self._tree, self._folder):
            help = "install the plugin with the host's own command"
            for path, inside in discovery.paths_below(self._tree, self._folder).items():
                if re.fullmatch(_PLUGIN_PART, inside):
                    yield Left(inside, path, "it works only as part of the whole plugin", help)

    def _submodules(self, taken: Collection[str], *, is_narrow: bool) -> Iterator[Left]:
        """Those inside what is taken, and those that look as if they held skills."""
        insides = tuple(f"{top}/".lstrip("/") for top in taken)
        for path in self._tree.submodules:
            may_hold_skills = path.startswith(self._folder) and ("skill" in path or not taken)
            if path.startswith(insides) or (may_hold_skills and not is_narrow):
                help = (
                    "add its own repository, or clone the source with its submodules and add that"
                )
                yield Left(path, path, "it is a git submodule, which is not fetched", help)

    @cached_property
    def _purpose(self) -> str | None:
        """What the source is, if it holds more than a set-up."""
        if discovery.is_plugin(self._tree, self._folder):
            return "a published plugin"
        insides = discovery.paths_below(self._tree, self._folder).values()
        tops = {inside.partition("/")[0] for inside in insides}
        return None if tops.isdisjoint(_SIGNS_OF_CODE.split()) else "a code repository"

    @property
    def _is_collection(self) -> bool:
        """A set-up keeps its skills in a host's dot folder. A collection has them in the open."""
        has_only_instructions = len(self._parts) == 1
        return has_only_instructions and not all(map(self._is_hidden, self._skills.values()))

    @property
    def _for_own_use(self) -> str:
        purpose = self._purpose or "a collection of skills"
        return f"the source is {purpose}, and this may be for its own use"

    def _is_hidden(self, top: str) -> bool:
        return top.startswith(posixpath.join(self._folder, "."))
