"""Copilot CLI's commands. They are in its catalog, and every skill can be typed as one too."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy, command_for
from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import frontmatter
from skillyard.records.commands import Command
from skillyard.records.offers import Cause
from skillyard.records.skills import SkillFile

if TYPE_CHECKING:
    from skillyard.core.templates import Call, Piece, Trap
    from skillyard.core.view import View

_BUILT_IN = """add-dir agent allow-all app ask autopilot changelog chronicle clear
    collect-debug-logs compact computer context copy cwd delegate diagnose diff env exit
    experimental feedback fleet footer fork help ide init instructions keep-alive limits list-dirs
    login logout lsp mcp memory model move new permissions plan plugin pr refine remote rename
    research reset-allowed-tools restart resume review rewind rubber-duck sandbox search
    security-review session settings share skills statusline subagents tasks terminal-setup theme
    update usage user version vim voice worktree"""


class CopilotCommands(CommandPolicy):
    builtins = tuple(_BUILT_IN.split())

    def commands(self, view: "View") -> Mapping[str, Command]:
        return self._of_kind("command", view)

    def skills(self, view: "View") -> Mapping[str, Command]:
        return self._of_kind("skill", view)

    def find(self, name: str, view: "View") -> Command | None:
        file = view.registry.winners.get(name)
        return file and self._command(file, view)

    def fill(self, call: "Call") -> list["Piece"]:
        from skillyard.hosts.copilot.template import fill

        return [fill(call.command.template, call.arguments)]

    def traps(self, template: str) -> Iterable["Trap"]:
        from skillyard.hosts.copilot.template import traps

        return traps(template)

    def _of_kind(self, kind: str, view: "View") -> dict[str, Command]:
        files = (file for file in view.registry.winners.values() if file.root.kind == kind)
        return {file.id: self._command(file, view) for file in files}

    def _command(self, file: SkillFile, view: "View") -> Command:
        command = command_for(file, view)
        path = file.location
        try:
            fields, body = frontmatter.split(view.environment.files.read(path), path)
        except FileError as error:
            return command._replace(refusal=Cause(error.message, command.place))
        fields = fields or Map()
        refusal = None
        if fields.get("user-invocable") is False:
            place = frontmatter.place_of(fields, "user-invocable", path)
            refusal = Cause("only the model may use it", place, "take out `user-invocable`")
        elif file.id in self.builtins:
            refusal = Cause("a built-in command has this name", command.place, "rename it")
        return command._replace(template=body, hint=fields.get("argument-hint"), refusal=refusal)
