"""The package scripts and make targets that a text tells the agent to run, and that are gone."""

from collections.abc import Iterator

from skillyard.errors import Diagnostic, did_you_mean
from skillyard.features.check.references.documents import Document, Suspect
from skillyard.features.check.references.makefiles import Targets, targets_called
from skillyard.features.check.references.packages import MANAGERS, Packages, script_called
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.quotes import Quote
from skillyard.features.check.references.wording import Wording, is_placeholder


class Tasks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = Packages(project)
        self._targets = Targets(project)

    def missing(self, document: Document) -> Iterator[Suspect]:
        found = set()
        missing: dict[tuple[str, str], Diagnostic] = {}
        excused = set()
        for quote in document.quotes:
            for code, name, known in self._calls(quote):
                if name in known:
                    found.add(name)
                    continue
                wording = Wording(document.lines, quote.line)
                if is_placeholder(name) or wording.says_absent or wording.says_optional:
                    excused.add(name)
                finding = _finding(code, name, known)._replace(path=document.path, line=quote.line)
                missing.setdefault((code, name), finding)
        if document.speaks_of_project(len(found), len(missing)):
            yield from (Suspect(f) for (_, name), f in missing.items() if name not in excused)

    def _calls(self, quote: Quote) -> Iterator[tuple[str, str, set[str]]]:
        """Each task that the command needs, with the names that it could have given."""
        program = quote.words[0]
        targets = targets_called(quote.words) if program == "make" else []
        call = script_called(quote.words) if program in MANAGERS else None
        if not (targets or call):
            return  # What follows walks the project.
        if not self._project.is_whole or not self._stays_inside(quote.folder):
            return
        for name in filter(self._targets.can_tell, targets):
            yield "target_stale", name, self._targets.names
        if call:
            known = self._packages.scripts_for(call)
            if known is not None:
                yield "script_stale", call.script, known

    def _stays_inside(self, folder: str) -> bool:
        return not folder or any(map(self._project.folders.get, self._project.ending_in(folder)))


def _finding(code: str, name: str, known: set[str]) -> Diagnostic:
    noun = "make target" if code == "target_stale" else "package script"
    help = did_you_mean(name, sorted(known)) or f"correct the command, or add the {noun}"
    return Diagnostic(code, "warning", f"the {noun} `{name}` does not exist", help=help)
