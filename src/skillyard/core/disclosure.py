"""What a model may be given: first the catalog, then one skill's body when it asks."""

import os
from collections.abc import Callable

from skillyard import limits
from skillyard.core import markup
from skillyard.core.permissions import describe, enforce
from skillyard.core.skills.copies import skill_files
from skillyard.core.skills.registry import SkillFile
from skillyard.core.trust.consent import HOW_TO_TRUST, Trust
from skillyard.core.view import View
from skillyard.errors import DeniedError, Diagnostic, FileError, NotFoundError, did_you_mean
from skillyard.records.approval import Approve, Request
from skillyard.records.prompts import Prompt
from skillyard.records.skills import SKILL_FILE, LoadedSkill, Skill
from skillyard.records.tokens import estimate_tokens
from skillyard.system.files import read_bytes
from skillyard.system.paths import ancestors, is_env_file, is_within


class Disclosure:
    def __init__(self, view: View, agent: str, trust: Trust) -> None:
        self._view, self._agent, self._trust = view, agent, trust
        self._gate = view.gate(agent)
        view.require_every_rule()

    def catalog(self) -> tuple[list[Skill], list[Diagnostic]]:
        """The skills that a model may be told of, and those withheld for want of trust."""
        listing, outside = self._view.listing(self._agent), self._view.registry.outside
        skills = [s for s in listing.all() if s.listed and s.effect != "deny" and not s.builtin]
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
        view = self._view
        files, notes = view.instructions
        outside = [
            f for f in files if view.environment.leaves(f.source.project_folder, f.source.location)
        ]
        withheld = outside if outside and not self._trust.obtain() else []
        files = [file for file in files if file not in withheld]
        skills, skipped = self.catalog()
        parts = [*(markup.as_text(file.block).rstrip() for file in files), catalog(skills)]
        text = "\n\n".join(filter(None, parts))
        return Prompt(
            text,
            estimate_tokens(text),
            tuple(file.record for file in files),
            tuple(skill.id for skill in skills),
            (
                *view.reader.diagnostics,
                *view.registry.diagnostics,
                *notes,
                *_withheld([file.source.location for file in withheld]),
                *skipped,
            ),
        )

    def load(self, id: str, approve: Approve | None) -> LoadedSkill:
        file = self.authorize(id, approve)
        body = self._view.host.read_body(read_bytes(file.location)).strip()
        directory, files = os.path.dirname(file.location), self.files(id)
        text = markup.skill_content(id, body, directory, files)
        return LoadedSkill(
            id, file.name, body, directory, tuple(files[: limits.LISTED_FILES]), text
        )

    def read_file(self, id: str, name: str, approve: Approve | None) -> bytes:
        """One of a skill's own files. No path or link leads out of its folder."""
        location = self.authorize(id, approve).location
        folder = os.path.dirname(location)
        path = os.path.normpath(os.path.join(folder, name.replace("\0", "")))
        real = os.path.realpath(path)
        is_own = os.path.basename(location) == SKILL_FILE and is_within(
            real, os.path.realpath(folder)
        )
        if path != location and not (is_own and self._is_free(id, real)):
            raise DeniedError(f"`{name}` is not one of the files of `{id}`", code="outside_skill")
        return read_bytes(path)

    def _is_free(self, id: str, real: str) -> bool:
        """A skill's folder may hold another skill, whose own rule then applies, or a repository."""
        registry = self._view.registry
        own = os.path.realpath(os.path.dirname(registry.winners[id].location))
        between = ancestors(os.path.dirname(real), own)[:-1]
        inner = (os.path.join(folder, SKILL_FILE) for folder in between)
        ids = (self._view.host.read_header(read_bytes(p), p).id for p in inner if os.path.isfile(p))
        try:
            is_allowed = all(self._gate.decide(other).effect == "allow" for other in ids)
        except FileError:
            return False
        return is_allowed and not is_env_file(real) and ".git" not in real[len(own) :].split(os.sep)

    def files(self, id: str) -> list[str]:
        """The supporting files that `read_file` would give."""
        location = self._view.registry.winners[id].location
        files = [path for path in skill_files(location) if not is_env_file(path)]
        is_nesting = any(path.endswith(os.sep + SKILL_FILE) for path in files)
        return [f for f in files if not is_nesting or self._is_free(id, os.path.realpath(f))]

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
        if decision.effect != "deny" and self._view.environment.leaves(
            file.root.project_folder, file.location
        ):
            self._trust.require(f"`{id}` lies outside the project that names it")
        enforce(decision.effect, Request("skill", id, describe(decision.rule)), approve)
        return file

    def _not_found(self, id: str) -> NotFoundError:
        host = self._view.host
        if any(builtin.id == id for builtin in host.builtins):
            message = f"`{id}` is built into {host.title}, and only that program has its text"
            return NotFoundError(message, code="skill_builtin")
        known = (skill.id for skill in self.catalog()[0])
        help = did_you_mean(id, known) or f"`skillyard inspect {id}` looks for the reason"
        return NotFoundError(f"there is no skill `{id}` to load", help=help)


def _withheld(paths: list[str]) -> list[Diagnostic]:
    problem = "left out: it lies outside the project that names it, which is not trusted"
    return [Diagnostic("untrusted", "warning", problem, path, help=HOW_TO_TRUST) for path in paths]
