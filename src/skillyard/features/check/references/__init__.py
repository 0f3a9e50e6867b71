"""What the texts of a set-up point at, and whether it is still there."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from skillyard.core.later import Nested
from skillyard.core.view import View
from skillyard.errors import Diagnostic, Place
from skillyard.features.check.references.documents import Document, Documents, Origin, Suspect
from skillyard.features.check.references.links import dead_links
from skillyard.features.check.references.paths import missing_paths
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.tasks import Tasks
from skillyard.features.check.references.text_links import links_as_text
from skillyard.system.environment import Environment

# Whether the caller has no use for the references of a text.
IsSettled = Callable[[Origin, str], bool]


class _Searched(NamedTuple):
    """What one text gave. Its `document` is kept only if an older state may need it."""

    text_hash: int
    suspects: list[Suspect]
    document: Document | None


class References:
    """Several hosts may share one, so that the project is walked once and git is asked once.

    `newer` has checked a later state of the project, and the caller wants only what is new there.
    So a text that is the same and sound in that state is passed over. With `is_newer`, parsed
    texts are kept for that use.
    """

    def __init__(
        self, environment: Environment, newer: "References | None" = None, *, is_newer: bool = False
    ) -> None:
        self._is_newer = is_newer
        self._newer = newer
        self._searched: dict[Origin, _Searched] = {}
        self._environment = environment
        self._project = Project(environment)
        self._tasks = Tasks(self._project)
        self._verdicts: dict[tuple[Place, str], Diagnostic | None] = {}

    def documents(self, view: View, skills: Sequence[str], nested: Nested | None) -> Documents:
        """These skill files, and the project's instructions, commands and subagents."""
        return Documents(view, self._project, skills, nested)

    def check(
        self, documents: Documents, is_wanted: Callable[[str], bool], is_settled: IsSettled | None
    ) -> Iterator[Diagnostic]:
        yield from (found for found in documents.dead_imports() if is_wanted(found.path or ""))
        yield from links_as_text(documents.view, documents.instructions, is_wanted)
        suspects: dict[tuple[Place, str], Suspect] = {}
        for origin, text in documents.read():
            if not is_wanted(origin.path) or (is_settled and is_settled(origin, text)):
                continue
            for suspect in self._suspects(origin, text):
                # A link whose text repeats its path is one finding.
                suspects.setdefault(_key(suspect.finding), suspect)
        self._judge([each for key, each in suspects.items() if key not in self._verdicts])
        yield from filter(None, (self._verdicts[key] for key in suspects))

    def _suspects(self, origin: Origin, text: str) -> list[Suspect]:
        if origin not in self._searched:
            document = self._document(origin, text)
            suspects = list(self._suspects_in(document)) if document else []
            kept = document if suspects and self._is_newer else None
            self._searched[origin] = _Searched(hash(text), suspects, kept)
        return self._searched[origin].suspects

    def _document(self, origin: Origin, text: str) -> Document | None:
        newer = self._newer
        searched = newer._searched.get(origin) if newer else None
        if not (newer and searched and searched.text_hash == hash(text)):
            return Document(origin, text)
        is_faulty = any(newer._verdicts[_key(suspect.finding)] for suspect in searched.suspects)
        return searched.document if is_faulty else None

    def _suspects_in(self, document: Document) -> Iterator[Suspect]:
        yield from dead_links(document, self._project)
        if document.is_own:
            yield from missing_paths(document, self._project)
            yield from self._tasks.missing(document)

    def _judge(self, suspects: Sequence[Suspect]) -> None:
        if not suspects:
            return
        from skillyard.features.check.references.verdicts import confirmed

        self._verdicts |= dict.fromkeys(_key(suspect.finding) for suspect in suspects)
        for finding in confirmed(suspects, self._project, self._environment):
            self._verdicts[_key(finding)] = finding


def _key(finding: Diagnostic) -> tuple[Place, str]:
    return Place(finding.path, finding.line), finding.message
