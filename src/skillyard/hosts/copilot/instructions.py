"""Copilot CLI's instructions. It sends the files of every convention together, and then rules."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.instructions import Folders, InstructionNotes, InstructionPolicy
from skillyard.errors import FileError
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.records.instructions import Source, Trigger

if TYPE_CHECKING:
    from skillyard.hosts.copilot.rule_files import RuleFile

_OWN = ".github/copilot-instructions.md"
_SHARED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# In any folder but the top and the working folder.
_ELSEWHERE = (_OWN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_NEVER_AT_START = (".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md")
_SIGNS = frozenset(name.partition("/")[0].lower() for name in _ELSEWHERE)
_RULE_FOLDERS = {".github/instructions": ".instructions.md", ".claude/rules": ".md"}
_ADDED_FOLDERS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"
# The host's own sentences and the head of each table.
_RULE_TABLE_CHARS = 484
_NESTED_TABLE_CHARS = 498


class CustomInstructions:
    """One reading of the files. A file that is imported twice has both copies in its entry."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._environment = environment = config.environment
        self._files = environment.files
        self._top = layout.top(environment)
        self._ends = list(dict.fromkeys([self._top, environment.cwd]))
        self._notes = InstructionNotes(environment)
        self._later_entries: dict[str, str] = {}

    @property
    def policy(self) -> InstructionPolicy:
        return InstructionPolicy(
            self._pick, _SHARED, sends_empty_files=True, entry=self._entry, later=self._later
        )

    def table_characters(self) -> int:
        """Each request names the files that the model should read for itself."""
        rules = [rule.row(self._top) for rule in self._rules if rule.patterns]
        nested = list(self._nested_rows())
        size = sum(map(len, [*rules, *nested]))
        if rules:
            size += _RULE_TABLE_CHARS
        if nested:
            size += _NESTED_TABLE_CHARS
        return size

    def _pick(self, notes: InstructionNotes) -> list[Source]:
        sources = [source for source, _ in self._parts]
        for note in dict.fromkeys(self._notes.found):
            notes.add(note)
        unread = (
            os.path.normpath(f"{end}/{name}") for end in self._ends for name in _NEVER_AT_START
        )
        notes.pass_over(unread, "the host does not read this file here", "use AGENTS.md")
        return sources

    def _entry(self, source: Source, text: str) -> str:
        return (self._later_entries if source.when else self._entries)[source.location]

    @cached_property
    def _entries(self) -> dict[str, str]:
        return _entries_of(self._parts)

    @cached_property
    def _parts(self) -> list[tuple[Source, str]]:
        """Each file with the text that it adds, in order."""
        parts = []
        first_paths: dict[str, str] = {}
        for source, boundary in self._standing():
            (_, own), *imported = expanded = self._expanded(source, boundary, self._notes)
            whole = "".join(text for _, text in expanded)
            first = first_paths.setdefault(whole, source.location)
            if first == source.location:
                parts += [(source, _block(own))]
                parts += imported
            else:
                self._notes.pass_over([source.location], f"it has the same text as {first}")
        parts += [(r.source, _block(r.text)) for r in self._plugin_rules if not r.patterns]
        parts += [(rule.source, f"{rule.text}\n\n") for rule in self._rules if not rule.patterns]
        return parts

    def _standing(self) -> Iterator[tuple[Source, str]]:
        """Each file, with the folder that its imports may not leave."""
        own = layout.user_path(self._environment)
        for path in self._found(own, ["copilot-instructions.md"]):
            yield Source(path, None), own
        between = layout.checkout_walk(self._environment)[1:-1]
        searches = [
            *((folder, (_OWN,)) for folder in self._ends),
            *((folder, _SHARED) for folder in self._ends),
            *((folder, _ELSEWHERE) for folder in between),
        ]
        for folder, names in searches:
            for path in self._found(folder, names):
                yield Source(path, self._environment.project_folder_at(folder)), self._top

    def _found(self, folder: str, names: Iterable[str]) -> Iterator[str]:
        """A file's name may be in any case."""
        for name in names:
            parent, wanted = os.path.split(os.path.normpath(os.path.join(folder, name)))
            if not self._files.is_folder(parent):
                continue
            spellings: list[str] = []
            with suppress(OSError):
                spellings = [n for n in self._files.names(parent) if n.lower() == wanted.lower()]
            spellings.sort(key=lambda spelling: spelling != wanted)
            paths = (os.path.join(parent, spelling) for spelling in spellings)
            if path := next(filter(self._files.is_file, paths), None):
                yield path

    def _expanded(
        self, source: Source, boundary: str, notes: InstructionNotes
    ) -> list[tuple[Source, str]]:
        """The file, and then those that it imports."""
        path = source.location
        try:
            text = self._files.text(path)
        except FileError:
            return [(source, path)]  # The reading of the instructions reports it.
        if "@" not in text or os.path.basename(path).lower() == "gemini.md":
            return [(source, text)]
        from skillyard.hosts.copilot.imports import Importer

        pieces = Importer(boundary, self._files, notes).pieces(path, text)
        return [(source._replace(location=piece.path), piece.text) for piece in pieces]

    @cached_property
    def _rules(self) -> list["RuleFile"]:
        environment = self._environment
        folders = [(layout.user_path(environment, "instructions"), ".instructions.md", None)]
        rules = self._rules_in(folders, self._notes)
        for end in self._ends:
            rules += self._rules_in(self._rule_folders(end), self._notes)
        for added in layout.named_folders(environment, _ADDED_FOLDERS):
            everywhere = (added, ".instructions.md", environment.project_folder_of(added))
            rules += self._rules_in([*self._rule_folders(added), everywhere], self._notes)
        return list({rule.source.location: rule for rule in rules}.values())

    @cached_property
    def _plugin_rules(self) -> list["RuleFile"]:
        plugins = [plugin for plugin in self._config.plugins if plugin.is_on]
        if not plugins:
            return []
        from skillyard.hosts.copilot.plugin_rules import plugin_rules

        return [rule for each in plugins for rule in plugin_rules(each, self._files, self._notes)]

    def _rule_folders(self, parent: str) -> list[tuple[str, str, str | None]]:
        project_folder = self._environment.project_folder_of(parent)
        return [
            (self._environment.resolve(name, parent), ending, project_folder)
            for name, ending in _RULE_FOLDERS.items()
        ]

    def _rules_in(
        self, folders: Iterable[tuple[str, str, str | None]], notes: InstructionNotes
    ) -> list["RuleFile"]:
        rules: list[RuleFile] = []
        for folder, ending, project_folder in folders:
            if self._files.is_folder(folder):
                from skillyard.hosts.copilot.rule_files import rule_files

                rules += rule_files(Source(folder, project_folder), ending, self._files, notes)
        return rules

    def _nested_rows(self) -> Iterator[str]:
        for added in layout.named_folders(self._environment, _ADDED_FOLDERS):
            if self._files.is_file(os.path.join(added, "AGENTS.md")):
                with suppress(ValueError):  # Another drive has no relative path.
                    added = os.path.relpath(added, self._top)
                yield f"| {added}/ | '{added}/AGENTS.md' | Agent instructions for {added}/**/* |\n"

    def _later(self, folders: Folders, notes: InstructionNotes) -> Iterator[Source]:
        """Viewing a file brings the rules that match it, and what lies in the folders above it."""
        parts = list(self._later_parts(folders, notes))
        self._later_entries = _entries_of(parts)
        return (source for source, _ in parts)

    def _later_parts(
        self, folders: Folders, notes: InstructionNotes
    ) -> Iterator[tuple[Source, str]]:
        for rule in (*self._rules, *self._plugin_rules):
            if rule.patterns:
                source = rule.source._replace(when=Trigger(self._top, rule.patterns))
                yield source, self._reminder(source, rule.text)
        for folder, names in folders.items():
            if _SIGNS.isdisjoint(names):
                continue
            for path in self._found(folder, _ELSEWHERE):
                start = Source(
                    path, self._environment.project_folder_of(path), when=Trigger(folder)
                )
                (_, own), *imported = self._expanded(start, self._top, notes)
                yield start, self._reminder(start, own)
                yield from imported
            for rule in self._rules_in(self._rule_folders(folder), notes):
                source = rule.source._replace(when=Trigger(folder, rule.patterns))
                yield source, self._reminder(source, rule.text)

    def _reminder(self, source: Source, text: str) -> str:
        name = source.location.removeprefix(self._top + os.sep)
        heading = f"Custom instructions from {name}. Apply these to any code you write here:"
        return f"<system_reminder>\n{heading}\n\n{text}\n</system_reminder>\n"


def _entries_of(parts: Iterable[tuple[Source, str]]) -> dict[str, str]:
    entries: dict[str, str] = {}
    for source, text in parts:
        entries[source.location] = entries.get(source.location, "") + text
    return entries


def _block(text: str) -> str:
    return f"<custom_instruction>\n{text}\n</custom_instruction>\n\n"
