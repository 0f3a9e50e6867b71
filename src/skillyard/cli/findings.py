"""What `check`, `audit` and sharing's reviews have in common: their options and their text."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from skillyard.cli.console import Block, Console, Line, Styled
from skillyard.cli.excerpts import excerpt_lines
from skillyard.cli.reply import SEVERITY_STYLES, Reply, also_at_lines, help_lines, plural
from skillyard.cli.reports import annotation, sarif
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.formats.printable import first_few

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited
    from skillyard.workspace import Workspace

CAVEAT = "An audit finds known patterns, and cannot prove their absence."
_VALUES_SHOWN = 25


def add_finding_options(parser: ArgumentParser) -> None:
    help = "a file, a folder or an item's id; default: all that the host reads"
    parser.add_argument("paths", metavar="PATH_OR_ID", nargs="*", help=help)
    parser.add_argument(
        "--format",
        choices=["text", "sarif", "github"],
        default="text",
        help="how to print findings",
    )
    help = "leave out a rule; may be repeated"
    parser.add_argument("--ignore", metavar="CODE", action="append", default=[], help=help)
    help = "record these findings in skillyard.toml as accepted, until their files change"
    parser.add_argument("--accept-risk", action="store_true", help=help)
    parser.add_argument("--reason", metavar="TEXT", help="why they are accepted")


def accept_if_asked(
    arguments: Namespace, workspace: "Workspace", findings: Sequence[Diagnostic], console: Console
) -> bool:
    """Whether anything was recorded."""
    if not arguments.accept_risk:
        return False
    from skillyard.features.accepting import accept

    reason = "Accepted with --accept-risk" if arguments.reason is None else arguments.reason
    count = accept(workspace, (found for found in findings if found.severity != "info"), reason)
    console.note(f"Recorded {plural(count, 'finding')} in skillyard.toml.")
    return bool(count)


def findings_reply(
    arguments: Namespace,
    base: str,
    fields: dict[str, Any],
    findings: Sequence[Diagnostic],
    text: Callable[[], Iterable[Line]],
) -> Reply:
    """A reply in the chosen `--format`, which fails if any finding is an error.

    `base` is the folder that other tools expect paths to start from.
    """
    views = {
        "text": text,
        "sarif": lambda: [Block(sarif(findings, base))],
        "github": lambda: [Block(annotation(finding, base)) for finding in findings],
    }
    errors = sum(finding.severity == "error" for finding in findings)
    error = SkillyardError(f"found {plural(errors, 'error')}", code="findings") if errors else None
    return Reply(fields, views[arguments.format], findings, error, shows_diagnostics=True)


def audited_lines(item: "Audited", console: Console) -> Iterator[Line]:
    """What one item holds and touches, and then its findings."""
    size = f" ({plural(item.files, 'file')})" if item.files else ""
    yield [Styled(item.name, "bold"), size]
    rows = [("", kind, first_few(values, _VALUES_SHOWN)) for kind, values in item.inventory.items()]
    yield from console.table(rows)
    for finding in item.findings:
        yield from finding_lines(finding, console)
    yield ""


def tally(findings: Iterable[Diagnostic], accepted: int = 0) -> str:
    counts = Counter(finding.severity for finding in findings)
    text = f"{plural(counts['error'], 'error')}, {plural(counts['warning'], 'warning')}"
    return f"{text}, {accepted:,} accepted" if accepted else text


def finding_lines(
    finding: Diagnostic, console: Console, alike: Sequence[Diagnostic] = ()
) -> Iterator[Line]:
    """`alike` say the same of other places."""
    place = Styled(f"{finding.place}: ", "bold") if finding.path else ""
    label = Styled(f"{finding.severity}[{finding.code}]", SEVERITY_STYLES[finding.severity])
    yield [place, label, f": {finding.message}"]
    yield from excerpt_lines(finding, console.screen_columns)
    yield from also_at_lines(alike)
    yield from help_lines(finding.help)
