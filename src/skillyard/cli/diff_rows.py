"""The words of a `diff`, which its text and its Markdown share."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.cli.reply import plural
from skillyard.features.diff.results import ConfigChange, Diff, HostDiff, ItemChange, Verdict
from skillyard.formats.printable import first_few
from skillyard.formats.secrets import masked
from skillyard.records.skills import SKILL_FILE

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_FILES_SHOWN = 3
_KEYS_SHOWN = 8


class Row(NamedTuple):
    sign: str
    kind: str
    id: str
    detail: str


def headline(host: HostDiff, rows: list[Row]) -> str:
    if host.stops:
        return f"{host.title} would no longer start"
    whom = f"{host.title}, agent {host.agent}"
    if host.tokens:
        count = f"{abs(host.tokens):,} {'more' if host.tokens > 0 else 'fewer'}"
        return f"{whom}: {count} {'token' if abs(host.tokens) == 1 else 'tokens'} on every request"
    return f"{whom}: {'no change in the known tokens' if rows else 'no change'}"


def host_rows(result: Diff, host: HostDiff) -> list[Row]:
    rows = [
        Row(_SIGNS[change.change], change.kind, change.id, "; ".join(_details(change, host)))
        for change in result.changes
        if change.host == host.host
    ]
    rows += (Row("~", "rule", moved.subject, _verdict(moved, host)) for moved in host.rules)
    rows += map(_config_row, host.configs)
    return [row._replace(id=masked(row.id), detail=masked(row.detail)) for row in rows]


def settings_rows(result: Diff) -> list[Row]:
    rows = [
        Row(_SIGNS[each.change], "accepted", each.code, f"{each.path}: {each.reason}")
        for each in result.acceptances
    ]
    return [*rows, *map(_config_row, result.settings)]


def settings_headline(result: Diff) -> str:
    if any(each.change == "added" for each in result.acceptances):
        return "skillyard.toml accepts more. That counts once this change is the base"
    return "skillyard.toml differs"


def findings_headline(result: Diff) -> str:
    errors = sum(found.severity == "error" for found in result.findings)
    words = "No new findings"
    if result.findings:
        warnings = len(result.findings) - errors
        words = f"New findings: {plural(errors, 'error')}, {plural(warnings, 'warning')}"
    if not result.complete:
        words += " in what was read"
    return f"{words}; {result.accepted:,} that the base accepts" if result.accepted else words


def hosts_of(hosts: tuple[str, ...], result: Diff) -> str:
    """Words before a finding that does not hold for every host."""
    titles = [host.title for host in result.hosts if host.host in hosts]
    return f"{', '.join(titles)}: " if len(titles) < len(result.hosts) else ""


def _config_row(config: ConfigChange) -> Row:
    return Row("~", "config", config.path, first_few(config.keys, _KEYS_SHOWN))


def _details(change: ItemChange, host: HostDiff) -> Iterator[str]:
    yield from (_verdict(moved, host) for moved in change.verdicts)
    if change.change == "added" and change.after and change.after.effect != "allow":
        yield change.after.effect
    if change.tokens and change.change == "changed":
        yield f"{'+' if change.tokens > 0 else '-'}{plural(abs(change.tokens), 'token')}"
    elif change.tokens:
        yield plural(abs(change.tokens), "token")
    if change.cause:
        yield change.cause
    yield from change.runs[:_FILES_SHOWN]
    if len(change.runs) > _FILES_SHOWN:
        yield f"and {len(change.runs) - _FILES_SHOWN:,} more"
    if change.files and change.after:
        if change.files == (change.after.location,):
            yield "its text differs"
        else:
            names = [_inside(path, change.after.location) for path in change.files]
            yield f"{first_few(names, _FILES_SHOWN)} {'differs' if len(names) == 1 else 'differ'}"


def _inside(path: str, location: str) -> str:
    return path.removeprefix(location.removesuffix(SKILL_FILE)) or os.path.basename(path)


def _verdict(moved: Verdict, host: HostDiff) -> str:
    words = f"{moved.before} -> {moved.after}"
    if host.agent not in moved.agents:
        words += f" for {first_few(moved.agents, _FILES_SHOWN)}"
    return f"{words}: {moved.cause}" if moved.cause else words
