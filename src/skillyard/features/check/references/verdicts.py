"""Asks git about all the suspects at once: what it ignores, and what it remembers."""

import os
from collections.abc import Iterator, Sequence

from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.check.references.documents import Suspect
from skillyard.features.check.references.history import Removal, left_out, removals
from skillyard.features.check.references.project import Project
from skillyard.system.environment import Environment
from skillyard.system.git import Checkout
from skillyard.system.ignoring import Ignoring
from skillyard.system.paths import relative

# A rule such as `cache/` matches a missing folder only through something inside it.
_CHILD = "any"


def confirmed(
    suspects: Sequence[Suspect], project: Project, environment: Environment
) -> Iterator[Diagnostic]:
    checkout = Checkout(project.top, environment) if environment.worktree == project.top else None
    unexplained = (s for s in suspects if not any(map(project.in_other_case, s.places)))
    places = dict.fromkeys(place for suspect in unexplained for place in suspect.places)
    removed = removals(checkout, places, project.files.tip) if checkout and places else {}
    likely = []
    for suspect in suspects:
        if _names_both_places(suspect, removed, project):
            continue
        help = _explanation(suspect, removed, project)
        if help or not suspect.needs_proof:
            finding = suspect.finding._replace(help=help or suspect.finding.help)
            likely.append(suspect._replace(finding=finding))
    try:
        excused = _excused([p for s in likely for p in s.places], checkout, environment)
    except SkillyardError:
        # Without git's answer, a missing path could be a build's output.
        likely = [suspect for suspect in likely if suspect.finding.code != "path_stale"]
        excused = set()
    yield from (suspect.finding for suspect in likely if excused.isdisjoint(suspect.places))


def _names_both_places(suspect: Suspect, removed: dict[str, Removal], project: Project) -> bool:
    """A text that gives the new path beside the old one knows of the move."""
    moves = (removed[place].moved_to for place in suspect.places if place in removed)
    names = (relative(path, project.top) for path in moves if path)
    return any(f"`{name}`" in line for name in names for line in suspect.nearby_lines)


def _explanation(suspect: Suspect, removed: dict[str, Removal], project: Project) -> str | None:
    for place in suspect.places:
        if other := project.in_other_case(place):
            return f"the letter case differs: it is `{relative(other, project.top)}`"
    for place in suspect.places:
        if place in removed:
            commit, moved_to = removed[place]
            if not commit:
                return "it has just been removed or moved; correct the text"
            if moved_to and project.files.exists(moved_to):
                return f"commit {commit[:7]} moved it to `{relative(moved_to, project.top)}`"
            return f"commit {commit[:7]} removed it; correct the text"
    return None


def _excused(places: list[str], checkout: Checkout | None, environment: Environment) -> set[str]:
    """The places that are rightly empty: git ignores them, or was told not to fill them."""
    if not places:
        return set()
    asked = {path: place for place in places for path in (place, os.path.join(place, _CHILD))}
    ignoring = Ignoring(environment, needs_repository=False)
    ignored = ignoring.among({environment.project: [*places, *asked]}, None)
    excused = {asked[path] for path in ignored}
    if checkout and not excused.issuperset(places):
        excused |= left_out(checkout)
    return excused
