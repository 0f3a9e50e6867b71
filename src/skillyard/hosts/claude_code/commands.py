"""Claude Code's commands. They are in its registry of skills, and every skill is one too.

`list` needs nothing from here, so the code that reads and fills a template is imported when called.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from skillyard.core.commands import CommandPolicy
from skillyard.hosts.claude_code.config import Config
from skillyard.records.commands import Attachment, Command
from skillyard.records.rules import Rule

if TYPE_CHECKING:
    from skillyard.core.templates import Call, Piece, Script, Trap
    from skillyard.core.view import View
    from skillyard.errors import Diagnostic
    from skillyard.hosts.claude_code.command_files import CommandFiles
    from skillyard.hosts.claude_code.manifest import Bundle
    from skillyard.system.processes import Finished

# Those that a headless session offers. The terminal interface has more.
_BUILT_IN = """agents auto-mode-setup autocompact batch claude-api clear code-review color compact
    config context dataviz debug deep-research doctor effort fast fewer-permission-prompts focus
    goal heapdump init insights list-agents loop mcp model output-style plugin-authoring recap
    reload-plugins reload-skills rename run run-skill-generator security-review simplify
    team-onboarding update-config usage verify workflow-authoring"""


class ClaudeCommands(CommandPolicy):
    builtins = tuple(_BUILT_IN.split())

    def __init__(self, config: Config, bundles: Sequence["Bundle"]) -> None:
        self._config = config
        self._bundles = bundles

    def commands(self, view: "View") -> Mapping[str, Command]:
        return self._files(view).of_kind("command") | _without_templates(view)

    def skills(self, view: "View") -> Mapping[str, Command]:
        return self._files(view).of_kind("skill")

    def find(self, name: str, view: "View") -> Command | None:
        """An id beats a built-in command, which beats the `name` in a file's frontmatter."""
        files = self._files(view)
        if command := _without_templates(view).get(name):
            return command
        if file := view.registry.winners.get(name):
            return files.command(file)
        return None if name in self.builtins else files.by_alias(name)

    def notes(self, view: "View") -> Iterable["Diagnostic"]:
        from skillyard.hosts.claude_code.linting import missing_subagents

        return missing_subagents(view)

    def fill(self, call: "Call") -> list["Piece"]:
        from skillyard.hosts.claude_code.template import fill

        return fill(call, self._config, self._files(call.view).bundle_of(call.command))

    def rules(self, command: Command) -> Sequence[Rule]:
        from skillyard.hosts.claude_code.command_rules import command_rules

        return command_rules(command, self._config)

    def output(self, script: "Script", finished: "Finished") -> str:
        from skillyard.hosts.claude_code.shell_blocks import output

        return output(script.pasted(), finished)

    def mentions(self, text: str) -> Mapping[str, str]:
        from skillyard.hosts.claude_code.template import mentions

        return mentions(text, self._config.layout.environment)

    def attachment(self, mention: str, path: str) -> Attachment:
        from skillyard.hosts.claude_code.template import attachment

        return attachment(mention, path)

    def traps(self, template: str) -> Iterable["Trap"]:
        from skillyard.hosts.claude_code.template import traps

        return traps(template)

    def _files(self, view: "View") -> "CommandFiles":
        from skillyard.hosts.claude_code.command_files import CommandFiles

        return CommandFiles(view, self._config, self._bundles)


def _without_templates(view: "View") -> dict[str, Command]:
    """Workflows, and commands written in a manifest. A workflow takes its name from a file."""
    return {
        item.id: Command("", item.place, item.project_folder, item.description, plugin=item.plugin)
        for item in view.unchecked_setup.items()
        if item.kind == "command" and item.offer.effect != "deny"
    }
