"""Writes accepted findings into `skillyard.toml`, and takes out those whose file has moved on."""

import os
import re
from collections.abc import Iterable

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.core.project_settings import NAME, Acceptance, acceptances
from skillyard.errors import Diagnostic, UsageError
from skillyard.features.accepted import digest_of
from skillyard.features.writing import changing
from skillyard.formats.toml import parse_toml
from skillyard.hosts.shared.translating.documents import quoted
from skillyard.system.paths import is_within, relative
from skillyard.workspace import Workspace

# One entry as it is written here. One that the user has reshaped is theirs to take out.
_ENTRY = r'(?m)(?:\r?\n)?^\[\[accepted\]\]\r?\n(?:(?:code|path|digest|reason) = ".*"\r?\n){4}'


def accept(workspace: Workspace, findings: Iterable[Diagnostic], reason: str) -> int:
    """Record these findings as accepted, and say how many. Only a project's files can be."""
    if not reason.strip():
        raise UsageError("an accepted finding needs a reason", help='add --reason "..."')
    wanted = list(findings)

    def record(change: Change) -> int:
        count = record_accepted(change, wanted, reason)
        if change.edits:
            apply(preview(change, []))
        return count

    return changing(workspace, record, globally=False, dry_run=False)


def record_accepted(change: Change, findings: Iterable[Diagnostic], reason: str) -> int:
    """For the files as the change leaves them."""
    after = change.after()
    known = {(each.code, each.digest) for each in acceptances(after)}
    new = []
    for finding in findings:
        is_projects = finding.path and is_within(finding.path, after.project)
        digest = digest_of(finding, after.files) if is_projects else None
        if finding.path and digest and (finding.code, digest) not in known:
            known.add((finding.code, digest))
            new.append(
                Acceptance(finding.code, relative(finding.path, after.project), digest, reason)
            )
    if new:
        path = os.path.join(after.project, NAME)
        text = change.read_text(path) or ""
        newline = "\r\n" if "\r\n" in text else "\n"
        for acceptance in new:
            entry = _entry(acceptance).replace("\n", newline)
            text = text + newline + entry if text else entry
        parse_toml(text, path)  # An `accepted = [...]` above would not take it.
        change.write_text(path, text)
    return len(new)


def forget_outdated(change: Change) -> None:
    """Drops the entries for the files that the change edits or removes."""
    project = change.environment.project
    path = os.path.join(project, NAME)
    text = change.read_text(path)
    if not text or "[[accepted]]" not in text:
        return

    def unless_outdated(entry: re.Match[str]) -> str:
        [fields] = parse_toml(entry[0], path)["accepted"]
        edit = change.edits.get(os.path.realpath(os.path.join(project, fields["path"])))
        is_outdated = edit and edit.old and not (edit.new and edit.new.hash == edit.old.hash)
        if not is_outdated:
            return entry[0]
        # What follows must still start a line.
        follows = text[entry.end() : entry.end() + 1]
        return entry[0][: entry[0].index("[")] if follows.strip() else ""

    left = re.sub(_ENTRY, unless_outdated, text)
    change.write_text(path, left if left.strip() or left == text else None)


def _entry(acceptance: Acceptance) -> str:
    lines = (f"{key} = {quoted(value)}\n" for key, value in acceptance._asdict().items())
    return f"[[accepted]]\n{''.join(lines)}"
