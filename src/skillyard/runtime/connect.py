"""Installs what lets a host call Skillyard's tools, and removes it again."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import SkillyardError
from skillyard.features.switch.ledger import Ledger
from skillyard.formats.differences import diff
from skillyard.records.editing import Connection
from skillyard.runtime.tools.management import MANAGEMENT
from skillyard.runtime.tools.skills import SKILL_SEARCH
from skillyard.workspace import Workspace


class Connected(NamedTuple):
    changed: bool
    planned: bool
    path: str
    diff: str


def connect(
    workspace: Workspace, *, search: bool = False, remove: bool = False, dry_run: bool = False
) -> Connected:
    """Give the host the `skill_management` tool, or with `remove` take it away.

    With `search`, the host's catalog gives way to `skill_search`.
    """
    tools = [MANAGEMENT.definition, *[SKILL_SEARCH.definition] * search]
    # Without -P, a project's own `skillyard.py` would be imported in place of this package.
    command, switch = (
        [sys.executable, "-P", "-m", "skillyard"],
        workspace.host.connector(workspace.environment),
    )
    server = [*command, "serve", "--no-catalog", "--host", workspace.host.id]
    link, ledger = Connection(command, tools, server, search), Ledger(workspace.environment)
    path = switch.path
    if not switch.can_replace_catalog and not remove:
        _require_server(workspace, path, search=search)
    with ledger.reading() if dry_run else ledger.writing():
        old = ledger.draft(path)
        new = switch.disconnected(old) if remove else switch.connected(old, link)
        if (differs := old.text != new.text) and not dry_run:
            ledger.write([(old, new)])
            ledger.settle()
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))  # Succeeds only if our file was its last.
    return Connected(
        differs and not dry_run,
        differs,
        new.path,
        diff(path, switch.redacted(old), switch.redacted(new)),
    )


def _require_server(workspace: Workspace, path: str, *, search: bool) -> None:
    """A host that takes no plugin gets the MCP server."""
    if search:
        message = f"{workspace.host.title} has no way to replace its catalog"
        raise SkillyardError(
            message, code="unsupported", help="plain `connect` adds `skill_search`"
        )
    workspace.view.require_editable(path)
