"""The agent's rules, applied to files and shell commands."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.permissions import STRICTNESS, Gate, describe, enforce
from skillyard.core.view import View
from skillyard.records.approval import Approve, Request
from skillyard.records.rules import Decision, Effect, Rule
from skillyard.system.paths import ancestors, is_within
from skillyard.system.spelling import as_on_disk

if TYPE_CHECKING:
    from skillyard.formats.shell import SimpleCommand


class Check(NamedTuple):
    effect: Effect
    request: Request


def enforce_all(checks: list[Check], approve: Approve | None) -> None:
    """Denies come first, so that nobody is asked about something that cannot go ahead."""
    for effect, request in sorted(dict.fromkeys(checks), key=_strictness, reverse=True):
        enforce(effect, request, approve)


def _strictness(check: Check) -> int:
    return STRICTNESS[check.effect]


class Access:
    """Gives the checks that an action must pass.

    With `for_model`, a built-in allow is not enough for a shell command, a write or a path outside
    the project. The user is asked about those unless a rule of theirs allows it. `more_rules`
    follow the agent's own.
    """

    def __init__(
        self, view: View, agent: str, *, for_model: bool, more_rules: Sequence[Rule] = ()
    ) -> None:
        self._view = view
        self._agent = agent
        self._for_model = for_model
        self._more_rules = more_rules
        self._environment = view.environment
        view.require_every_rule()

    def tool(self, name: str, subject: str = "*") -> list[Check]:
        return [self._check(name, subject, self._decide(name, subject))]

    def file(self, action: str, path: str) -> list[Check]:
        """For `read` or `edit`. A link is judged by its own name and by where it leads."""
        files = self._environment.files
        real = as_on_disk(files.realpath(path), files)
        base = self._environment.worktree or self._environment.cwd
        checks = []
        for absolute in dict.fromkeys([real, path]):
            relative = os.path.relpath(absolute, base) if is_within(absolute, base) else absolute
            decision = self._decide(action, relative, absolute)
            checks.append(self._check(action, relative, decision, is_risky=action == "edit"))
        return [max(checks, key=_strictness), *self.place(real, is_reading=action == "read")]

    def place(self, real: str, *, is_reading: bool = True) -> list[Check]:
        """What it takes to be at this path at all: it may be in a skill, or outside the project."""
        real = as_on_disk(real, self._environment.files)
        if is_reading and (skills := self._skills_around(real)):
            return [check for id in skills for check in self.tool("skill", id)]
        if not self._for_model or is_within(real, self._environment.project):
            return []
        folder = real if self._environment.files.is_folder(real) else os.path.dirname(real)
        subject = os.path.join(folder, "*")
        decision = self._decide("external_directory", subject)
        return [self._check("external_directory", subject, decision, is_risky=True)]

    def shell(self, script: str, folder: str) -> list[Check]:
        """A compound command is checked part by part, and its redirections as writes."""
        action = self._view.shell_action
        allows_everything = self._gate(action).allows_everything
        if allows_everything and not self._for_model:
            return []
        from skillyard.formats import shell

        parsed = shell.parse(script)
        whole = self._decide(action, script)
        checks = [self._check(action, script, whole, is_risky=not parsed.commands)]
        for command in parsed.commands:
            checks += self._command_checks(script, command)
        is_clear = parsed.is_whole and not any(command.is_computed for command in parsed.commands)
        if not is_clear and not allows_everything:
            checks.append(Check("ask", Request(action, script, "what it would run is not clear")))
        strictest = max(checks, key=_strictness)
        if not self._for_model:
            return [strictest]
        targets = (self._environment.resolve(target, folder) for target, _ in parsed.writes)
        writes = (check for target in targets for check in self.file("edit", target))
        return [strictest, *(c for c in writes if _strictness(c) > _strictness(strictest))]

    def _command_checks(self, script: str, command: "SimpleCommand") -> Iterator[Check]:
        action = self._view.shell_action
        yield self._check(action, script, self._decide(action, command.text), is_risky=True)
        # A rule against `rm *` must also hold for `sudo /bin/rm`.
        for words in (command.words, command.bare):
            decision = self._decide(action, " ".join(words))
            if decision.rule and decision.rule.pattern != "*":
                yield self._check(action, script, decision)

    def _decide(self, action: str, subject: str, *aliases: str) -> Decision:
        return self._gate(action).decide(subject, *aliases)

    def _gate(self, action: str) -> Gate:
        if not any(rule.action == action for rule in self._more_rules):
            return self._view.gate(self._agent, action)
        rules = [*self._view.agent(self._agent).rules, *self._more_rules]
        return Gate(rules, action, self._view.setup.permissions.veto, None)

    def _check(
        self, action: str, subject: str, decision: Decision, *, is_risky: bool = False
    ) -> Check:
        if decision.effect == "allow" and is_risky and self._for_model and not decision.is_explicit:
            return Check("ask", Request(action, subject, "no rule of yours allows it"))
        return Check(decision.effect, Request(action, subject, describe(decision.rule)))

    def _skills_around(self, real: str) -> list[str]:
        homes = self._view.registry.homes
        return [homes[path] for path in ancestors(real) if path in homes]
