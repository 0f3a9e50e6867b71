"""What a model may be given: first the catalog, then one skill's body when it asks."""

import os
from collections.abc import Callable

from skillyard import limits, markup
from skillyard.errors import DeniedError, Diagnostic, NotFoundError, did_you_mean
from skillyard.permissions import describe
from skillyard.records import Decision, LoadedSkill, Prompt, Request, Skill, estimate_tokens
from skillyard.skills.copies import skill_files
from skillyard.skills.registry import SkillFile
from skillyard.snapshot import Snapshot
from skillyard.system.files import read_bytes
from skillyard.trust.consent import HOW_TO_TRUST, Trust

Approve = Callable[[Request], bool]


class Disclosure:
    def __init__(self, snapshot: Snapshot, agent: str, trust: Trust) -> None:
        self._snapshot, self._agent, self._trust = snapshot, agent, trust
        self._gate = snapshot.gate(agent)
        snapshot.require_every_rule()

    def catalog(self) -> tuple[list[Skill], list[Diagnostic]]:
        """The skills that a model may be told of, and those withheld for want of trust."""
        listing, outside = self._snapshot.listing(self._agent), self._snapshot.registry.outside
        skills = [s for s in listing.all() if s.listed and s.effect != "deny" and not s.builtin]
        withheld = [skill.location for skill in skills if skill.id in outside]
        if not withheld or self._trust.obtain():
            return skills, []
        return [skill for skill in skills if skill.id not in outside], _withheld(withheld)

    def prompt(self, catalog: Callable[[list[Skill]], str] = markup.catalog) -> Prompt:
        snapshot = self._snapshot
        files, notes = snapshot.instructions
        outside = [
            f for f in files if snapshot.environment.leaves(f.source.owner, f.source.location)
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
                *snapshot.reader.diagnostics,
                *snapshot.registry.diagnostics,
                *notes,
                *_withheld([file.source.location for file in withheld]),
                *skipped,
            ),
        )

    def load(self, id: str, approve: Approve | None) -> LoadedSkill:
        file = self.authorize(id, approve)
        body = self._snapshot.host.read_body(read_bytes(file.location)).strip()
        directory, files = os.path.dirname(file.location), skill_files(file.location)
        text = markup.skill_content(id, body, directory, files)
        return LoadedSkill(
            id, file.name, body, directory, tuple(files[: limits.LISTED_FILES]), text
        )

    def authorize(self, id: str, approve: Approve | None) -> SkillFile:
        """The skill's file, if the rules, the project's trust and the user all allow it."""
        file = self._snapshot.registry.winners.get(id)
        if file is None:
            raise self._not_found(id)
        decision = self._gate.decide(id)
        if decision.effect != "deny" and self._snapshot.environment.leaves(
            file.root.owner, file.location
        ):
            self._trust.require(f"`{id}` lies outside the project that names it")
        enforce(decision, Request("skill", id, describe(decision.rule)), approve)
        return file

    def _not_found(self, id: str) -> NotFoundError:
        host = self._snapshot.host
        if any(builtin.id == id for builtin in host.builtins):
            message = f"`{id}` is built into {host.title}, and only that program has its text"
            return NotFoundError(message, code="skill_builtin")
        known = (skill.id for skill in self.catalog()[0])
        help = did_you_mean(id, known) or f"`skillyard inspect {id}` looks for the reason"
        return NotFoundError(f"{host.title} loads no skill `{id}`", help=help)


def enforce(decision: Decision, request: Request, approve: Approve | None) -> None:
    """Return if the request may go ahead. An ask with nobody to answer it is refused."""
    what = f"{request.action} `{request.subject}`"
    if decision.effect == "deny":
        raise DeniedError(f"{what} is denied by {request.reason}")
    if decision.effect == "ask" and approve is None:
        message = f"{what} needs approval, because of {request.reason}"
        help = "add --yes, or give the library an `approve` function"
        raise DeniedError(message, code="approval_required", help=help)
    if decision.effect == "ask" and approve and not approve(request):
        raise DeniedError(f"{what} was not approved", code="not_approved")


def _withheld(paths: list[str]) -> list[Diagnostic]:
    problem = "left out: it lies outside the project that names it, which is not trusted"
    return [Diagnostic("untrusted", "warning", problem, path, help=HOW_TO_TRUST) for path in paths]
