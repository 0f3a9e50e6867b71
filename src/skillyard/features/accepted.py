"""The findings that a team has accepted in `skillyard.toml`, each for one file as it was."""

from collections.abc import Iterable
from functools import cached_property

from skillyard.core.project_settings import NAME, acceptances
from skillyard.errors import Diagnostic, FileError
from skillyard.system.environment import Environment
from skillyard.system.files import Files
from skillyard.workspace import Workspace

_DIGEST_CHARS = 32


class Accepted:
    """As `environment` has them. Whether the project is trusted is for the caller to ask."""

    def __init__(self, environment: Environment) -> None:
        self._known = {(each.code, each.digest) for each in acceptances(environment)}
        self._codes = {code for code, _ in self._known}

    def covers(self, finding: Diagnostic, files: Files) -> bool:
        """An exact copy of a file is covered with it. `files` are those that were checked."""
        if finding.code not in self._codes:
            return False
        return (finding.code, digest_of(finding, files)) in self._known


def digest_of(finding: Diagnostic, files: Files) -> str | None:
    """It changes with any edit of the file. None for a finding that is in no readable file."""
    from hashlib import sha256

    from skillyard.formats.bundle import File

    if finding.path is None:
        return None
    try:
        content = File(files.read(finding.path)).hash
    except FileError:
        return None
    text = f"{content} {finding.line} {finding.column}"
    return sha256(text.encode()).hexdigest()[:_DIGEST_CHARS]


class AcceptedHere:
    """For the files as they are. An untrusted project excuses nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self.count = 0
        self._workspace = workspace
        self._accepted = Accepted(workspace.environment)

    def left_of(self, findings: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        left = []
        for finding in findings:
            if not self._accepted.covers(finding, self._workspace.environment.files):
                left.append(finding)
            elif self._is_trusted:
                self.count += 1
            else:
                help = f"{NAME} accepts this, which counts only once you trust the project"
                left.append(finding._replace(help=help))
        return tuple(left)

    @cached_property
    def _is_trusted(self) -> bool:
        return self._workspace.trust.is_given()
