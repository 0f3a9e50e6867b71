"""Gemini CLI's instruction files as the model gets them: in sections, with their imports."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from skillyard.core.instructions import Folders, InstructionNotes, InstructionPolicy
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.context_files import USUAL_NAME, ContextFiles
from skillyard.hosts.gemini.prompt import tidied
from skillyard.records.instructions import Source, Trigger

# The host's own sentences: on precedence above the user's files, on conflicts between sections,
# and around what it has saved about the project.
_PRECEDENCE_CHARS = 897
_CONFLICT_CHARS = 297
_MEMORY_CHARS = 111
# These sections are in the system prompt. The others are in the first message.
_IN_SYSTEM_PROMPT = ("global_context", "user_project_memory")
_GAP = "\n\n"


class Context:
    """One reading of the files. A file that the host sends twice has both in its entry."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._files = config.environment.files
        self._finder = ContextFiles(config)
        self._notes = InstructionNotes(config.environment)
        self._later_entries: dict[str, str] = {}

    @property
    def policy(self) -> InstructionPolicy:
        return InstructionPolicy(
            self._pick, self._finder.names, entry=self._entry, later=self._later
        )

    def frame_characters(self) -> int:
        """What stands around the entries. The last entry of a section has no gap after it."""
        filled = [tag for tag, parts in self._sections.items() if parts]
        in_message = [tag for tag in filled if tag not in _IN_SYSTEM_PROMPT]
        in_prompt = [tag for tag in filled if tag in _IN_SYSTEM_PROMPT]
        size = _tagged_size(in_message)
        if "user_project_memory" in in_prompt:
            size += len("\n\n---\n") + _tagged_size(in_prompt) + _MEMORY_CHARS
            return size + (_CONFLICT_CHARS if "global_context" in in_prompt else 0)
        if in_prompt:
            names = [USUAL_NAME] if self._config.prompt.is_legacy else self._finder.names
            size += _PRECEDENCE_CHARS + len(", ".join(names))
        return size

    def _pick(self, notes: InstructionNotes) -> list[Source]:
        sources = [source for parts in self._sections.values() for source, _ in parts]
        for note in dict.fromkeys(self._notes.found):
            notes.add(note)
        return sources

    def _entry(self, source: Source, text: str) -> str:
        entries = self._later_entries if source.when else self._entries
        return entries[source.location]

    @cached_property
    def _entries(self) -> dict[str, str]:
        entries: dict[str, str] = {}
        for tag, parts in self._sections.items():
            for source, text in parts:
                entry = tidied(text) if tag in _IN_SYSTEM_PROMPT else text
                entries[source.location] = entries.get(source.location, "") + entry
        return entries

    @cached_property
    def _sections(self) -> dict[str, list[tuple[Source, str]]]:
        """Each file with the text that it adds, by the tag of its section."""
        finder = self._finder
        starts = {
            "global_context": finder.users(),
            "user_project_memory": finder.memory(),
            "extension_context": finder.extensions(self._notes),
            "project_context": finder.projects(self._notes),
        }
        # One file under two names counts once, but one name may stand in two sections.
        first_names: dict[str, str] = {}
        sections: dict[str, list[tuple[Source, str]]] = {tag: [] for tag in starts}
        is_flat = self._config.settings.section("context").get("importFormat") == "flat"
        for tag, sources in starts.items():
            for source in sources:
                real = self._files.realpath(source.location)
                if first_names.setdefault(real, source.location) == source.location:
                    sections[tag] += self._expanded(source, self._notes, is_flat=is_flat)
        return sections

    def _later(self, folders: Folders, notes: InstructionNotes) -> Iterator[Source]:
        """A tool that lists, reads or writes in a folder brings the files there and above."""
        if not self._config.is_trusted:
            return
        environment = self._config.environment
        sent = set(map(self._files.realpath, self._entries))
        for folder in folders:
            for path in self._finder.in_folder(folder):
                real = self._files.realpath(path)
                if real in sent:
                    continue
                sent.add(real)
                start = Source(path, environment.project_folder_of(path), when=Trigger(folder))
                for source, text in self._expanded(start, notes, is_flat=False):
                    self._later_entries.setdefault(source.location, text)
                    yield source

    def _expanded(
        self, start: Source, notes: InstructionNotes, *, is_flat: bool
    ) -> list[tuple[Source, str]]:
        from skillyard.hosts.gemini.imports import Importer

        path = start.location
        importer = Importer(lambda: self._finder.top_of(os.path.dirname(path)), self._files, notes)
        own, *imported = importer.flat(path) if is_flat else importer.tree(path)
        if not own.text:
            return []
        block = f"--- Context from: {path} ---\n{own.text}\n--- End of Context from: {path} ---"
        parts = [(start._replace(location=piece.path), piece.text) for piece in imported]
        return [(start, block + _GAP), *parts]


def _tagged_size(tags: Sequence[str]) -> int:
    if not tags:
        return 0
    sections = "\n".join(f"<{tag}>\n\n</{tag}>" for tag in tags)
    return len(f"\n<loaded_context>\n{sections}\n</loaded_context>") - len(_GAP) * len(tags)
