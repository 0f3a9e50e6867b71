"""A file that is kept in several places has each of its findings once."""

import os
from collections import Counter
from collections.abc import Hashable, Sequence

from skillyard.errors import Diagnostic, FileError
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within

# These are about where a file is, and not about what it says.
_OF_THE_PLACE = ("catalog_cut", "collision", "collision_race", "folder_skipped")


def stand_ins_for_copies(
    found: Sequence[Diagnostic], environment: Environment
) -> dict[Diagnostic, Diagnostic]:
    """For each finding, the one to report. That is in the shared folder, if a copy is there."""
    shared = [environment.skills_folder(globally) for globally in (False, True)]
    alike = Counter(map(_likeness, found))

    def identity(finding: Diagnostic) -> Hashable:
        likeness = _likeness(finding)
        if alike[likeness] == 1 or not finding.path or finding.code in _OF_THE_PLACE:
            return finding
        from skillyard.formats.bundle import File

        try:
            return likeness, File(environment.files.read(finding.path)).hash
        except FileError:
            return finding

    def is_elsewhere(finding: Diagnostic) -> bool:
        return not any(is_within(finding.path or "", folder) for folder in shared)

    first: dict[Hashable, Diagnostic] = {}
    ordered = sorted(found, key=is_elsewhere)
    return {finding: first.setdefault(identity(finding), finding) for finding in ordered}


def _likeness(finding: Diagnostic) -> Hashable:
    folder, name = os.path.split(finding.path or "")
    return finding._replace(path=os.path.join(os.path.basename(folder), name), help=None)
