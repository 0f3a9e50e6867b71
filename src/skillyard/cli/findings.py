"""The views of a list of findings: text with the source line, SARIF, and GitHub annotations."""

import json
import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from skillyard.cli.console import Block, Console, Line, Styled
from skillyard.cli.reply import SEVERITY_STYLES, Reply, help_lines, plural
from skillyard.cli.widths import width_of
from skillyard.errors import Diagnostic, FileError, SkillyardError
from skillyard.features.rulebook import SUMMARIES
from skillyard.formats.printable import printable
from skillyard.formats.secrets import masked
from skillyard.system.files import read_text
from skillyard.system.paths import is_within
from skillyard.version import __version__

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited

CAVEAT = "An audit finds known patterns, and cannot prove their absence."


def add_finding_options(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="default: all that the host reads")
    parser.add_argument(
        "--format",
        choices=["text", "sarif", "github"],
        default="text",
        help="how to print findings",
    )
    help = "leave out a rule; may be repeated"
    parser.add_argument("--ignore", metavar="CODE", action="append", default=[], help=help)


def findings_reply(
    arguments: Namespace,
    base: str,
    fields: dict[str, Any],
    found: Sequence[Diagnostic],
    text: Callable[[], Iterable[Line]],
) -> Reply:
    """`base` is the folder that other tools expect paths to start from."""
    views = {
        "text": text,
        "sarif": lambda: [Block(_sarif(found, base))],
        "github": lambda: (Block(_annotation(f, base)) for f in found),
    }
    errors = sum(finding.severity == "error" for finding in found)
    error = SkillyardError(f"found {plural(errors, 'error')}", code="findings") if errors else None
    return Reply(fields, views[arguments.format], found, error, shows_diagnostics=True)


def audited_lines(item: "Audited", console: Console) -> Iterator[Line]:
    yield [Styled(item.name, "bold"), f" ({plural(item.files, 'file')})"]
    rows = [
        ("", kind, ", ".join(values[:25]) + f" and {len(values) - 25} more" * (len(values) > 25))
        for kind, values in item.inventory.items()
    ]
    yield from console.table(rows)
    for found in item.findings:
        yield from finding_lines(found)
    yield ""


def tally(found: Iterable[Diagnostic]) -> str:
    counts = Counter(finding.severity for finding in found)
    return f"{plural(counts['error'], 'error')}, {plural(counts['warning'], 'warning')}"


def finding_lines(found: Diagnostic) -> Iterator[Line]:
    label = Styled(f"{found.severity}[{found.code}]", SEVERITY_STYLES[found.severity])
    yield [Styled(f"{found.place}: ", "bold") if found.path else "", label, f": {found.message}"]
    if source := _source_line(found):
        start = max((found.column or 1) - 60, 0)
        yield [Styled(f"{found.line:>5} | ", "dim"), source[start : start + 110]]
        if found.column:
            yield [
                Styled("      | ", "dim"),
                " " * width_of(printable(source[start : found.column - 1])),
                Styled("^", label.style),
            ]
    yield from help_lines(found.help)


def _source_line(found: Diagnostic) -> str | None:
    if found.evidence is not None or not (found.path and found.line):
        return found.evidence
    with suppress(FileError, IndexError):
        line = masked(_lines_of(found.path)[found.line - 1].rstrip())
        return line if found.path.lower().endswith(".md") else _without_values(line, found.message)
    return None


@lru_cache(maxsize=1)
def _lines_of(path: str) -> list[str]:
    return read_text(path).split("\n")


def _without_values(line: str, message: str) -> str:
    """A config's line, with every word hidden that is neither a key nor in the message."""

    line = line.partition(" // ")[0]

    def hide(found: re.Match[str]) -> str:
        is_public = found[1] or found[0].strip('"') in f"{message} allow ask deny true false null"
        return found[0] if is_public else re.sub(r'[^"]', "*", found[0])

    return re.sub(r'("[\w $*?./-]*"\s*:)|"(?:[^"\\]|\\.)*"?|[^\s"{}\[\],:]+', hide, line)


def _relative(path: str, base: str) -> str:
    return (os.path.relpath(path, base) if is_within(path, base) else path).replace(os.sep, "/")


def _annotation(found: Diagnostic, base: str) -> str:
    def escaped(text: object, more: str = "") -> str:
        return re.sub(f"[%\r\n{more}]", lambda char: f"%{ord(char[0]):02X}", str(text))

    where = {
        "file": found.path and _relative(found.path, base),
        "line": found.line,
        "col": found.column,
        "title": found.code,
    }
    properties = ",".join(f"{key}={escaped(value, ':,')}" for key, value in where.items() if value)
    message = "\n".join(filter(None, (found.message, found.help)))
    level = "notice" if found.severity == "info" else found.severity
    return f"::{level} {properties}::{escaped(message)}"


def _sarif(found: Sequence[Diagnostic], base: str) -> str:
    codes = sorted({finding.code for finding in found})
    rules = [
        {"id": code, "shortDescription": {"text": SUMMARIES.get(code, code)}} for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "skillyard", "version": __version__, "rules": rules}},
        "results": [_result(f, base) for f in found],
    }
    return json.dumps(
        {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [run],
        },
        indent=2,
    )


def _result(found: Diagnostic, base: str) -> dict[str, Any]:
    region = {"startLine": found.line or 1, "startColumn": found.column or 1}
    location = {
        "artifactLocation": {"uri": quote(_relative(found.path or "", base), errors="replace")},
        "region": region,
    }
    return {
        "ruleId": found.code,
        "level": "note" if found.severity == "info" else found.severity,
        "message": {"text": "; ".join(filter(None, (found.message, found.help)))},
        "locations": [{"physicalLocation": location}] if found.path else [],
    }
