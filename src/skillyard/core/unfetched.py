"""The URLs of skills and instructions whose content is missing from an answer."""

from collections.abc import Iterable, Iterator

from skillyard.core.instructions import InstructionNotes
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.formats.urls import is_url, without_secrets
from skillyard.records.instructions import Source

_NOT_FETCHED = ("untrusted", "url_failed")


def unfetched(view: View) -> Iterator[Diagnostic]:
    yield from unfetched_skills(view)
    notes = view.instructions.notes
    if any(note.code in _NOT_FETCHED for note in notes):
        sources = view.unchecked_setup.instructions.pick(InstructionNotes(view.environment))
        yield from _gaps((source for source in sources if is_url(source.location)), notes)


def unfetched_skills(view: View) -> Iterator[Diagnostic]:
    indexes = view.unchecked_setup.skills.indexes
    return _gaps((index.source for index in indexes), view.registry.diagnostics)


def _gaps(sources: Iterable[Source], notes: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    failures = {note.place: note for note in notes if note.code in _NOT_FETCHED}
    for source in sources:
        if failure := failures.get(source.named_by):
            problem = f"{without_secrets(source.location)} was not fetched; it could add to this"
            yield Diagnostic("not_evaluated", "info", problem, *source.named_by, failure.help)
