"""What stands between a plan and the disk: the diff, the audit, the user's word and the host's."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from skillyard.core.inventory import Inventory
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.rulebook import unsilenced
from skillyard.features.share.records import Options, Step
from skillyard.features.share.slots import Folder
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.differences import diff, merge
from skillyard.formats.secrets import masked
from skillyard.records.skills import SKILL_FILE
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


def bundle_diff(slot: Folder, old: Bundle, new: Bundle) -> str:
    def text(file: File | None) -> str | None:
        if file and b"\0" in file.data:
            return f"(binary, {file.hash})"
        return file and "(executable)\n" * file.is_executable + file.data.decode(errors="replace")

    names = (name for name in sorted({*old, *new}) if old.get(name) != new.get(name))
    return masked("".join(diff(slot.locate(n), text(old.get(n)), text(new.get(n))) for n in names))


def merged_file(base: File | None, ours: File, theirs: File) -> File | None:
    """Both sides' changes, with our line ends. None if they conflict or are not text."""
    if not base or any(b"\0" in file.data for file in (base, ours, theirs)):
        return None
    texts = (f.data.replace(b"\r\n", b"\n").decode("latin-1") for f in (base, ours, theirs))
    if (text := merge(*(text.splitlines(keepends=True) for text in texts))) is None:
        return None
    end = "\r\n" if b"\r\n" in ours.data else "\n"
    return File(text.replace("\n", end).encode("latin-1"), theirs.is_executable)


def audited(workspace: Workspace, key: str, slot: Folder, old: Bundle, new: Bundle) -> "Audited":
    """The audit of `new`, without the findings that `old` already had."""
    from skillyard.features.audit.auditing import audit_files

    is_wanted = unsilenced((), workspace.environment)
    before, after = (
        audit_files(key, slot.path, {slot.locate(n): f.data for n, f in files.items()}, is_wanted)
        for files in (old, new)
    )
    known = {found._replace(line=None) for found in before.findings}
    fresh = (found for found in after.findings if found._replace(line=None) not in known)
    return after._replace(findings=tuple(fresh))


def require_no_errors(findings: Sequence[Diagnostic], options: Options) -> None:
    if not options.accept_risk and (errors := [f for f in findings if f.severity == "error"]):
        message = "the audit found errors, so nothing was changed"
        help = "read them; --accept-risk goes on regardless"
        raise SkillyardError(message, code="audit_failed", help=help, diagnostics=errors)


def agreed(steps: list[Step], options: Options, notes: list[Diagnostic]) -> bool:
    """Whether to write. Text that is new to this project needs someone's word."""
    audits = [step.audit for step in steps if step.audit]
    try:
        require_no_errors([found for audit in audits for found in audit.findings], options)
    except SkillyardError as error:
        if not options.dry_run:
            raise
        notes.append(
            Diagnostic(error.code, "error", "the audit's errors would stop this", help=error.help)
        )
    if options.dry_run:
        return False
    if audits and not options.yes and not (options.review and options.review(steps)):
        help = None if options.review else "see it with --dry-run, then add --yes"
        raise SkillyardError(
            "nothing was changed without approval", code="approval_required", help=help
        )
    return True


@contextmanager
def settle(
    workspace: Workspace, steps: Sequence[Step], options: Options, notes: list[Diagnostic]
) -> Iterator[Callable[[], None]]:
    """Gives the last check of an install, which runs while it can still be undone."""
    faults = set(workspace.view.reader.fatal)
    has_section = any(
        step.action == "added" and step.name.startswith("instructions/") for step in steps
    )
    sent = _instruction_files(workspace) if has_section else set()

    def verify() -> None:
        workspace.refresh()
        if fatal := [fault for fault in workspace.view.reader.fatal if fault not in faults]:
            message = f"{workspace.host.title} would not start with this, so nothing was changed"
            help = "--skills-only leaves out commands, agents and plugins"
            raise SkillyardError(message, code="config_invalid", help=help, diagnostics=fatal)
        for path in sent - _instruction_files(workspace) if sent else ():
            message = f"a new AGENTS.md would hide {path} from {workspace.host.title}"
            help = "move its text into AGENTS.md first, or add --skills-only"
            raise SkillyardError(message, code="instructions_hidden", help=help)
        placed = {os.path.join(step.path, SKILL_FILE): step for step in steps if step.audit}
        if placed:
            found = workspace.view.local_registry.diagnostics
            notes.extend(f._replace(severity="warning") for f in found if f.path in placed)
            _put_behind_ask(workspace, placed, options, notes)

    try:
        yield verify
    finally:
        workspace.refresh()


def _instruction_files(workspace: Workspace) -> set[str]:
    return {item.id for item in Inventory(workspace.view).items("instruction")}


def _put_behind_ask(
    workspace: Workspace, placed: dict[str, Step], options: Options, notes: list[Diagnostic]
) -> None:
    def is_doubtful(step: Step | None) -> bool:
        return bool(step and step.audit and (options.ask or (options.yes and step.audit.findings)))

    view = workspace.view
    ids = [f.id for f in view.local_registry.files if is_doubtful(placed.get(f.location))]
    if ids := [id for id in ids if view.gate(workspace.agent).decide(id).effect == "allow"]:
        from skillyard.features.switch.switching import disable

        outcome = (
            "asks before it loads"
            if "ask" in workspace.host.editor(workspace.environment).effects
            else "starts switched off"
        )
        disable(
            workspace,
            *ids,
            effect="ask"
            if "ask" in workspace.host.editor(workspace.environment).effects
            else "deny",
            verify=False,
        )
        for id in ids:
            problem, help = (
                f"`{id}` {outcome}",
                f"`skillyard enable {id} --host {workspace.host.id}` ends that",
            )
            notes.append(Diagnostic("behind_ask", "warning", problem, help=help))
