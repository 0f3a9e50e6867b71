"""Relative Markdown links that lead to no file."""

import os
import re
from collections.abc import Iterator

from skillyard.errors import Diagnostic
from skillyard.features.check.references.documents import Document, Suspect
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.wording import Wording, is_placeholder
from skillyard.formats import markdown
from skillyard.system.paths import relative

_ADD_OR_CORRECT = "add the file, or correct the link"


def dead_links(document: Document, project: Project) -> Iterator[Suspect]:
    """A project's text may link from the project's top, since that is where the agent works."""
    if "]" not in document.body:
        return
    is_inside = project.holds(document.path)
    bases = [*document.folders, project.top] if is_inside else document.folders

    def places(target: str) -> list[str]:
        # An editor's link may name a line, as in `src/app.ts:12`.
        return [os.path.normpath(os.path.join(base, target.partition(":")[0])) for base in bases]

    def is_dead(target: str) -> bool:
        return not any(map(project.files.exists, places(target)))

    # The real parser is slow, so it runs only where a quick search finds a suspect.
    prose = "".join(region.text for region in document.regions if region.language is None)
    if not any(map(is_dead, markdown.likely_links(prose))):
        return
    for target, line in document.links:
        if not is_dead(target):
            continue
        inside = list(filter(project.holds, places(target)))
        if is_inside and not inside:
            continue  # It means a neighbouring checkout, or a page of the forge.
        is_example = is_placeholder(target) or Wording(document.lines, line).says_example
        problem = f"`{target}` does not exist"
        help = _help(target, document, project) if inside else _ADD_OR_CORRECT
        finding = Diagnostic("link_dead", "warning", problem, document.path, line, help=help)
        is_bundled = project.files.is_folder(
            os.path.dirname(places(target)[0])
        ) and "/" in target.lstrip("./")
        yield Suspect(finding, inside, needs_proof=is_example and not is_bundled)


def _help(target: str, document: Document, project: Project) -> str:
    ending = re.sub(r"^(?:\.\.?/)+", "", target)
    others = project.ending_in(ending) if "/" in ending else []
    if len(others) == 1:
        return f"did you mean `{relative(others[0], document.folders[0])}`?"
    return _ADD_OR_CORRECT
