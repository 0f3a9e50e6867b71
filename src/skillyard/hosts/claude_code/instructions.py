"""Which instruction files Claude Code sends, at the start and later, and in what markup."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from skillyard.core.instructions import Folders, InstructionNotes, InstructionPolicy
from skillyard.errors import Diagnostic
from skillyard.hosts.claude_code import memory
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.instruction_files import Collector
from skillyard.records.instructions import Source, Trigger
from skillyard.records.items import ItemInfo
from skillyard.system.paths import ancestors, is_within

_MAIN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL_NAME = "CLAUDE.local.md"
# These are read only where there is no file of the host's own.
_FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
_NESTED_SIGNS = frozenset({"claude.md", "claude.local.md", "agents.md", ".claude"})
_USER = "user's private global instructions for all projects"
_PROJECT = "project instructions, checked into the codebase"
_LOCAL = "user's private project instructions, not checked in"
# The tags and the sentences that the host puts around the files.
_FRAME_CHARACTERS = 230


def policy(config: Config) -> InstructionPolicy:
    return InstructionPolicy(
        partial(_pick, config), ["CLAUDE.md"], entry=_entry, later=partial(_later, config)
    )


def frame_characters(items: Sequence[ItemInfo]) -> int:
    """The notes that the host keeps for itself bring a frame of their own."""
    locations = (item.location for item in items if item.kind == "instruction")
    return _FRAME_CHARACTERS if any(not path.endswith(memory.FILE) for path in locations) else 0


def _entry(source: Source, text: str) -> str:
    if source.when:
        return (
            f"<system-reminder>\nContents of {source.location}:\n\n{text}\n\n</system-reminder>\n"
        )
    if source.label == memory.LABEL:
        return memory.entry(source.location, text)
    return f"\n\nContents of {source.location} ({source.label}):\n\n{text}"


def _pick(config: Config, notes: InstructionNotes) -> list[Source]:
    if _is_off(config):
        return []
    picker = _Picker(config, notes)
    picker.add_standing_files()
    held = (source.location for source in picker.collector.later)
    notes.pass_over(held, "its `paths` hold it back until a file matches")
    return [*picker.collector.standing, *picker.memory()]


def _later(config: Config, folders: Folders, notes: InstructionNotes) -> list[Source]:
    if _is_off(config):
        return []
    picker = _Picker(config, notes)
    picker.add_standing_files()
    for folder, names in folders.items():
        picker.add_nested_folder(folder, names)
    return picker.collector.later


def _is_off(config: Config) -> bool:
    switch = config.layout.environment.variables.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "")
    return switch.lower() in ("1", "true")


class _Picker:
    def __init__(self, config: Config, notes: InstructionNotes) -> None:
        self.collector = Collector(config, notes)
        self._config = config
        self._user_folder = config.layout.user_folder
        self._environment = config.layout.environment
        self._notes = notes
        self._main = config.layout.main_checkout
        # The first file of the host's own in the project. It hides every AGENTS.md.
        self._own_file: str | None = None

    def add_standing_files(self) -> None:
        user = Source(os.path.join(self._user_folder, "CLAUDE.md"), None, label=_USER)
        self.collector.add(user)
        self.collector.add_rules(self._user_folder, user, self._environment.cwd)
        folders = list(reversed(ancestors(self._environment.cwd)))
        self._own_file = self._first_own_file(folders)
        for folder in folders:
            self._add_folder(folder, self._own_file)

    def add_nested_folder(self, folder: str, names: Collection[str]) -> None:
        if _NESTED_SIGNS.isdisjoint(names) or os.path.basename(folder) == ".claude":
            return
        own_file = self._own_file or self._first_own_file([folder])
        self._add_folder(folder, own_file, Trigger(folder))

    def memory(self) -> list[Source]:
        path = memory.memory_file(self._config)
        if off := memory.why_off(self._config):
            self._notes.pass_over([path], off)
            return []
        whole = self.collector.read(path).body
        text = memory.shortened(whole)
        if text != whole:
            most = f"{memory.MOST_LINES} lines or {memory.MOST_CHARACTERS:,} characters"
            problem = f"the host sends only the first {most}"
            help = "move the details into other files"
            self._notes.add(Diagnostic("body_cut", "warning", problem, path, help=help))
        return [Source(path, None, text=text, label=memory.LABEL)] if text else []

    def _add_folder(self, folder: str, own_file: str | None, when: Trigger | None = None) -> None:
        environment = self._environment
        owner = environment.project_folder_of(folder) if when else None
        project_folder = owner or environment.project_folder_at(folder)
        like = Source(folder, project_folder, label=_PROJECT, when=when)
        if self._is_other_checkout(folder):
            reason = "it belongs to the main checkout, and this is a worktree"
            self._notes.pass_over(_paths(folder, *_MAIN_NAMES, *_FALLBACK_NAMES), reason)
        else:
            self._add(_paths(folder, *_MAIN_NAMES), like)
            self.collector.add_rules(os.path.join(folder, ".claude"), like, folder)
            self._add_fallbacks(folder, own_file, like)
        self._add(_paths(folder, _LOCAL_NAME), like._replace(label=_LOCAL))

    def _add_fallbacks(self, folder: str, own_file: str | None, like: Source) -> None:
        if own_file is None:
            paths = _paths(folder, *_FALLBACK_NAMES)
            self._add((p for p in paths if os.path.dirname(p) != self._user_folder), like)
            return
        if like.when and os.path.basename(folder).startswith("."):
            return  # It is another tool's folder, so its AGENTS.md is meant for that tool.
        reason = f"there is a {os.path.basename(own_file)}"
        help = "write `@AGENTS.md` in a CLAUDE.md beside it"
        if os.path.dirname(own_file) == folder:
            help = "write `@AGENTS.md` in that file"
        self._notes.pass_over(_paths(folder, "AGENTS.md"), reason, help)

    def _add(self, paths: Iterable[str], like: Source) -> None:
        for path in paths:
            self.collector.add(like._replace(location=path))

    def _first_own_file(self, folders: Iterable[str]) -> str | None:
        for folder in folders:
            names = () if self._is_other_checkout(folder) else _MAIN_NAMES
            for path in _paths(folder, *names, _LOCAL_NAME):
                if os.path.dirname(path) != self._user_folder and self.collector.has_text(path):
                    return path
        return None

    def _is_other_checkout(self, folder: str) -> bool:
        """A worktree has its own copy of what is checked in to a main checkout around it."""
        worktree = self._environment.worktree
        if self._main is None or worktree is None:
            return False
        return is_within(folder, self._main) and not is_within(folder, worktree)


def _paths(folder: str, *names: str) -> list[str]:
    return [os.path.normpath(os.path.join(folder, name)) for name in names]
