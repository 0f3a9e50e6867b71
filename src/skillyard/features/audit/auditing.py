"""Goes through every file and command of each target, for its inventory and its findings."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.accepted import AcceptedHere
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.contents import read_command, read_contents
from skillyard.features.audit.development import weighed_by_reach
from skillyard.features.audit.gaps import BLIND_SPOTS, finding_gaps, set_up_gaps
from skillyard.features.audit.readings import Reading, Readings
from skillyard.features.audit.targets import Target, Targets, joined, targets_at
from skillyard.features.rulebook import unsilenced
from skillyard.features.subjects import Words, sorted_words, subjects_of, unknown_word
from skillyard.features.writing import as_seen_by
from skillyard.formats.tree import shown
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import DISK, Files
from skillyard.system.parallel import in_parallel
from skillyard.system.paths import is_within
from skillyard.system.walk import Walk
from skillyard.workspace import Workspace

IsWanted = Callable[[Diagnostic], bool]


class Audited(NamedTuple):
    """One item, such as a skill or a hook. No findings does not mean that it is safe."""

    name: str
    path: str
    files: int
    inventory: dict[str, list[str]]
    findings: tuple[Diagnostic, ...]
    plugin: str | None = None


class Audit(list[Audited]):
    """The audited items, with each plugin's together.

    `diagnostics` has a `not_evaluated` for each thing that can run and was not read.
    `accepted` counts the findings that `skillyard.toml` has taken out.
    """

    def __init__(
        self, items: Iterable[Audited], diagnostics: Iterable[Diagnostic], accepted: int = 0
    ) -> None:
        super().__init__(items)
        self.accepted = accepted
        self.diagnostics = tuple(dict.fromkeys(diagnostics))

    @property
    def complete(self) -> bool:
        return not self.diagnostics


def run_audit(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    ignore: Iterable[str] = (),
    on_progress: Progress = no_progress,
) -> Audit:
    """Review these files, folders and ids, or else all that the hosts in use would load or run."""
    environment = workspace.environment
    is_wanted = unsilenced(ignore, environment)
    views = [] if paths else [as_seen_by(workspace, host).view for host in workspace.hosts()]
    if paths:
        targets, gaps = _named_targets(workspace, sorted_words(paths, environment))
    else:
        targets, gaps = _every_target(views)
    topic = f"audit {environment.cwd} {[os.fspath(path) for path in paths]}"
    earlier = environment.cache.recall(topic)
    results, readings = audit_each(workspace, targets, earlier, on_progress)
    if readings.keys() != earlier.keys():
        environment.cache.keep(topic, readings)
    unread = tuple(dict.fromkeys(found for view in views for found in _unread(view, results)))
    # A finding that the user ignores is a gap all the same. A config has its own gap already.
    configs = {found.path for found in gaps if not found.line}
    findings = (*unread, *(found for item in results for found in item.findings))
    gaps += finding_gaps(found for found in findings if found.path not in configs)
    wanted = [item._replace(findings=tuple(filter(is_wanted, item.findings))) for item in results]
    if unread := tuple(filter(is_wanted, unread)):
        wanted.append(Audited("set-up", environment.project, 0, {}, unread))
    accepted = AcceptedHere(workspace)
    items = [item._replace(findings=accepted.left_of(item.findings)) for item in wanted]
    return Audit(items, gaps, accepted.count)


def _named_targets(workspace: Workspace, words: Words) -> tuple[list[Target], list[Diagnostic]]:
    files = workspace.environment.files
    targets = [target for path in words.paths for target in targets_at(path, files)]
    if not words.ids:
        return targets, []
    view = workspace.view
    subjects = subjects_of(view, words.ids)
    if subjects.unknown:
        raise unknown_word(subjects.unknown[0], view)
    set_up = Targets(view)
    targets += set_up.named(subjects)
    return targets, view.quoting.findings(set_up.gaps)


def _every_target(views: Sequence[View]) -> tuple[list[Target], list[Diagnostic]]:
    by_host = []
    gaps = []
    for view in views:
        set_up = Targets(view)
        by_host.append(set_up.everything())
        gaps += view.quoting.findings([*set_up.gaps, *set_up_gaps(view)])
    return joined(by_host, views[0].environment.files), gaps


def audit_each(
    workspace: Workspace,
    targets: list[Target],
    earlier: Mapping[str, Reading] = {},
    on_progress: Progress = no_progress,
) -> tuple[list[Audited], dict[str, Reading]]:
    """Each target's audit, and the readings that a later call may be given as `earlier`."""
    results = []
    readings: dict[str, Reading] = {}
    reported: set[Diagnostic] = set()
    in_text: set[Diagnostic] = set()
    files = workspace.environment.files
    audits = in_parallel(partial(_audit, files, earlier), targets, is_picklable=files is DISK)
    for target, (audited, made) in zip(targets, audits, strict=True):
        readings |= made
        result = _quotable(audited, target, workspace)
        # Several hooks often run one script. Its findings go with the first of them.
        new = tuple(found for found in result.findings if found not in reported)
        reported.update(new)
        if target.is_read:
            in_text.update(found._replace(evidence=None) for found in new)
        else:
            # A hook in a subagent's frontmatter has been read as part of that text.
            new = tuple(found for found in new if found._replace(evidence=None) not in in_text)
        results.append(result._replace(findings=new))
        on_progress(len(results), len(targets))
    return results, readings


def audit_files(name: str, root: str, files: Mapping[str, bytes], is_wanted: IsWanted) -> Audited:
    """Review files that are not on the disk yet, by the paths that they would have."""
    collector = Collector()
    for path, data in files.items():
        read_contents(collector, root, path, data)
    findings = weighed_by_reach(collector.findings.values(), root, files, files.__getitem__)
    audited = _summed_up(Target(name, root), len(files), collector, findings)
    return audited._replace(findings=tuple(filter(is_wanted, audited.findings)))


def _audit(
    files: Files, earlier: Mapping[str, Reading], target: Target
) -> tuple[Audited, dict[str, Reading]]:
    collector = Collector()
    readings = Readings(earlier)
    roots = {script: script for script in target.scripts}
    if target.is_read:
        roots.update(dict.fromkeys(_own_files(target, files, collector), target.path))
    for path, root in roots.items():
        try:
            readings.add_to(collector, root, path, files.read(path))
        except FileError as error:
            # What was not read was not reviewed, and must not pass for clean.
            collector.add(error.diagnostic(path))
    if target.prompt:
        text, line = target.prompt
        read_command(collector, target.path, line, shown(text), language="md")
    _read_commands(collector, target)
    for run in target.unfollowed:
        problem = "this leads to more folders or package scripts than are followed"
        collector.add(Diagnostic("limit_exceeded", "error", problem, *run.place))
    findings = list(collector.findings.values())
    if not target.is_all_loaded:
        findings = weighed_by_reach(findings, target.path, roots, partial(_read_or_nothing, files))
    return _summed_up(target, len(roots), collector, findings), readings.made


def _read_or_nothing(files: Files, path: str) -> bytes:
    try:
        return files.read(path)
    except FileError:
        return b""  # This is a finding already.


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
        paths = (os.path.join(folder, name) for name in sorted(names))
        yield from (path for path in paths if path not in target.apart)
    for problem in walk.problems:
        collector.add(problem.diagnostic())
    for link in walk.links:
        if link in target.apart:
            continue
        if not is_within(files.realpath(link), files.realpath(target.path)):
            _report_escape(collector, link, files.readlink(link), target.path)
        elif os.path.basename(link) == SKILL_FILE and not files.exists(link):
            message = "this link leads nowhere, so there was no skill to read"
            collector.add(Diagnostic("link_broken", "warning", message, link))
        elif os.path.basename(link) == SKILL_FILE:
            yield link


def _report_escape(collector: Collector, link: str, destination: str, root: str) -> None:
    collector.start_file(link, f"-> {destination}")
    collector.note("links", f"{os.path.relpath(link, root)} -> {destination}")
    collector.report("link_escapes", f"is a link to {destination}, outside the folder")


def _summed_up(
    target: Target, count: int, collector: Collector, findings: list[Diagnostic]
) -> Audited:
    findings = sorted(findings, key=lambda found: (found.path or "", found.line or 0))
    noted = sorted(collector.inventory.items())
    inventory = {str(kind): sorted(values) for kind, values in noted if values}
    return Audited(target.name, target.path, count, inventory, tuple(findings), target.plugin)


def _unread(view: View, results: list[Audited]) -> list[Diagnostic]:
    """What the search for items could not read, and so could not be reviewed."""
    reported = {found.path for item in results for found in item.findings}
    blind_spots = (f for f in view.registry.diagnostics if f.code.startswith(BLIND_SPOTS))
    unread = (*view.reader.fatal, *view.reader.unread, *blind_spots)
    return [found for found in unread if found.path not in reported]
