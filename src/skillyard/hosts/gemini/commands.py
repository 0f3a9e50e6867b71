"""Gemini CLI's custom commands. The code that fills one in is imported when it is called."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy
from skillyard.core.templates import Call, Piece, Script, Trap
from skillyard.errors import Diagnostic
from skillyard.hosts.gemini.command_names import Claim, file_claims, settle, skill_claims
from skillyard.hosts.gemini.config import Config
from skillyard.records.commands import Command
from skillyard.records.items import Item
from skillyard.records.rules import Effect, Rule

if TYPE_CHECKING:
    from skillyard.core.view import View
    from skillyard.system.processes import Finished

_BUILT_IN = """about agents auth bug bug-memory chat clear commands compress copy corgi directory
    docs editor export-session extensions footer gemma help hooks ide init mcp memory model
    permissions plan policies privacy quit resume rewind settings setup-github shortcuts skills
    stats tasks terminal-setup theme tools vim"""
# `run_shell_command`, or with the start of a command `run_shell_command(git diff)`.
_SHELL_TOOL = r"(?:run_shell_command|ShellTool)(?:\((?P<start>.+)\))?"
_RULE_KEYS: dict[str, Effect] = {"allowed": "allow", "exclude": "deny"}


class GeminiCommands(CommandPolicy):
    builtins = tuple(_BUILT_IN.split())

    def __init__(self, config: Config) -> None:
        self._config = config

    def commands(self, view: "View") -> Mapping[str, Command]:
        held_back = {claim.name: claim.command for claim in self._files if claim.command.refusal}
        named = {name: claim.command for name, claim in self._named(view).items() if claim.item}
        return held_back | named

    def skills(self, view: "View") -> Mapping[str, Command]:
        return {name: claim.command for name, claim in self._named(view).items() if not claim.item}

    def find(self, name: str, view: "View") -> Command | None:
        if claim := self._named(view).get(name):
            return claim.command
        return None if name in self.builtins else view.commands.get(name)

    def items(self, view: "View") -> Iterator[Item]:
        if not self._files:
            return
        names = {claim.command: name for name, claim in self._named(view).items()}
        for claim in self._files:
            assert claim.item
            yield claim.item._replace(id=names.get(claim.command, claim.name))

    def notes(self, view: "View") -> Iterator[Diagnostic]:
        for name, claim in self._named(view).items():
            is_always_prefixed = claim.command.skill and claim.prefix
            if name != claim.name and not is_always_prefixed:
                problem = (
                    f"`/{claim.name}` is the name of another command too, so this is `/{name}`"
                )
                help = "rename one of them"
                yield Diagnostic("collision", "warning", problem, *claim.command.place, help)

    def fill(self, call: Call) -> list[Piece]:
        from skillyard.hosts.gemini.template import fill

        return fill(call, self._config)

    def rules(self, command: Command) -> Sequence[Rule]:
        rules = []
        for key, effect in _RULE_KEYS.items():
            for layer in self._config.layers:
                for entry, place in layer.section("tools").listed(key):
                    if tool := re.fullmatch(_SHELL_TOOL, str(entry)):
                        pattern = f"{tool['start']} *" if tool["start"] else "*"
                        rules.append(Rule("bash", pattern, effect, *place, "shared"))
        return rules

    def written(self, script: str) -> str:
        return f"!{{{script}}}"

    def output(self, script: Script, finished: "Finished") -> str:
        from skillyard.hosts.gemini.shell_output import output

        return output(script, finished, self._config)

    def traps(self, template: str) -> Iterable[Trap]:
        from skillyard.hosts.gemini.template import traps

        return traps(template)

    def starter(self, name: str, description: str, request: str) -> tuple[str, str]:
        quoted = json.dumps(description, ensure_ascii=False).replace("\x7f", "\\u007f")
        return f"{name}.toml", f'description = {quoted}\nprompt = "{request}: {{{{args}}}}"\n'

    @cached_property
    def _files(self) -> list[Claim]:
        return list(file_claims(self._config))

    def _named(self, view: "View") -> dict[str, Claim]:
        loaded = (claim for claim in self._files if not claim.command.refusal)
        return settle([*skill_claims(view, self._config), *loaded], self.builtins)
