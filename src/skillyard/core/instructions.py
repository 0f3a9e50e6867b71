"""Standing instructions: from the files that a host picks to the text that a model gets."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from skillyard.core.host import Host, Setup, Source
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.tree import shown
from skillyard.formats.urls import is_url, without_secrets
from skillyard.records.items import Scope
from skillyard.records.prompts import Instruction
from skillyard.records.tokens import estimate_tokens
from skillyard.system.environment import Environment
from skillyard.system.files import read_text


class InstructionFile(NamedTuple):
    source: Source
    text: str

    @property
    def block(self) -> str:
        return f"Instructions from: {without_secrets(self.source.location)}\n{self.text}"

    @property
    def record(self) -> Instruction:
        scope: Scope = "project" if self.source.project_folder else "user"
        return Instruction(
            without_secrets(self.source.location), scope, estimate_tokens(self.block)
        )


def read_instructions(
    host: Host, setup: Setup, fetch: Callable[[list[Source], list[Diagnostic]], dict[str, str]]
) -> tuple[list[InstructionFile], list[Diagnostic]]:
    """The files in the order that the model gets them, and what was passed over."""
    notes: list[Diagnostic] = []
    files: dict[str, InstructionFile] = {}
    sources = setup.instructions(notes)
    urls = list({source.location: source for source in sources if is_url(source.location)}.values())
    fetched = fetch(urls, notes) if urls else {}
    for source in sources:
        if is_url(source.location):
            if text := fetched.get(source.location):
                files.setdefault(source.location, InstructionFile(source, text))
        elif source.location not in files and (file := _read(source, host, notes)):
            files[source.location] = file
    return list(files.values()), notes


def entry_sources(
    entries: Iterable[Source],
    search: Callable[[str], list[str]],
    environment: Environment,
    notes: list[Diagnostic],
) -> Iterator[Source]:
    """Expand each entry of a config's `instructions` with the host's own `search`."""
    for entry in entries:
        if is_url(entry.location):
            yield entry
            continue
        try:
            paths = search(entry.location)
        except FileError as error:
            error.place = entry.named_by
            notes.append(error.diagnostic(severity="warning"))
            continue
        if not paths:
            problem = f"`{shown(entry.location)}` matches no file"
            is_relative = not (os.path.isabs(entry.location) or entry.location.startswith("~"))
            help = (
                "it starts at the working folder, not at the config file" if is_relative else None
            )
            notes.append(
                Diagnostic("instruction_unmatched", "info", problem, *entry.named_by, help)
            )
        for path in paths:
            yield Source(
                path,
                entry.project_folder or environment.project_folder_of(path, entry.location),
                entry.named_by,
            )


def passed_over(paths: Iterable[str], reason: str, help: str | None = None) -> list[Diagnostic]:
    """A note for each of these files that exists, and that the host does not send."""
    problem = f"not sent: {reason}"
    existing = filter(os.path.isfile, dict.fromkeys(paths))
    return [Diagnostic("instruction_skipped", "info", problem, *Place(p), help) for p in existing]


def _read(source: Source, host: Host, notes: list[Diagnostic]) -> InstructionFile | None:
    try:
        text = read_text(source.location) if source.text is None else source.text
    except FileError as error:
        notes.append(error.diagnostic())
        return None
    if "\0" in text:
        problem = "the host reads this file as UTF-8, so the model gets it garbled"
        place, help = Place(source.location), "save it as UTF-8"
        notes.append(Diagnostic("encoding", "warning", problem, *place, help))
    if text or host.sends_empty_instructions:
        return InstructionFile(source, text)
    notes += passed_over([source.location], "it is empty")
    return None
