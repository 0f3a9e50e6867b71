"""OpenCode v1's commands. Every skill is one too, and `@path` attaches a file."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from skillyard.core.commands import command_for
from skillyard.core.skills.listing import builtins_left
from skillyard.core.templates import Call, Piece
from skillyard.errors import NOWHERE
from skillyard.hosts.opencode.commands import FILE_MENTION, OpenCodeCommands
from skillyard.records.commands import Command

if TYPE_CHECKING:
    from skillyard.core.view import View


class V1Commands(OpenCodeCommands):
    builtins = ("init", "review")
    placeholder = r"\$(ARGUMENTS|\d+)"
    merges_errors = False

    def skills(self, view: "View") -> Mapping[str, Command]:
        found = {id: command_for(file, view) for id, file in view.registry.winners.items()}
        for builtin in builtins_left(view.setup.skills, view.setup.catalog, view.registry):
            found[builtin.id] = Command("", NOWHERE, None, builtin.summary, skill=builtin.id)
        return found

    def fill(self, call: Call) -> list[Piece]:
        if call.command.skill is None:
            return super().fill(call)
        # A skill's body is no template: it stays as it is, and the arguments follow it.
        skill = call.load_skill()
        base = f"Base directory for this skill: {skill.directory}"
        return [f"{skill.body}\n\n{base}\n\n{call.arguments}"]

    def joined(self, texts: Sequence[str]) -> str:
        return "".join(texts).strip()

    def mentions(self, text: str) -> Mapping[str, str]:
        base = self._environment.worktree or os.path.abspath(os.sep)
        names = filter(None, re.findall(FILE_MENTION, text))
        return {f"@{name}": self._environment.resolve(name, base) for name in names}
