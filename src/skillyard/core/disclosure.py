"""What a model may be given: first the catalog, then one skill's body when it asks."""

import os
from collections.abc import Callable

from skillyard import limits
from skillyard.core import markup
from skillyard.core.instructions import InstructionFile
from skillyard.core.permissions import describe, enforce
from skillyard.core.skills.copies import skill_files
from skillyard.core.trust.consent import HOW_TO_TRUST, Trust
from skillyard.core.view import View
from skillyard.errors import DeniedError, Diagnostic, FileError, NotFoundError, did_you_mean
from skillyard.records.approval import Approve, Request
from skillyard.records.instructions import Prompt
from skillyard.records.skills import SKILL_FILE, LoadedSkill, Skill, SkillFile
from skillyard.records.tokens import estimate_tokens
from skillyard.system.paths import ancestors, is_env_file, is_within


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
        body = self._view.skill_body(file.location).strip()
        directory = os.path.dirname(file.location)
        paths = self.files(id)
        text = markup.skill_content(id, body, directory, paths)
        return LoadedSkill(
            id, file.name, body, directory, tuple(paths[: limits.LISTED_FILES]), text
        )

    def read_file(self, id: str, name: str, approve: Approve | None) -> bytes:
        """One of a skill's own files. No path or link leads out of its folder."""
        file = self.authorize(id, approve)
        folder = os.path.dirname(file.location)
        path = os.path.normpath(os.path.join(folder, name.replace("\0", "")))
        if path != file.location and not self._is_supporting(file, path):
            raise DeniedError(f"`{name}` is not one of the files of `{id}`", code="outside_skill")
        return self._files.read(path)

    def files(self, id: str) -> list[str]:
        """The supporting files that `read_file` would give."""
        file = self._view.registry.winners[id]
        paths = [path for path in skill_files(file.location, self._files) if not is_env_file(path)]
        if any(os.path.basename(path) == SKILL_FILE for path in paths):
            return [path for path in paths if self._is_supporting(file, path)]
        return paths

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
        """A skill's folder may also hold a repository, or another skill, whose own rule applies."""
        if file.home == file.location:
            return False  # A flat skill has no folder.
        home = self._files.realpath(file.home)
        real = self._files.realpath(path)
        if not is_within(real, home) or is_env_file(real):
            return False
        *below_home, _ = ancestors(real, home)
        if any(os.path.basename(step) == ".git" for step in below_home):
            return False
        inner_skills = (os.path.join(step, SKILL_FILE) for step in below_home)
        return all(map(self._is_allowed, filter(self._files.is_file, inner_skills)))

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
