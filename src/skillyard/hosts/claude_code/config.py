"""Claude Code's settings. One fault makes it drop a whole file, in silence."""

import os
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats import shapes
from skillyard.formats.shapes import BOOLEAN, NUMBER, OBJECT, POSITIVE, TEXT, TEXTS
from skillyard.formats.tree import Map, merged
from skillyard.hosts.claude_code.hook_shapes import guard_fault
from skillyard.hosts.claude_code.layout import Layout

_BOOLEAN_KEYS = """alwaysThinkingEnabled autoMemoryEnabled disableAllHooks disableBundledSkills
    enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions
    prefersReducedMotion respectGitignore showThinkingSummaries spinnerTipsEnabled
    syntaxHighlightingDisabled"""
_TEXT_KEYS = """agent apiKeyHelper awsAuthRefresh awsCredentialExport language model
    otelHeadersHelper outputStyle plansDirectory"""
_TEXTS_KEYS = """availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
    enabledMcpjsonServers"""
_OBJECT_KEYS = "attribution env sandbox statusLine worktree"
# What an administrator can add or rule out, and we do not mirror.
_POLICY_KEYS = """allowManagedHooksOnly allowManagedMcpServersOnly blockedMarketplaces
    managedMcpServers strictKnownMarketplaces strictPluginOnlyCustomization"""
_POLICY_FILES = ("managed-mcp.json", "managed-settings.d", ".claude")
_LIST = shapes.list_of(shapes.ANYTHING)
SHAPE = shapes.record(
    **dict.fromkeys(_BOOLEAN_KEYS.split(), BOOLEAN),
    **dict.fromkeys(_TEXT_KEYS.split(), TEXT),
    **dict.fromkeys(_TEXTS_KEYS.split(), TEXTS),
    **dict.fromkeys(_OBJECT_KEYS.split(), OBJECT),
    enabledPlugins=shapes.map_of(shapes.either(BOOLEAN, TEXTS)),
    cleanupPeriodDays=POSITIVE,
    skillListingMaxDescChars=POSITIVE,
    skillListingBudgetFraction=NUMBER,
    skillOverrides=shapes.map_of(shapes.one_of("on", "name-only", "user-invocable-only", "off")),
    permissions=shapes.record(allow=_LIST, ask=_LIST, deny=_LIST, additionalDirectories=TEXTS),
)


class Layer(NamedTuple):
    settings: Map
    project_folder: str | None
    # The host's own word for it: user, project, local or managed.
    scope: str


class Config:
    """`layers` come weakest first. `settings` merges them. Read a list from each layer."""

    def __init__(self, reader: ConfigReader, layout: Layout) -> None:
        self.layout = layout
        self.reader = reader
        environment = reader.environment
        here = os.path.join(environment.cwd, ".claude")
        working_folder = environment.project_folder_at(environment.cwd)
        top_folder = environment.project_folder_at(environment.project)
        sources = {
            os.path.join(here, "settings.json"): (working_folder, "project"),
            os.path.join(here, "settings.local.json"): (working_folder, "local"),
            layout.local_settings: (top_folder, "local"),
            layout.managed_settings: (None, "managed"),
        }
        # In the home folder, the project's file is the user's own.
        sources.pop(layout.user_settings, None)
        self.layers = [Layer(_read(reader, layout.user_settings, None), None, "user")]
        for path, (folder, scope) in sources.items():
            self.layers.append(Layer(_read(reader, path, folder), folder, scope))
        self.settings = reduce(merged, (layer.settings for layer in self.layers))
        self._note_policies()

    def _note_policies(self) -> None:
        managed = self.layers[-1].settings
        places = [managed.place(key) for key in _POLICY_KEYS.split() if managed.get(key)]
        folder = os.path.dirname(self.layout.managed_settings)
        paths = (os.path.join(folder, name) for name in _POLICY_FILES)
        places += map(Place, filter(self.reader.exists, paths))
        for place in places:
            problem = "Skillyard does not apply this managed policy; it may change what is loaded"
            self.reader.note("not_evaluated", "info", problem, place)

    def listed(self, key: str, section: str | None = None) -> Iterator[tuple[Any, Place]]:
        """The entries of a list in every layer, since the host joins them."""
        for layer in self.layers:
            holder = layer.settings.section(section) if section else layer.settings
            yield from holder.listed(key)

    def permissions(self, effect: str) -> Iterator[tuple[str, Place]]:
        for entry, place in self.listed(effect, "permissions"):
            if isinstance(entry, str):
                yield entry, place

    def variable(self, name: str) -> str:
        """An environment variable. The `env` of the user's own settings goes over the shell's."""
        value = self.layout.environment.variables.get(name, "")
        for layer in self.layers:
            if layer.project_folder is None:
                value = layer.settings.section("env").get(name, value)
        return str(value)

    @property
    def plugins_folder(self) -> str:
        moved = self.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR")
        usual = os.path.join(self.layout.user_folder, "plugins")
        return self.layout.environment.resolve(moved) if moved else usual


def _read(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    if reader.text(path, project_folder) is None:
        return Map()
    from skillyard.core.config.plain_json import read_settings

    try:
        settings = read_settings(reader, path, project_folder, comments=False)
        if faults := shapes.faults(settings, SHAPE, Place(path, 1)):
            raise faults[0]
        if fault := guard_fault(settings.section("hooks")):
            raise fault
    except FileError as error:
        reader.drop(error, "the host ignores this whole file")
        return Map()
    return settings
