"""How both versions of OpenCode fill in a command."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy
from skillyard.core.templates import Argument, Call, Piece, Script, Trap
from skillyard.formats.template import SHELL_BLOCK, position
from skillyard.formats.tree import shown, substituted
from skillyard.records.commands import Command
from skillyard.records.items import Item, Run
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View

FILE_MENTION = r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)"  # @src/main.py
# [Image 1], "two words", 'two words' or word
_WORD = r"""(?i)\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+"""
# `$50`, `$4.99`, `$5k` and `$0`, but not the `$1` of an argument.
_AMOUNT = r"\$(?:[1-9]\d+|\d(?=[.,]\d|[kKM]\b)|0)"


class OpenCodeCommands(CommandPolicy):
    # Its one group is `ARGUMENTS`, or a position.
    placeholder: str

    def __init__(self, defined: Mapping[str, Command], environment: Environment) -> None:
        self._defined = defined
        self._environment = environment

    def commands(self, view: "View") -> Mapping[str, Command]:
        return self._defined

    def items(self, view: "View") -> Iterator[Item]:
        for name, command in self._defined.items():
            path = command.place.path or ""
            yield Item(
                "command",
                name,
                command.place,
                command.project_folder,
                command,
                # A definition in any other type of file is part of a config.
                files=(path,) if path.endswith(".md") else (),
                runs=(*_shell_blocks(command), *self._outside_files(command)),
                description=command.description,
            )

    def fill(self, call: Call) -> list[Piece]:
        template = call.command.template
        arguments = _Arguments(call.arguments, template, self.placeholder)
        # There is one piece of prose, maybe empty, before and after each shell block.
        split = re.split(SHELL_BLOCK, template)
        prose = list(map(arguments.filled, split[::2]))
        prose[-1] += arguments.appendix
        prose[0] = prose[0].lstrip()
        prose[-1] = prose[-1].rstrip()
        pieces: list[Piece] = [prose[0]]
        for block, after in zip(split[1::2], prose[1:], strict=True):
            pieces += [arguments.script(block), after]
        return pieces

    def traps(self, template: str) -> Iterator[Trap]:
        from skillyard.hosts.shared.code_samples import MOVE_IT, placeholder_in_code
        from skillyard.hosts.shared.traps import argument_in_shell, bare_shell

        yield from bare_shell(template)
        for amount in re.findall(_AMOUNT, template):
            problem = f"the host takes `{amount}` for an argument's placeholder, and replaces it"
            help = f"write `{amount.removeprefix('$')} dollars`"
            yield Trap("dollar_amount", amount, problem, help)
        for block in re.finditer(SHELL_BLOCK, template):
            if re.search(r"\$(ARGUMENTS|\d)", block[1]):
                yield argument_in_shell(block[0])
        numbered = re.finditer(rf"(?!{_AMOUNT})\$[0-9]", template)
        yield from placeholder_in_code(template, numbered, MOVE_IT)

    def _outside_files(self, command: Command) -> Iterator[Run]:
        environment = self._environment
        for name in re.findall(FILE_MENTION, command.template):
            path = environment.resolve(name, environment.project)
            if environment.files.exists(path) and environment.leaves(command.project_folder, path):
                yield Run("outside file", environment.files.realpath(path), command.place)


class _Arguments:
    """What each placeholder of one template stands for, given the text that the user typed."""

    def __init__(self, typed: str, template: str, placeholder: str) -> None:
        self._typed = typed
        self._placeholder = placeholder
        self._words = [_unquoted(word) for word in re.findall(_WORD, typed)]
        names = re.findall(placeholder, template)
        self._last_position = max((position(name) for name in names if name.isdigit()), default=0)
        # A template without placeholders gets the arguments at its end.
        self.appendix = f"\n\n{typed}" if typed.strip() and not names else ""

    def filled(self, text: str) -> str:
        return re.sub(self._placeholder, lambda found: self._value(found[1]), text)

    def script(self, block: str) -> Script:
        split = enumerate(re.split(self._placeholder, block))
        return Script(tuple(Argument(self._value(text)) if n % 2 else text for n, text in split))

    def _value(self, name: str) -> str:
        """The text for `$ARGUMENTS`, or for `$1` and so on. The highest takes all that are left."""
        if name == "ARGUMENTS":
            return self._typed
        number = position(name)
        index = number - 1
        if number == self._last_position:
            return " ".join(self._words[index:])
        if number == 0:
            return "undefined"  # This is what JavaScript prints for an array's index -1.
        return self._words[index] if index < len(self._words) else ""


def _unquoted(word: str) -> str:
    return word[1:-1] if word.startswith(("'", '"')) else word


def _shell_blocks(command: Command) -> Iterator[Run]:
    written = shown(command.template)
    for script in re.findall(SHELL_BLOCK, command.template):
        # A script that is not in the text as written came through a substitution.
        name = script if script in written else written
        yield Run("shell block", name, command.place, script, substituted(script, name))
