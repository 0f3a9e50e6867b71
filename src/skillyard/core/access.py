"""The agent's rules, applied to files and shell commands."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.permissions import STRICTNESS, describe, enforce
from skillyard.core.view import View
from skillyard.records.approval import Approve, Request
from skillyard.records.rules import Decision, Effect
from skillyard.system.paths import ancestors, is_within


class Check(NamedTuple):
    effect: Effect
    request: Request


def enforce_all(checks: list[Check], approve: Approve | None) -> None:
    """Denies come first, so that nobody is asked about something that cannot go ahead."""
    for effect, request in sorted(
        dict.fromkeys(checks), key=lambda check: -STRICTNESS[check.effect]
    ):
        enforce(effect, request, approve)


class Access:
    """With `for_model`, it asks before a shell command, write or trip outside the project that
    only a built-in rule allows."""

    def __init__(self, view: View, agent: str, *, for_model: bool) -> None:
        self._view, self._agent, self._for_model = view, agent, for_model
        self._environment = view.environment
        view.require_every_rule()

    def tool(self, name: str, subject: str = "*") -> list[Check]:
        return [self._check(name, subject, self._decide(name, subject))]

    def file(self, action: str, path: str) -> list[Check]:
        """For `read` or `edit`. A link is judged by its own name and by where it leads."""
        real = os.path.realpath(path)
        base = self._environment.worktree or self._environment.cwd
        checks = []
        for spelling in dict.fromkeys([real, path]):
            relative = os.path.relpath(spelling, base) if is_within(spelling, base) else spelling
            decision = self._decide(action, relative, spelling)
            checks.append(self._check(action, relative, decision, is_risky=action == "edit"))
        strictest = max(checks, key=lambda check: STRICTNESS[check.effect])
        return [strictest, *self.place(real, is_reading=action == "read")]

    def place(self, real: str, *, is_reading: bool = True) -> list[Check]:
        """What it takes to be at this path at all: it may be in a skill, or outside the project."""
        skills = list(self._skills_around(real)) if is_reading else []
        if skills or not self._for_model or is_within(real, self._environment.project):
            return [check for id in skills for check in self.tool("skill", id)]
        subject = os.path.join(real if os.path.isdir(real) else os.path.dirname(real), "*")
        decision = self._decide("external_directory", subject)
        return [self._check("external_directory", subject, decision, is_risky=True)]

    def shell(self, script: str, folder: str) -> list[Check]:
        """A compound command is checked part by part, and its redirections as writes."""
        action = self._view.host.commands.shell_action
        rules = self._view.gate(self._agent, action)
        if not self._for_model and rules.allows_everything:
            return []
        from skillyard.formats import shell

        parsed = shell.parse(script)
        checks = [
            self._check(action, script, self._decide(action, script), is_risky=not parsed.commands)
        ]
        for command in parsed.commands:
            checks.append(
                self._check(action, script, self._decide(action, command.text), is_risky=True)
            )
            # A rule against `rm *` must also hold for `sudo /bin/rm`.
            for words in (command.words, command.bare):
                decision = self._decide(action, " ".join(words))
                if decision.rule and decision.rule.pattern != "*":
                    checks.append(self._check(action, script, decision))
        is_clear = parsed.is_whole and not any(command.is_computed for command in parsed.commands)
        if not is_clear and not rules.allows_everything:
            checks.append(Check("ask", Request(action, script, "what it would run is not clear")))
        strictest = max(checks, key=lambda check: STRICTNESS[check.effect])
        targets = (self._environment.resolve(target, folder) for target, _ in parsed.writes)
        writes = [
            check for target in targets if self._for_model for check in self.file("edit", target)
        ]
        return [
            strictest,
            *(c for c in writes if STRICTNESS[c.effect] > STRICTNESS[strictest.effect]),
        ]

    def _decide(self, action: str, *aliases: str) -> Decision:
        return self._view.gate(self._agent, action).decide(*aliases)

    def _check(
        self, action: str, subject: str, decision: Decision, *, is_risky: bool = False
    ) -> Check:
        if decision.effect == "allow" and is_risky and self._for_model and not decision.is_explicit:
            return Check("ask", Request(action, subject, "no rule of yours allows it"))
        return Check(decision.effect, Request(action, subject, describe(decision.rule)))

    def _skills_around(self, real: str) -> Iterator[str]:
        return filter(None, map(self._view.registry.homes.get, ancestors(real)))
