"""The types of Copilot CLI's settings. One wrong type cancels the whole file."""

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    OBJECT,
    POSITIVE,
    TEXT,
    TEXTS,
    Shape,
    faults,
    map_of,
    one_of,
    record,
)
from skillyard.formats.tree import Map

_SWITCHES = """askUser autoUpdate bashEnv beep beepOnSchedule compactPaste continueOnAutoMode
    copyOnSelect enableAllGithubMcpTools experimental includeCoAuthoredBy inlineImages memory mouse
    notifications renderMarkdown respectGitignore screenReader scrollbar showReasoning
    showTipsOnStartup stayInAutopilot storeTokenPlaintext stream streamerMode terminalNotifications
    terminalProgress updateTerminalTitle"""
_LISTS = """allowedUrls disabledHooks enabledMcpServers githubMcpTools githubMcpToolsets
    ignoredSkillsLocations powershellFlags skillDirectories"""

# All that the host takes from Claude Code's settings.
CLAUDE = record(
    companyAnnouncements=TEXTS,
    disableAllHooks=BOOLEAN,
    enabledPlugins=map_of(BOOLEAN),
    extraKnownMarketplaces=map_of(OBJECT),
    hooks=OBJECT,
)
PROJECT = record(
    **CLAUDE.fields,
    deniedUrls=TEXTS,
    disabledMcpServers=TEXTS,
    disabledSkills=TEXTS,
    effortLevel=TEXT,
    model=TEXT,
)
USER = record(
    **PROJECT.fields,
    **dict.fromkeys(_SWITCHES.split(), BOOLEAN),
    **dict.fromkeys(_LISTS.split(), TEXTS),
    extensions=record(disabledExtensions=TEXTS),
    statusLine=record(command=TEXT),
    subagents=record(disabledSubagents=TEXTS),
)

SERVER = record(
    type=one_of("local", "stdio", "http", "sse", "streamable-http"),
    command=TEXT,
    args=TEXTS,
    env=map_of(TEXT),
    url=TEXT,
    headers=map_of(TEXT),
    tools=TEXTS,
    cwd=TEXT,
    timeout=POSITIVE,
    disabled=BOOLEAN,
)


def first_fault(settings: Map, shape: Shape, path: str) -> FileError | None:
    if found := faults(settings, shape, Place(path, 1)):
        return found[0]
    if "hooks" not in settings:
        return None
    from skillyard.hosts.copilot.hook_entries import first_fault_in_settings

    return first_fault_in_settings(settings["hooks"])
