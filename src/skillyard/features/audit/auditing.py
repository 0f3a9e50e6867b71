"""Goes through every file of each item, and gathers its inventory and its findings."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.contents import read_contents
from skillyard.features.audit.items import files_of, installed_items, items_at
from skillyard.features.rulebook import unsilenced
from skillyard.records.progress import Progress
from skillyard.system.files import read_bytes
from skillyard.system.parallel import in_parallel
from skillyard.workspace import Workspace


class Audited(NamedTuple):
    """One skill, command or plugin. No findings does not mean that it is safe."""

    name: str
    path: str
    files: int
    inventory: dict[str, list[str]]
    findings: tuple[Diagnostic, ...]


def run_audit(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    ignore: Iterable[str] = (),
    on_progress: Progress = lambda done, total: None,
) -> list[Audited]:
    """Review these files and folders, or else everything that the host would load."""
    targets = workspace.environment.existing(paths)
    items = (
        [item for target in targets for item in items_at(target)]
        if paths
        else installed_items(workspace)
    )
    is_wanted = unsilenced(ignore, workspace.environment)
    results = []
    for result in in_parallel(lambda item: audit_item(*item, is_wanted), items):
        results.append(result)
        on_progress(len(results), len(items))
    if not paths and (unread := tuple(filter(is_wanted, _unread(workspace, results)))):
        results.append(Audited("set-up", workspace.environment.project, 0, {}, unread))
    return results


def audit_item(
    root: str, apart: frozenset[str], is_wanted: Callable[[Diagnostic], bool]
) -> Audited:
    """`apart` are folders inside it that are reviewed as items of their own."""
    collector, count = Collector(), 0
    problems: list[Diagnostic] = []
    for path in files_of(root, apart, collector, problems):
        count += 1
        try:
            read_contents(collector, root, path, read_bytes(path))
        except FileError as error:
            # What was not read was not reviewed, and must not pass for clean.
            problems.append(error.diagnostic(path))
    return _summed_up(
        os.path.basename(root),
        root,
        count,
        collector,
        filter(is_wanted, [*collector.findings.values(), *problems]),
    )


def audit_files(
    name: str, root: str, files: Mapping[str, bytes], is_wanted: Callable[[Diagnostic], bool]
) -> Audited:
    """Review files that are not on the disk yet, by the paths that they would have."""
    collector = Collector()
    for path, data in files.items():
        read_contents(collector, root, path, data)
    return _summed_up(
        name, root, len(files), collector, filter(is_wanted, collector.findings.values())
    )


def _summed_up(
    name: str, root: str, count: int, collector: Collector, findings: Iterable[Diagnostic]
) -> Audited:
    found = sorted(findings, key=lambda f: (f.path or "", f.line or 0))
    inventory = {
        str(kind): sorted(values) for kind, values in collector.inventory.items() if values
    }
    return Audited(name, root, count, inventory, tuple(found))


def _unread(workspace: Workspace, results: list[Audited]) -> list[Diagnostic]:
    """What the search for items could not read, and so could not be reviewed."""
    view, seen = workspace.view, {found.path for item in results for found in item.findings}
    found = (
        f
        for f in view.registry.diagnostics
        if f.code.startswith(("link_", "folder_", "limit_", "unreadable"))
    )
    return [f for f in (*view.reader.fatal, *view.reader.unread, *found) if f.path not in seen]
