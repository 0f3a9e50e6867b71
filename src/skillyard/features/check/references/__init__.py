"""What the texts of a set-up point at, and whether it is still there."""

from collections.abc import Iterator, Sequence

from skillyard.core.view import View
from skillyard.errors import Diagnostic, Place
from skillyard.features.check.references.documents import Document, Documents, Suspect
from skillyard.features.check.references.links import dead_links
from skillyard.features.check.references.paths import missing_paths
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.tasks import Tasks
from skillyard.features.check.references.text_links import links_as_text
from skillyard.system.environment import Environment


class References:
    """Several hosts may share one, so that the project is walked once and git is asked once."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._project = Project(environment)
        self._tasks = Tasks(self._project)
        self._verdicts: dict[tuple[Place, str], Diagnostic | None] = {}

    def check(self, view: View, skills: Sequence[str]) -> Iterator[Diagnostic]:
        """In these skill files, and in the project's instructions, commands and subagents."""
        documents = Documents(view, self._project, skills)
        yield from documents.dead_imports()
        yield from links_as_text(view, documents.instructions)
        suspects: dict[tuple[Place, str], Suspect] = {}
        for document in documents.read():
            for suspect in self._suspects_in(document):
                # A link whose text repeats its path is one finding.
                suspects.setdefault(_key(suspect.finding), suspect)
        self._judge([each for key, each in suspects.items() if key not in self._verdicts])
        yield from filter(None, (self._verdicts[key] for key in suspects))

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
