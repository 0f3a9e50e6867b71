"""Copilot CLI: its set-up, put together from the other files here."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.errors import Diagnostic
from skillyard.hosts.copilot.catalog import catalog, overflow_characters
from skillyard.hosts.copilot.commands import CopilotCommands
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.instructions import CustomInstructions
from skillyard.hosts.copilot.items import items
from skillyard.hosts.copilot.permissions import partly_ignored_lists, permissions
from skillyard.hosts.copilot.skills import CopilotSkills
from skillyard.records.items import ItemInfo, Kind
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator

_AGENTS_HEADING = r"\nUser-provided custom agents:"


class Copilot:
    id = "copilot"
    title = "Copilot CLI"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader)
        skills = CopilotSkills(config)
        instructions = CustomInstructions(config)
        return Setup(
            skills=skills,
            catalog=catalog(skills, config.environment),
            commands=CopilotCommands(),
            permissions=permissions(config, skills),
            instructions=instructions.policy,
            items=partial(items, config),
            warnings=partial(_warnings, config, skills),
            frames=partial(_frames, instructions),
            homes={
                "agent": "Markdown files in .github/agents",
                "command": "Markdown files in .claude/commands",
                "hook": "JSON files in .github/hooks",
                "mcp": "`mcpServers` in .mcp.json",
            },
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.copilot.editor import CopilotEditor

        return CopilotEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.copilot.editor import CopilotConnector

        return CopilotConnector(environment)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.copilot.translator import CopilotTranslator

        return CopilotTranslator(environment, globally=globally)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.copilot.runner import CopilotRunner

        return CopilotRunner(environment)


def _warnings(config: Config, skills: CopilotSkills) -> list[Diagnostic]:
    from skillyard.hosts.copilot.linting import warnings

    return [*skills.nested_commands(), *partly_ignored_lists(config), *warnings(config)]


def _frames(instructions: CustomInstructions, rows: Sequence[ItemInfo]) -> dict[Kind, int]:
    frames: dict[Kind, int] = {"instruction": instructions.table_characters()}
    frames["skill"] = overflow_characters(rows)
    if any(row.kind == "agent" and row.listed for row in rows):
        frames["agent"] = len(_AGENTS_HEADING)
    return frames


HOST: Host = Copilot()
