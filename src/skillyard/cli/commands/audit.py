"""Review everything that can run, or the given paths and ids, offline and running
none of it: first what each item holds and touches, then findings with their
evidence. It can miss things, so read what you install.

examples:
  skillyard audit
  skillyard audit superpowers
  skillyard audit ~/Downloads/pdf-tools
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.findings import (
    CAVEAT,
    accept_if_asked,
    add_finding_options,
    audited_lines,
    findings_reply,
    tally,
)
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.errors import Diagnostic
from skillyard.features.audit.auditing import Audit, Audited, run_audit

# Beyond this many items, those without findings are only counted.
_MOST_INVENTORIES = 20


def configure(parser: ArgumentParser) -> None:
    add_finding_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    review = partial(
        run_audit,
        workspace,
        *arguments.paths,
        ignore=arguments.ignore,
        on_progress=console.progress,
    )
    audit = review()
    if accept_if_asked(arguments, workspace, _findings(audit), console):
        audit = review()
    fields = {"complete": audit.complete, "items": list(audit), "accepted": audit.accepted}
    diagnostics = [*_findings(audit), *audit.diagnostics]
    project = workspace.environment.project
    return findings_reply(arguments, project, fields, diagnostics, partial(_text, audit, console))


def _text(audit: Audit, console: Console) -> Iterator[Line]:
    is_brief = len(audit) > _MOST_INVENTORIES
    paths_by_name = Counter(name for name, _ in {(item.name, item.path) for item in audit})
    for plugin, group in groupby(audit, key=lambda item: item.plugin):
        items = list(group)
        shown = [item for item in items if item.findings or not is_brief]
        if plugin:
            yield [Styled(f"Plugin {plugin}", "bold"), f", {_summary(items)}"]
            if shown:
                yield ""
        for item in shown:
            # Each host may have its own copy of a skill.
            name = f"{item.name} in {item.path}" if paths_by_name[item.name] > 1 else item.name
            yield from audited_lines(item._replace(name=name), console)
    if audit and audit[-1].plugin and is_brief and not audit[-1].findings:
        yield ""
    yield from incomplete_lines(audit.diagnostics)
    extent = "" if audit.complete else " in what was read"
    yield f"{_summary(audit, audit.accepted)}{extent}. {CAVEAT}"


def _summary(items: Sequence[Audited], accepted: int = 0) -> str:
    return f"{plural(len(items), 'item')}: {tally(_findings(items), accepted)}"


def _findings(items: Sequence[Audited]) -> list[Diagnostic]:
    return [finding for item in items for finding in item.findings]
