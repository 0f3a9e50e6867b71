"""Claude Code's settings. One fault makes it drop a whole file, in silence."""

import os
from functools import reduce
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats import shapes
from skillyard.formats.shapes import BOOLEAN, NUMBER, OBJECT, POSITIVE, TEXT, TEXTS
from skillyard.formats.tree import Map, merged
from skillyard.hosts.claude_code.layout import Layout

_BOOLEAN_KEYS = """alwaysThinkingEnabled autoMemoryEnabled disableAllHooks disableBundledSkills
    enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions
    prefersReducedMotion respectGitignore showThinkingSummaries spinnerTipsEnabled
    syntaxHighlightingDisabled"""
_TEXT_KEYS = """agent apiKeyHelper awsAuthRefresh awsCredentialExport language model
    otelHeadersHelper outputStyle plansDirectory"""
_TEXTS_KEYS = """availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
    enabledMcpjsonServers"""
_OBJECT_KEYS = "attribution enabledPlugins env sandbox statusLine worktree"
_LIST = shapes.list_of(shapes.ANYTHING)
SHAPE = shapes.record(
    **dict.fromkeys(_BOOLEAN_KEYS.split(), BOOLEAN),
    **dict.fromkeys(_TEXT_KEYS.split(), TEXT),
    **dict.fromkeys(_TEXTS_KEYS.split(), TEXTS),
    **dict.fromkeys(_OBJECT_KEYS.split(), OBJECT),
    cleanupPeriodDays=POSITIVE,
    skillListingMaxDescChars=POSITIVE,
    skillListingBudgetFraction=NUMBER,
    skillOverrides=shapes.map_of(shapes.one_of("on", "name-only", "user-invocable-only", "off")),
    permissions=shapes.record(allow=_LIST, ask=_LIST, deny=_LIST, additionalDirectories=TEXTS),
)


class Layer(NamedTuple):
    settings: Map
    project_folder: str | None


class Config:
    """`layers` come weakest first. `settings` merges them. Read a list from each layer."""

    def __init__(self, reader: ConfigReader, layout: Layout) -> None:
        self.layout = layout
        environment = reader.environment
        here = os.path.join(environment.cwd, ".claude")
        working_folder = environment.project_folder_at(environment.cwd)
        project_folders = {
            layout.user_settings: None,
            os.path.join(here, "settings.json"): working_folder,
            os.path.join(here, "settings.local.json"): working_folder,
            layout.local_settings: environment.project_folder_at(environment.project),
            layout.managed_settings: None,
        }
        self.layers = [
            Layer(_read(reader, path, folder), folder) for path, folder in project_folders.items()
        ]
        self.settings = reduce(merged, (layer.settings for layer in self.layers))


def _read(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    if reader.text(path, project_folder) is None:
        return Map()
    from skillyard.core.config.plain_json import read_settings

    try:
        settings = read_settings(reader, path, project_folder, comments=False)
        if faults := shapes.faults(settings, SHAPE, Place(path, 1)):
            raise faults[0]
    except FileError as error:
        reader.drop(error, "the host ignores this whole file")
        return Map()
    return settings
