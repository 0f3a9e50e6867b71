"""What a change gives each host and takes from it, and what that costs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillyard.core.census import Census
from skillyard.core.changes.preview import Impact
from skillyard.core.missing import MissingSkill
from skillyard.core.view import View
from skillyard.errors import ConfigError, Diagnostic
from skillyard.records.items import NOUNS, ItemInfo


class HostEffect(NamedTuple):
    """`tokens` is what each request carries afterwards, and `added_tokens` the change in that.

    `off` is new and does not reach the model. Of each in `cut`, the catalog now leaves out a part.
    `complete` is False if only running the host could size all of it.
    """

    host: str
    title: str
    gained: tuple[ItemInfo, ...]
    lost: tuple[ItemInfo, ...]
    off: tuple[ItemInfo, ...]
    cut: tuple[ItemInfo, ...]
    tokens: int
    added_tokens: int
    complete: bool


class _Reading:
    def __init__(self, view: View) -> None:
        self.view = view
        self.census = Census(view, view.default_agent)
        rows = self.census.rows
        self.rows = {(row.kind, row.id): row for row in rows if row.scope != "builtin"}
        self.builtins = {(row.kind, row.id) for row in rows if row.scope == "builtin"}
        self.cut = {skill.id for skill in view.listing(view.default_agent).all() if skill.cut}
        self.diagnostics = [*view.registry.diagnostics, *self.census.diagnostics()]


def effect_of(impact: Impact, notes: list[Diagnostic]) -> HostEffect | None:
    """Adds each new collision and drop to `notes`. None if the host's config cannot be read."""
    host = impact.after.host
    try:
        before = _Reading(impact.before)
        after = _Reading(impact.after)
    except ConfigError as error:
        problem = f"what {host.title} gets is not known: {error.message}"
        notes.append(Diagnostic("not_evaluated", "warning", problem, help=error.help))
        return None
    note_once(notes, [*_new_faults(before, after), *_replaced_builtins(before, after)])
    new = [row for key, row in after.rows.items() if key not in before.rows]
    newly_cut = after.cut - before.cut
    tokens = after.census.tokens
    return HostEffect(
        host=host.id,
        title=host.title,
        gained=tuple(row for row in new if not _is_off(row, after)),
        lost=tuple(
            row
            for key, row in before.rows.items()
            if key not in after.rows and not _is_off(row, before)
        ),
        off=tuple(row for row in new if _is_off(row, after)),
        cut=tuple(row for row in after.census.rows if row.id in newly_cut and row.note),
        tokens=tokens,
        added_tokens=tokens - before.census.tokens,
        complete=not any(found.is_gap for found in after.diagnostics),
    )


def note_once(notes: list[Diagnostic], more: Iterable[Diagnostic]) -> None:
    """Several hosts often have the same thing to say."""
    known = set(notes)
    notes += (found for found in dict.fromkeys(more) if found not in known)


def why_missing(view: View, id: str, path: str) -> Iterator[Diagnostic]:
    """Why a host does not register the skill file at `path`, where nothing else says so."""
    if not any(found.path == path for found in view.registry.diagnostics):
        for reason in MissingSkill(view, id).reasons():
            message = f"{view.host.title} does not get this: {reason.message}"
            yield reason._replace(severity="warning", message=message)


def _is_off(row: ItemInfo, reading: _Reading) -> bool:
    plugin = reading.rows.get(("plugin", row.plugin or ""))
    return row.effect == "deny" or bool(plugin and plugin.effect == "deny")


def _new_faults(before: _Reading, after: _Reading) -> Iterator[Diagnostic]:
    known = {found._replace(line=None) for found in before.diagnostics}
    for found in after.diagnostics:
        is_loss = found.severity != "info" or found.code == "collision"
        if is_loss and found._replace(line=None) not in known:
            message = f"in {after.view.host.title}, {found.message}"
            yield found._replace(severity="warning", message=message)


def _replaced_builtins(before: _Reading, after: _Reading) -> Iterator[Diagnostic]:
    for key, row in after.rows.items():
        if key in before.builtins and key not in after.builtins:
            title = after.view.host.title
            problem = f"this replaces the {NOUNS[row.kind]} `{row.id}` that is built into {title}"
            yield Diagnostic("collision", "warning", problem, row.location, row.line)
