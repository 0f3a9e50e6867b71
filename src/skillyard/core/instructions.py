"""Standing instructions: from the files that a host picks to the text that a model gets."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.formats.tree import shown
from skillyard.formats.urls import is_url, without_secrets
from skillyard.records.instructions import Instruction, Source
from skillyard.records.scope import scope_of
from skillyard.records.tokens import estimate_tokens
from skillyard.system.environment import Environment
from skillyard.system.files import Files

# Each folder below the working folder, shallowest first, with the lower-cased names in it.
Folders = Mapping[str, Collection[str]]


class InstructionNotes:
    """Collects what a host passes over while it picks its instructions."""

    def __init__(self, environment: Environment) -> None:
        self.found: list[Diagnostic] = []
        self._files = environment.files

    def add(self, note: Diagnostic) -> None:
        self.found.append(note)

    def pass_over(self, paths: Iterable[str], reason: str, help: str | None = None) -> None:
        """Note each of these files that exists, and that the host does not send."""
        for path in filter(self._files.is_file, dict.fromkeys(paths)):
            self.add(
                Diagnostic("instruction_skipped", "info", f"not sent: {reason}", path, help=help)
            )

    def without(self, sent: Iterable[Source]) -> list[Diagnostic]:
        """The notes, apart from those that pass over what the model gets under another name."""
        if not any(note.code == "instruction_skipped" for note in self.found):
            return self.found
        paths = [source.location for source in sent if not is_url(source.location)]
        aliases = Aliases(self._files, paths)

        def is_sent(note: Diagnostic) -> bool:
            if note.code != "instruction_skipped" or note.path is None:
                return False
            return aliases.sent_as(note.path) is not None

        return [note for note in dict.fromkeys(self.found) if not is_sent(note)]


class Aliases:
    """Finds the sent file that gives the model another file's text."""

    def __init__(self, files: Files, sent: Iterable[str]) -> None:
        self._files = files
        self._by_real_path: dict[str, str] = {}
        self._by_folder: dict[str, list[str]] = {}
        for path in sent:
            self._by_real_path.setdefault(files.realpath(path), path)
            self._by_folder.setdefault(os.path.dirname(path), []).append(path)

    def sent_as(self, path: str) -> str | None:
        if linked := self._by_real_path.get(self._files.realpath(path)):
            return linked
        neighbours = self._by_folder.get(os.path.dirname(path), [])
        return next((other for other in neighbours if self._repeats(path, other)), None)

    def _repeats(self, path: str, neighbour: str) -> bool:
        """Whether a file is a copy of its neighbour, or does nothing but import it."""
        name = os.path.basename(neighbour)
        try:
            same = (f"@{name}", f"@./{name}", self._files.text(neighbour).strip())
            return self._files.text(path).strip() in same
        except FileError:
            return False


def named_block(source: Source, text: str) -> str:
    """A file as Skillyard's own prompt gives it."""
    return f"Instructions from: {without_secrets(source.location)}\n{text}"


class InstructionPolicy(NamedTuple):
    # Gives the files and URLs in the order that the host sends them.
    pick: Callable[[InstructionNotes], list[Source]]
    # The files that the host sends later, when the model reads something beside them.
    nested_names: Sequence[str] = ()
    sends_empty_files: bool = False
    # A file's text in the host's own markup.
    entry: Callable[[Source, str], str] = lambda source, text: f"{named_block(source, text)}\n"
    # Gives the files that arrive later, each with its `when`, in place of `nested_names`.
    later: Callable[[Folders, InstructionNotes], Iterable[Source]] | None = None


class InstructionFile(NamedTuple):
    source: Source
    text: str
    entry: str

    @property
    def block(self) -> str:
        return named_block(self.source, self.text)

    @property
    def record(self) -> Instruction:
        scope = scope_of(self.source.project_folder)
        location = without_secrets(self.source.location)
        return Instruction(location, scope, estimate_tokens(self.entry))


class Instructions(NamedTuple):
    """The files in the order that the model gets them, and what was passed over."""

    files: list[InstructionFile]
    notes: list[Diagnostic]


def pick_sources(policy: InstructionPolicy, notes: InstructionNotes) -> list[Source]:
    """A file that is named twice is sent once, at its first position."""
    first: dict[str, Source] = {}
    for source in policy.pick(notes):
        first.setdefault(source.location, source)
    return list(first.values())


def read_instructions(
    sources: list[Source],
    policy: InstructionPolicy,
    environment: Environment,
    notes: InstructionNotes,
    fetch: Callable[[list[Source], list[Diagnostic]], Mapping[str, str]],
) -> Instructions:
    urls = [source for source in sources if is_url(source.location)]
    fetched = fetch(urls, notes.found) if urls else {}
    files = []
    for source in sources:
        if is_url(source.location):
            text = fetched.get(source.location) or None
        else:
            text = read_source(source, policy, environment, notes)
        if text is not None:
            files.append(InstructionFile(source, text, policy.entry(source, text)))
    return Instructions(files, notes.without(file.source for file in files))


def entry_sources(
    entries: Iterable[Source],
    search: Callable[[str], list[str]],
    environment: Environment,
    notes: InstructionNotes,
) -> Iterator[Source]:
    """Expand each entry of a config's list of instructions with the host's own `search`."""
    for entry in entries:
        if is_url(entry.location):
            yield entry
            continue
        try:
            paths = search(entry.location)
        except FileError as error:
            error.place = entry.named_by
            notes.add(error.diagnostic(severity="warning"))
            continue
        if not paths:
            notes.add(_unmatched(entry))
        for path in paths:
            folder = entry.project_folder or environment.project_folder_of(path, entry.location)
            yield Source(path, folder, entry.named_by)


def _unmatched(entry: Source) -> Diagnostic:
    problem = f"`{shown(entry.location)}` matches no file"
    is_relative = not (os.path.isabs(entry.location) or entry.location.startswith("~"))
    help = "it starts at the working folder, not at the config file" if is_relative else None
    return Diagnostic("instruction_unmatched", "info", problem, *entry.named_by, help)


def read_source(
    source: Source, policy: InstructionPolicy, environment: Environment, notes: InstructionNotes
) -> str | None:
    """A file's text. None, with a note, if the host sends nothing of it."""
    try:
        text = environment.files.text(source.location) if source.text is None else source.text
    except FileError as error:
        notes.add(error.diagnostic())
        return None
    if "\0" in text:
        problem = "the host reads this file as UTF-8, so the model gets it garbled"
        notes.add(
            Diagnostic("encoding", "warning", problem, source.location, help="save it as UTF-8")
        )
    if text or policy.sends_empty_files:
        return text
    notes.pass_over([source.location], "it is empty")
    return None
