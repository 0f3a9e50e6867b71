"""Claude Code's folders and settings. One fault makes it drop a whole file, in silence."""

import os
import re
import sys
from functools import cached_property, reduce
from typing import Any

from skillyard import limits
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats import shapes
from skillyard.formats.shapes import BOOLEAN, NUMBER, OBJECT, POSITIVE, TEXT, TEXTS
from skillyard.formats.tree import Map, merged
from skillyard.hosts.shared.reading import read_own_json
from skillyard.system.environment import Environment
from skillyard.system.worktree import main_checkout

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_LIST = shapes.list_of(shapes.ANYTHING)
_KEYS = {
    BOOLEAN.expected: """alwaysThinkingEnabled autoMemoryEnabled disableAllHooks
        disableBundledSkills
        enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions
        prefersReducedMotion respectGitignore showThinkingSummaries spinnerTipsEnabled
        syntaxHighlightingDisabled""",
    TEXT.expected: """agent apiKeyHelper awsAuthRefresh awsCredentialExport language model
        otelHeadersHelper outputStyle plansDirectory""",
    TEXTS.expected: """availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
        enabledMcpjsonServers""",
    OBJECT.expected: "attribution enabledPlugins env sandbox statusLine worktree",
}
SHAPE = shapes.record(
    **{
        key: shape
        for shape in (BOOLEAN, TEXT, TEXTS, OBJECT)
        for key in _KEYS[shape.expected].split()
    },
    cleanupPeriodDays=POSITIVE,
    skillListingMaxDescChars=POSITIVE,
    skillListingBudgetFraction=NUMBER,
    skillOverrides=shapes.map_of(shapes.one_of("on", "name-only", "user-invocable-only", "off")),
    permissions=shapes.record(allow=_LIST, ask=_LIST, deny=_LIST, additionalDirectories=TEXTS),
)


def slug(folder: str) -> str:
    """A project's name among the host's own folders."""
    return re.sub(r"[^a-zA-Z0-9]", "-", folder)


class Layout:
    def __init__(self, environment: Environment) -> None:
        self.environment, moved = environment, environment.variables.get("CLAUDE_CONFIG_DIR")
        self.user_folder = environment.resolve(moved or "~/.claude")
        self.state_file = os.path.join(
            self.user_folder if moved else environment.home, ".claude.json"
        )
        walk = environment.walk
        self.walk = (
            walk[: walk.index(environment.real_home)] if environment.real_home in walk else walk
        )
        self.main_checkout = (
            main_checkout(environment.worktree, environment.files) if self.walk else None
        )
        self.user_settings = os.path.join(self.user_folder, "settings.json")
        top = self.main_checkout or environment.project
        self.local_settings = os.path.join(top, ".claude", "settings.local.json")

    @cached_property
    def state(self) -> dict[str, Any]:
        return read_own_json(self.state_file, limits.SKILL_BYTES)

    @cached_property
    def is_trusted(self) -> bool:
        projects = self.state.get("projects", {})
        return any(projects.get(folder, {}).get("hasTrustDialogAccepted") for folder in self.walk)


def read_layers(
    reader: ConfigReader, layout: Layout
) -> tuple[Map, dict[str, list[tuple[Any, Place]]]]:
    """The merged settings, and the `ask` and `deny` rules of every layer."""
    environment = reader.environment
    project_folder, here = (
        environment.project_folder_at(environment.cwd),
        os.path.join(environment.cwd, ".claude"),
    )
    files = {
        layout.user_settings: None,
        os.path.join(here, "settings.json"): project_folder,
        os.path.join(here, "settings.local.json"): project_folder,
        layout.local_settings: environment.project_folder_at(environment.project),
        os.path.join(_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json"): None,
    }
    layers = [_layer(reader, path, project_folder) for path, project_folder in files.items()]
    settings = reduce(merged, layers)
    settings["claudeMdExcludes"] = [
        g for layer in layers for g in layer.get("claudeMdExcludes", [])
    ]
    return settings, {
        effect: [rule for layer in layers for rule in layer.section("permissions").listed(effect)]
        for effect in ("ask", "deny")
    }


def _layer(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    if reader.text(path, project_folder) is None:
        return Map()
    from skillyard.core.config.plain_json import read_settings

    try:
        settings = read_settings(reader, path, project_folder, comments=False)
        for fault in shapes.faults(settings, SHAPE, Place(path, 1)):
            raise fault
    except FileError as error:
        error.code = "config_dropped"
        reader.report(error, "the host ignores this whole file")
        return Map()
    return settings
