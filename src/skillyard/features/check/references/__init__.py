"""What the texts of a set-up point at, and whether it is still there."""

from collections.abc import Iterator, Sequence

from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.features.check.references.documents import Documents, Suspect
from skillyard.features.check.references.links import dead_links
from skillyard.features.check.references.paths import missing_paths
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.tasks import Tasks
from skillyard.features.check.references.text_links import links_as_text


def check_references(view: View, skills: Sequence[str]) -> Iterator[Diagnostic]:
    """In these skill files, and in the project's instructions, commands and subagents."""
    project = Project(view.environment)
    documents = Documents(view, project, skills)
    yield from documents.dead_imports()
    yield from links_as_text(view, documents.instructions)
    tasks = Tasks(project)
    suspects: list[Suspect] = []
    for document in documents.read():
        suspects += dead_links(document, project)
        if document.is_own:
            suspects += missing_paths(document, project)
            suspects += tasks.missing(document)
    if suspects:
        from skillyard.features.check.references.verdicts import confirmed

        yield from confirmed(suspects, project, view.environment)
