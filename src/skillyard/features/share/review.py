"""What stands between a plan and the disk: the diff, the audit and the user's agreement."""

import json
import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import VALUE, kind_of
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.records import Options, Step
from skillyard.features.share.slots import Folder
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.command_secrets import redacted
from skillyard.formats.differences import diff
from skillyard.formats.secrets import masked
from skillyard.formats.urls import without_secrets

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


class Placed(NamedTuple):
    """Two versions of an item. `paths` says where each file goes, by its name."""

    key: str
    root: str
    paths: dict[str, str]
    old: Bundle
    new: Bundle

    @classmethod
    def at(cls, slot: Folder, key: str, old: Bundle, new: Bundle) -> "Placed":
        return cls(key, slot.path, {name: slot.locate(name) for name in (*old, *new)}, old, new)


def bundle_diff(slot: Folder, old: Bundle, new: Bundle) -> str:
    diffs = []
    for name in sorted({*old, *new}):
        before = old.get(name)
        after = new.get(name)
        if before == after:
            continue
        text = diff(slot.locate(name), _shown(before), _shown(after))
        what = "only its line ends change" if before and after else "this empty file comes or goes"
        diffs.append(text or f"{slot.locate(name)}: {what}\n")
    return masked("".join(diffs))


def _shown(file: File | None) -> str | None:
    if file is None:
        return None
    if b"\0" in file.data:
        return f"(binary, {file.hash})"
    text = file.data.decode(errors="replace")
    return f"(executable)\n{text}" if file.is_executable else text


def audited(is_wanted: Callable[[Diagnostic], bool], item: Placed) -> "Audited":
    """The audit of its new files, without the findings that the old ones already had."""
    from skillyard.features.audit.auditing import audit_files

    def audit(files: Bundle) -> "Audited":
        by_path = {item.paths[name]: file.data for name, file in files.items()}
        result = audit_files(item.key, item.root, by_path, is_wanted)
        if kind_of(item.key) != "mcp" or not files:
            return result
        # What a server runs is read as the one line of a script.
        script = {f"{item.root}.sh": server_command(files).encode()}
        run = audit_files(item.key, item.root, script, is_wanted)
        findings = [
            found._replace(path=item.root, line=None) for found in (*result.findings, *run.findings)
        ]
        inventory = {kind: values for kind, values in run.inventory.items() if kind != "scripts"}
        inventory["server"] = [server_summary(files)]
        return result._replace(
            findings=tuple(dict.fromkeys(findings)), inventory=result.inventory | inventory
        )

    known = {found._replace(line=None) for found in audit(item.old).findings}
    result = audit(item.new)
    fresh = (found for found in result.findings if found._replace(line=None) not in known)
    return result._replace(findings=tuple(fresh))


def server_summary(files: Bundle) -> str:
    """What it runs or reaches, without anything that may be a credential."""
    url = json.loads(files[VALUE].data).get("url")
    return redacted(server_command(files)) or without_secrets(str(url))


def server_command(files: Bundle) -> str:
    server = json.loads(files[VALUE].data)
    parts = [server.get("command"), server.get("args")] if isinstance(server, dict) else []
    words = (word for part in parts for word in (part if isinstance(part, list) else [part]))
    return shlex.join(word for word in words if isinstance(word, str))


def require_no_errors(findings: Sequence[Diagnostic], options: Options) -> None:
    errors = [found for found in findings if found.severity == "error"]
    if errors and not options.accept_risk:
        message = "the audit found errors, so nothing was changed"
        help = "read them; --accept-risk goes on regardless"
        raise SkillyardError(message, code="audit_failed", help=help, diagnostics=errors)


def require_clean_audit(steps: Sequence[Step], options: Options, change: Change) -> None:
    """A dry run goes on, to show the findings, and fails at its end."""
    findings = [found for step in steps if step.audit for found in step.audit.findings]
    try:
        require_no_errors(findings, options)
    except SkillyardError as error:
        if not options.dry_run:
            raise
        problem = "the audit's errors would stop this"
        change.notes.append(Diagnostic(error.code, "error", problem, help=error.help))


def require_agreement(steps: list[Step], options: Options, change: Change) -> None:
    """Ask for confirmation before installing anything new."""
    if options.yes or not any(step.audit for step in steps):
        return
    change.was_reviewed = True
    if not (options.review and options.review(steps)):
        help = None if options.review else "see it with --dry-run, then add --yes"
        message = "nothing was changed without approval"
        raise SkillyardError(message, code="approval_required", help=help)
