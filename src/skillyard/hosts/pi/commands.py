"""pi's commands: prompt templates, and each skill as `/skill:NAME`."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy, command_for
from skillyard.hosts.pi.origins import Origins
from skillyard.records.commands import Command
from skillyard.records.items import Item

if TYPE_CHECKING:
    from skillyard.core.templates import Call, Piece, Trap
    from skillyard.core.view import View

_BUILT_IN = """bug changelog clone compact copy export fork hotkeys import llama login logout mcp
    model name new quit reload resume scoped-models session settings share thinking tree trust"""


class PiCommands(CommandPolicy):
    builtins = tuple(_BUILT_IN.split())

    def __init__(self, origins: Origins) -> None:
        self._origins = origins

    def commands(self, view: "View") -> Mapping[str, Command]:
        commands: dict[str, Command] = {}
        # A copy that is held back only explains a name that no other copy has.
        for item in sorted(self._items, key=lambda item: item.offer.effect == "deny"):
            assert isinstance(item.record, Command)
            commands.setdefault(item.id, item.record)
        return commands

    def skills(self, view: "View") -> Mapping[str, Command]:
        gate = view.gate(view.default_agent)
        return {
            f"skill:{id}": command_for(file, view)
            for id, file in view.registry.winners.items()
            if gate.offers(id)
        }

    def items(self, view: "View") -> Iterable[Item]:
        return self._items

    def fill(self, call: "Call") -> list["Piece"]:
        if call.command.skill:
            return [_skill_message(call)]
        from skillyard.hosts.pi.template import filled

        return [filled(call.command.template, call.arguments)]

    def traps(self, template: str) -> Iterable["Trap"]:
        from skillyard.hosts.pi.template import traps

        return traps(template)

    @cached_property
    def _items(self) -> list[Item]:
        exists = self._origins.config.reader.exists
        if not any(exists(origin.path) for origin in self._origins.of("prompts")):
            return []
        from skillyard.hosts.pi.prompts import prompt_items

        return list(prompt_items(self._origins))


def _skill_message(call: "Call") -> str:
    call.load_skill()  # It raises if the rules or trust keep the text back.
    path = call.command.place.path or ""
    block = (
        f'<skill name="{call.command.skill}" location="{path}">\n'
        f"References are relative to {os.path.dirname(path)}.\n\n"
        f"{call.view.skill_body(path).strip()}\n</skill>"
    )
    return "\n\n".join(filter(None, [block, call.arguments.strip()]))
