"""Goes through every file and command of each target, for its inventory and its findings."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.contents import read_command, read_contents
from skillyard.features.audit.targets import Target, set_up_targets, targets_at
from skillyard.features.rulebook import unsilenced
from skillyard.formats.tree import shown
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import Files
from skillyard.system.parallel import in_parallel
from skillyard.system.paths import is_within
from skillyard.system.walk import Walk
from skillyard.workspace import Workspace

IsWanted = Callable[[Diagnostic], bool]
# What keeps the search for skills from seeing everything.
_BLIND_SPOTS = ("link_", "folder_", "limit_", "unreadable")


class Audited(NamedTuple):
    """One item, such as a skill or a hook. No findings does not mean that it is safe."""

    name: str
    path: str
    files: int
    inventory: dict[str, list[str]]
    findings: tuple[Diagnostic, ...]


def run_audit(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    ignore: Iterable[str] = (),
    on_progress: Progress = no_progress,
) -> list[Audited]:
    """Review these files and folders, or else everything that the host would load or run."""
    environment = workspace.environment
    if paths:
        named = environment.existing(paths)
        targets = [target for path in named for target in targets_at(path, environment.files)]
    else:
        targets = set_up_targets(workspace.view)
    is_wanted = unsilenced(ignore, environment)
    results = []
    reported: set[Diagnostic] = set()
    audits = in_parallel(partial(_audit, environment.files, is_wanted), targets)
    for target, audited in zip(targets, audits, strict=True):
        result = _quotable(audited, target, workspace)
        # Several hooks often run one script. Its findings go with the first of them.
        new = tuple(found for found in result.findings if found not in reported)
        reported.update(new)
        results.append(result._replace(findings=new))
        on_progress(len(results), len(targets))
    unread = () if paths else tuple(filter(is_wanted, _unread(workspace.view, results)))
    if unread:
        results.append(Audited("set-up", environment.project, 0, {}, unread))
    return results


def audit_files(name: str, root: str, files: Mapping[str, bytes], is_wanted: IsWanted) -> Audited:
    """Review files that are not on the disk yet, by the paths that they would have."""
    collector = Collector()
    for path, data in files.items():
        read_contents(collector, root, path, data)
    return _summed_up(Target(name, root), len(files), collector, is_wanted)


def _audit(files: Files, is_wanted: IsWanted, target: Target) -> Audited:
    collector = Collector()
    roots = {script: script for script in target.scripts}
    if target.is_read:
        roots.update(dict.fromkeys(_own_files(target, files, collector), target.path))
    for path, root in roots.items():
        try:
            read_contents(collector, root, path, files.read(path))
        except FileError as error:
            # What was not read was not reviewed, and must not pass for clean.
            collector.add(error.diagnostic(path))
    _read_commands(collector, target)
    for run in target.unfollowed:
        problem = "this leads to more folders or package scripts than are followed"
        collector.add(Diagnostic("limit_exceeded", "error", problem, *run.place))
    return _summed_up(target, len(roots), collector, is_wanted)


def _quotable(audited: Audited, target: Target, workspace: Workspace) -> Audited:
    """An outside file is still reviewed, since the host loads it, but none of it is shown."""
    quoting = workspace.view.quoting
    audited = audited._replace(findings=tuple(quoting.findings(audited.findings)))
    if not any(map(quoting.withholds, (target.path, *target.scripts))):
        return audited
    # A hook's name holds the start of its command.
    return audited._replace(name=os.path.basename(target.path), inventory={})


def _read_commands(collector: Collector, target: Target) -> None:
    # A hook in a skill's frontmatter has been read once already, as part of that text.
    in_text = {found._replace(evidence=None) for found in collector.findings.values()}
    earlier = set(collector.findings)
    for run in target.commands:
        read_command(collector, run.place.path or "", run.place.line, shown(run.command or ""))
    for key in collector.findings.keys() - earlier:
        if collector.findings[key]._replace(evidence=None) in in_text:
            del collector.findings[key]


def _own_files(target: Target, files: Files, collector: Collector) -> Iterator[str]:
    if not files.is_folder(target.path):
        yield target.path
        return
    walk = Walk(target.path, files, follow_links=False)
    for folder, _, names, subfolders in walk:
        subfolders[:] = [e for e in subfolders if e.name != ".git" and e.path not in target.apart]
        yield from (os.path.join(folder, name) for name in sorted(names))
    for problem in walk.problems:
        collector.add(problem.diagnostic())
    for link in walk.links:
        if link in target.apart:
            continue
        if not is_within(files.realpath(link), files.realpath(target.path)):
            _report_escape(collector, link, target.path)
        elif os.path.basename(link) == SKILL_FILE:
            yield link


def _report_escape(collector: Collector, link: str, root: str) -> None:
    destination = os.readlink(link)
    collector.start_file(link, f"-> {destination}")
    collector.note("links", f"{os.path.relpath(link, root)} -> {destination}")
    collector.report("link_escapes", f"is a link to {destination}, outside the folder")


def _summed_up(target: Target, count: int, collector: Collector, is_wanted: IsWanted) -> Audited:
    wanted = filter(is_wanted, collector.findings.values())
    findings = sorted(wanted, key=lambda found: (found.path or "", found.line or 0))
    noted = sorted(collector.inventory.items())
    inventory = {str(kind): sorted(values) for kind, values in noted if values}
    return Audited(target.name, target.path, count, inventory, tuple(findings))


def _unread(view: View, results: list[Audited]) -> list[Diagnostic]:
    """What the search for items could not read, and so could not be reviewed."""
    reported = {found.path for item in results for found in item.findings}
    blind_spots = (f for f in view.registry.diagnostics if f.code.startswith(_BLIND_SPOTS))
    unread = (*view.reader.fatal, *view.reader.unread, *blind_spots)
    return [found for found in unread if found.path not in reported]
