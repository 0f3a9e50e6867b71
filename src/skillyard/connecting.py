"""Installs what lets a host call Skillyard's tools, and removes it again."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

from skillyard.formats.differences import diff
from skillyard.host import Link
from skillyard.hosts import switch_of
from skillyard.switching.ledger import Ledger
from skillyard.tools.management import MANAGEMENT
from skillyard.tools.skills import SKILL_SEARCH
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
    link = Link([sys.executable, "-P", "-m", "skillyard"], tools, search)
    ledger = Ledger(workspace.environment)
    with ledger.reading() if dry_run else ledger.writing():
        new = switch_of(workspace.host).connection(workspace.environment, None if remove else link)
        old = ledger.draft(new.path)
        differs = old.text != new.text
        if differs and not dry_run:
            ledger.write([(old, new._replace(note=old.note))])
            with suppress(OSError):
                os.rmdir(os.path.dirname(new.path))  # Succeeds only if our file was its last.
    return Connected(differs and not dry_run, differs, new.path, diff(new.path, old.text, new.text))
