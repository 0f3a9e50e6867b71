"""Installs what lets a host call Skillyard's tools, and removes it again."""

import os
import sys
from functools import partial
from typing import NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.records.editing import Connection
from skillyard.runtime.tools.management import MANAGEMENT
from skillyard.runtime.tools.skills import SKILL_SEARCH
from skillyard.workspace import Workspace


class Connected(NamedTuple):
    changed: bool
    planned: bool
    path: str
    diff: str
    diagnostics: tuple[Diagnostic, ...]


def connect(
    workspace: Workspace, *, search: bool = False, remove: bool = False, dry_run: bool = False
) -> Connected:
    """Give the host the `skill_management` tool, or with `remove` take it away.

    With `search`, the host's catalog gives way to `skill_search`.
    """
    work = partial(_connect, workspace, search=search, remove=remove, dry_run=dry_run)
    return changing(workspace, work, globally=True, dry_run=dry_run)


def _connect(
    workspace: Workspace, change: Change, *, search: bool, remove: bool, dry_run: bool
) -> Connected:
    connector = workspace.host.connector(workspace.environment)
    ledger = Ledger(change)
    old = ledger.draft(connector.path)
    if remove:
        new = connector.disconnected(old)
        if connector.owns_file:
            change.emptied.add(os.path.dirname(connector.path))
    elif search and not connector.can_replace_catalog:
        message = f"{workspace.host.title} has no way to replace its catalog"
        raise SkillyardError(
            message, code="unsupported", help="plain `connect` adds `skill_search`"
        )
    else:
        workspace.view.require_editable(connector.path)
        new = connector.connected(old, _connection(workspace, search=search))
    ledger.write(new, connector.redacted)
    previewed = preview(change, hosts_to_protect(workspace))
    planned = bool(ledger.edited)
    if planned and not dry_run:
        apply(previewed)
    return Connected(
        planned and not dry_run, planned, connector.path, ledger.diff(), tuple(change.notes)
    )


def _connection(workspace: Workspace, *, search: bool) -> Connection:
    tools = [MANAGEMENT.definition]
    if search:
        tools.append(SKILL_SEARCH.definition)
    # Without -P, a project's own `skillyard.py` would be imported in place of this package.
    command = [sys.executable, "-P", "-m", "skillyard"]
    server = [*command, "serve", "--no-catalog", "--host", workspace.host.id]
    return Connection(command, tools, server, search)
