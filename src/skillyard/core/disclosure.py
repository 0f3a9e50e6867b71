"""What a model may be given: first the catalog, then one skill's body when it asks."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from skillyard import limits
from skillyard.core import markup
from skillyard.core.instructions import InstructionFile
from skillyard.core.permissions import describe, enforce
from skillyard.core.skills.copies import skill_files
from skillyard.core.trust.consent import HOW_TO_TRUST, Trust
from skillyard.core.view import View
from skillyard.errors import (
    DeniedError,
    Diagnostic,
    FileError,
    NotFoundError,
    SkillyardError,
    did_you_mean,
)
from skillyard.records.approval import Approve, Request
from skillyard.records.disclosed import LoadedSkill, Prompt
from skillyard.records.skills import SKILL_FILE, Skill, SkillFile
from skillyard.records.tokens import estimate_tokens
from skillyard.system.paths import ancestors, is_within
from skillyard.system.privacy import private_files


class SupportingFiles(NamedTuple):
    """The files that `read_file` would give. Private ones are only counted, as a name can tell."""

    paths: list[str]
    private: int


class Disclosure:
    def __init__(self, view: View, agent: str, trust: Trust) -> None:
        self._view = view
        self._agent = agent
        self._trust = trust
        self._environment = view.environment
        self._files = view.environment.files
        self._gate = view.gate(agent)
        view.require_every_rule()

    def catalog(self) -> tuple[list[Skill], list[Diagnostic]]:
        """The skills that a model may be told of, and those withheld for want of trust."""
        everything = self._view.listing(self._agent).all()
        skills = [s for s in everything if s.listed and s.effect != "deny" and not s.builtin]
        outside = self._view.registry.outside
        withheld = [skill.location for skill in skills if skill.id in outside]
        if not withheld or self._trust.obtain():
            return skills, []
        return [skill for skill in skills if skill.id not in outside], _withheld(withheld)

    def offers(self, id: str) -> bool:
        """Whether a registered skill is in that catalog."""
        registry = self._view.registry
        is_shown = registry.winners[id].hidden is None and self._gate.decide(id).effect != "deny"
        return is_shown and (id not in registry.outside or self._trust.obtain())

    def prompt(self, catalog: Callable[[list[Skill]], str] = markup.catalog) -> Prompt:
        files, withheld_files = self._instructions()
        skills, withheld_skills = self.catalog()
        parts = [*(markup.as_text(file.block).rstrip() for file in files), catalog(skills)]
        text = "\n\n".join(filter(None, parts))
        diagnostics = (
            *self._view.config_diagnostics,
            *self._view.registry.diagnostics,
            *self._view.instructions.notes,
            *withheld_files,
            *withheld_skills,
        )
        instructions = tuple(file.record for file in files)
        ids = tuple(skill.id for skill in skills)
        return Prompt(text, estimate_tokens(text), instructions, ids, diagnostics)

    def load(self, id: str, approve: Approve | None) -> LoadedSkill:
        file = self.authorize(id, approve)
        written = self._view.skill_body(file.location)
        body = self._view.setup.skills.as_loaded(written, file).strip()
        directory = os.path.dirname(file.location)
        paths, private = self.files([id])[id]
        text = markup.skill_content(id, body, directory, paths, private)
        listed = tuple(paths[: limits.LISTED_FILES])
        return LoadedSkill(id, file.name, body, directory, listed, text, private)

    def read_file(self, id: str, name: str, approve: Approve | None) -> bytes:
        """One of a skill's own files. No path or link leads out of its folder."""
        file = self.authorize(id, approve)
        folder = os.path.dirname(file.location)
        path = os.path.normpath(os.path.join(folder, name.replace("\0", "")))
        if path != file.location:
            if not self._is_supporting(file, path):
                message = f"`{name}` is not one of the files of `{id}`"
                raise DeniedError(message, code="outside_skill")
            self._require_public(file, name, path)
        return self._files.read(path)

    def files(self, ids: Iterable[str]) -> dict[str, SupportingFiles]:
        """The supporting files of each skill. Git is asked about all of them at once."""
        skills = [self._view.registry.winners[id] for id in ids]
        real_paths = {file.id: self._real_paths(file) for file in skills}
        by_folder = {
            self._files.realpath(file.home): list(real_paths[file.id].values()) for file in skills
        }
        private = self._private(by_folder)
        found = {}
        for id, paths in real_paths.items():
            public = [path for path, real in paths.items() if real not in private]
            found[id] = SupportingFiles(public, len(paths) - len(public))
        return found

    def require_visible(self, id: str) -> None:
        """To a model, a denied skill is one that does not exist."""
        if self._gate.decide(id).effect == "deny":
            raise self._not_found(id)

    def authorize(self, id: str, approve: Approve | None) -> SkillFile:
        """The skill's file, if the rules, the project's trust and the user all allow it."""
        file = self._view.registry.winners.get(id)
        if file is None:
            raise self._not_found(id)
        decision = self._gate.decide(id)
        is_outside = self._environment.leaves(file.root.project_folder, file.location)
        if is_outside and decision.effect != "deny":
            self._trust.require(f"`{id}` lies outside the project that names it")
        enforce(decision.effect, Request("skill", id, describe(decision.rule)), approve)
        return file

    def _instructions(self) -> tuple[list[InstructionFile], list[Diagnostic]]:
        """The instructions that a model may be given, and those withheld for want of trust."""
        files = self._view.instructions.files
        sources = (file.source for file in files)
        outside = [
            s.location for s in sources if self._environment.leaves(s.project_folder, s.location)
        ]
        if not outside or self._trust.obtain():
            return files, []
        return [file for file in files if file.source.location not in outside], _withheld(outside)

    def _is_supporting(self, file: SkillFile, path: str) -> bool:
        """A skill's folder may also hold another skill, whose own rule applies."""
        if file.home == file.location:
            return False  # A flat skill has no folder.
        home = self._files.realpath(file.home)
        real = self._files.realpath(path)
        if not is_within(real, home):
            return False
        *below_home, _ = ancestors(real, home)
        inner_skills = (os.path.join(step, SKILL_FILE) for step in below_home)
        return all(map(self._is_allowed, filter(self._files.is_file, inner_skills)))

    def _real_paths(self, file: SkillFile) -> dict[str, str]:
        """Each supporting file, and its real path. Only the way to the folder can hold a link."""
        paths = skill_files(file.location, self._files)
        if any(os.path.basename(path) == SKILL_FILE for path in paths):
            paths = [path for path in paths if self._is_supporting(file, path)]
        home = self._files.realpath(file.home)
        return {
            path: home + path.removeprefix(file.home)
            for path in paths
            if os.path.basename(path) != ".git"  # A submodule's pointer is not worth a mention.
        }

    def _private(self, paths: dict[str, list[str]]) -> dict[str, str]:
        """Why each private file is private. `paths` are by their skill's folder, and all real."""
        try:
            return private_files(paths, SKILL_FILE, self._environment)
        except SkillyardError as error:
            reason = f"git could not say whether it is ignored: {error.message}"
            return {path: reason for below in paths.values() for path in below}

    def _require_public(self, file: SkillFile, name: str, path: str) -> None:
        """A link is judged by its own name and by where it leads."""
        realpath = self._files.realpath
        home = realpath(file.home)
        link = os.path.join(realpath(os.path.dirname(path)), os.path.basename(path))
        paths = [step for step in (realpath(path), link) if is_within(step, home)]
        if reasons := self._private({home: paths}):
            message = f"`{name}` is left out as private: {min(reasons.values())}"
            raise DeniedError(message, code="outside_skill")

    def _is_allowed(self, location: str) -> bool:
        try:
            header = self._view.setup.skills.read_header(self._files.read(location), location)
        except FileError:
            return False
        return self._gate.decide(header.id).effect == "allow"

    def _not_found(self, id: str) -> NotFoundError:
        if any(builtin.id == id for builtin in self._view.setup.catalog.builtins):
            title = self._view.host.title
            message = f"`{id}` is built into {title}, and only that program has its text"
            return NotFoundError(message, code="skill_builtin")
        skills, _ = self.catalog()
        near = did_you_mean(id, (skill.id for skill in skills))
        help = near or f"`skillyard inspect {id}` looks for the reason"
        return NotFoundError(f"there is no skill `{id}` to load", help=help)


def _withheld(paths: list[str]) -> list[Diagnostic]:
    problem = "left out: it lies outside the project that names it, which is not trusted"
    return [Diagnostic("untrusted", "warning", problem, path, help=HOW_TO_TRUST) for path in paths]
