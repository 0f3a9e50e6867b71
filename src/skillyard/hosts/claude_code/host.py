"""Claude Code: its set-up, put together from the other files here."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host, Setup
from skillyard.errors import Diagnostic
from skillyard.hosts.claude_code import instructions
from skillyard.hosts.claude_code.additions import SETTING_IDS, Additions
from skillyard.hosts.claude_code.catalog import catalog
from skillyard.hosts.claude_code.commands import ClaudeCommands
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.permissions import permissions
from skillyard.hosts.claude_code.skills import ClaudeSkills
from skillyard.hosts.claude_code.subagents import replaced_characters
from skillyard.records.items import Item, ItemInfo, Kind
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.editing import Connector, Editor
    from skillyard.records.running import Runner
    from skillyard.records.translating import Translator

_HOMES: dict[Kind, str] = {
    "agent": "Markdown files in .claude/agents",
    "command": "Markdown files in .claude/commands",
    "mcp": "`mcpServers` in .mcp.json",
}


class ClaudeCode:
    id = "claude-code"
    title = "Claude Code"

    def configure(self, reader: ConfigReader) -> Setup:
        config = Config(reader, Layout(reader.environment))
        skills = ClaudeSkills(config)
        additions = Additions(config, skills.bundles)
        return Setup(
            skills=skills,
            catalog=catalog(config, skills.roots, additions.catalog_characters),
            commands=ClaudeCommands(config, skills.bundles),
            permissions=permissions(config, skills.bundles),
            instructions=instructions.policy(config),
            items=partial(_items, config, skills, additions),
            frames=partial(_frames, additions),
            bash_variable="CLAUDE_CODE_GIT_BASH_PATH",
            homes=_HOMES,
            warnings=partial(_warnings, config, skills),
        )

    def editor(self, environment: Environment) -> "Editor":
        from skillyard.hosts.claude_code.editor import ClaudeEditor

        return ClaudeEditor(environment)

    def connector(self, environment: Environment) -> "Connector":
        from skillyard.hosts.claude_code.editor import ClaudeConnector

        return ClaudeConnector(environment)

    def translator(self, environment: Environment, *, globally: bool) -> "Translator":
        from skillyard.hosts.claude_code.translator import ClaudeTranslator

        return ClaudeTranslator(environment, globally=globally)

    def runner(self, environment: Environment) -> "Runner":
        from skillyard.hosts.claude_code.runner import ClaudeRunner

        return ClaudeRunner(environment)


def _items(config: Config, skills: ClaudeSkills, additions: Additions) -> Iterator[Item]:
    from skillyard.hosts.claude_code.items import items

    yield from items(config, skills.bundles)
    yield from additions.items()


def _warnings(config: Config, skills: ClaudeSkills) -> Iterator[Diagnostic]:
    from skillyard.hosts.claude_code.items import items
    from skillyard.hosts.claude_code.linting import warnings

    return warnings(config, list(items(config, skills.bundles)))


def _frames(additions: Additions, items: Sequence[ItemInfo]) -> dict[Kind, int]:
    """The headings of the catalog and of the subagents are there even in an empty set-up."""
    files = [item for item in items if item.id not in SETTING_IDS]
    around_files = instructions.frame_characters(files)
    return {
        "instruction": around_files + additions.frame_characters,
        "agent": -replaced_characters(items),
    }


HOST: Host = ClaudeCode()
