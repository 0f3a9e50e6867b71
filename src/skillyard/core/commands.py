"""What a host decides about custom commands. The defaults are those of a host that has none."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from skillyard.errors import Diagnostic, Place
from skillyard.records.commands import Attachment, Command
from skillyard.records.items import Item
from skillyard.records.rules import Rule
from skillyard.records.skills import SkillFile

if TYPE_CHECKING:
    from skillyard.core.templates import Call, Piece, Script, Trap
    from skillyard.core.view import View
    from skillyard.system.processes import Finished


class CommandPolicy:
    """Which commands a host offers, and how it fills one in. It never runs anything itself."""

    builtins: Sequence[str] = ()
    # Why there are none, in a host that has no custom commands at all.
    absence: str | None = None
    # Whether a shell block's errors are part of its output.
    merges_errors = True

    def commands(self, view: "View") -> Mapping[str, Command]:
        """The custom commands, by the name that is typed."""
        return {}

    def skills(self, view: "View") -> Mapping[str, Command]:
        """The skills that are typed like commands."""
        return {}

    def find(self, name: str, view: "View") -> Command | None:
        """Commands replace built-in ones, and skills take the names still free."""
        if command := view.commands.get(name):
            return command
        return None if name in self.builtins else self.skills(view).get(name)

    def items(self, view: "View") -> Iterable[Item]:
        """The commands that are not in the registry of skills, those that do not load too."""
        return ()

    def notes(self, view: "View") -> Iterable[Diagnostic]:
        """What else a list of the commands should say."""
        return ()

    def fill(self, call: "Call") -> list["Piece"]:
        """The text with its arguments in. No argument may open or close a shell block."""
        return [call.command.template]

    def rules(self, command: Command) -> Sequence[Rule]:
        """The rules for a command's shell blocks and files that are not among the agent's."""
        return ()

    def written(self, script: str) -> str:
        """A shell block as a template has it."""
        return f"!`{script}`"

    def output(self, script: "Script", finished: "Finished") -> str:
        """What takes a shell block's place. Raises if the host would give the command up."""
        return finished.output

    def joined(self, texts: Sequence[str]) -> str:
        return "".join(texts)

    def mentions(self, text: str) -> Mapping[str, str]:
        """The path that each mention in a text attaches, by the mention as it is written."""
        return {}

    def attachment(self, mention: str, path: str) -> Attachment:
        """The part of a file that one of the `mentions` asks for."""
        return Attachment(path)

    def traps(self, template: str) -> Iterable["Trap"]:
        return ()

    def starter(self, name: str, description: str, request: str) -> tuple[str, str]:
        """The file name and the text of a new command that puts its arguments after `request`."""
        import json

        quoted = json.dumps(description, ensure_ascii=False)
        return f"{name}.md", f"---\ndescription: {quoted}\n---\n\n{request}: $ARGUMENTS\n"


def command_for(file: SkillFile, view: "View") -> Command:
    """A file in the registry of skills as a command, as yet without a template."""
    return Command(
        "",
        Place(file.location),
        file.root.project_folder,
        file.description,
        plugin=view.unchecked_setup.skills.plugin_of(file),
        skill=file.id,
    )
