"""Codex has no custom commands. Earlier versions read them from a folder that it now ignores."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy
from skillyard.errors import Diagnostic
from skillyard.hosts.codex.layout import user_folder

if TYPE_CHECKING:
    from skillyard.core.view import View


class CodexCommands(CommandPolicy):
    absence = "Codex has no custom commands; there, a skill is called by `$name` in a message"

    def notes(self, view: "View") -> Iterator[Diagnostic]:
        folder = os.path.join(user_folder(view.environment), "prompts")
        with suppress(OSError):
            for name in view.environment.files.names(folder):
                if name.endswith(".md"):
                    problem = "Codex does not read custom prompts"
                    help = "put its text in a skill, which `skillyard new --global` starts"
                    path = os.path.join(folder, name)
                    yield Diagnostic("item_dropped", "warning", problem, path, help=help)
