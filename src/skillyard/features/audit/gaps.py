"""What can run and was not read. Each is a reason why an audit is not complete."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from skillyard.core.unfetched import unfetched_skills
from skillyard.core.view import View
from skillyard.errors import Diagnostic, Place
from skillyard.features.audit.packages import dependencies
from skillyard.formats import shell
from skillyard.formats.regex import any_of
from skillyard.formats.tree import shown
from skillyard.formats.urls import is_url
from skillyard.records.instructions import Source
from skillyard.records.items import NOUNS, Item, Plugin, Run, Server
from skillyard.system.files import Files

# The findings which say that something was passed over.
BLIND_SPOTS = ("link_", "folder_", "limit_", "unreadable", "unreviewable")
_PACKAGE_RUNNER = re.compile(
    any_of(
        "npx|pnpx|bunx|uvx",
        "(?:pnpm|yarn) dlx|npm (?:exec|x)|bun x",
        "(?:npm|pnpm|yarn|bun|pip3?) install|npm ci",
        "uv tool run|pipx run|nix run",
        "(?:docker|podman) run",
        r"deno (?:run|x)(?= .*\b(?:npm|jsr|https):)",  # deno run -A jsr:@team/kit
        r"go run(?= .*@)",  # go run example.com/kit@latest
        r"uv run(?= .*--with\b)",  # uv run --with kit server.py
    )
    + r"(?!\S)"
)
_WINDOWS_ENDING = r"(?i)\.(?:cmd|exe)$"


def gap(cause: str, place: Place, help: str | None = None) -> Diagnostic:
    return Diagnostic("not_evaluated", "info", f"{cause}; it was not audited", *place, help)


def name_of(item: Item) -> str:
    return f"the {NOUNS.get(item.kind, item.kind)} `{item.id}`"


def can_run(item: Item) -> bool:
    """What waits only for the host's trust in the project is one question away from running."""
    offer = item.offer
    has_switch = bool(offer.cause and offer.cause.place.line)
    awaits_trust = bool(item.project_folder) and not has_switch
    return not offer.lost and (offer.effect != "deny" or awaits_trust)


def item_gaps(item: Item, runs: Sequence[Run], files: Files) -> Iterator[Diagnostic]:
    record = item.record
    name = name_of(item)
    if _lives_at_url(item):
        yield gap(f"{name} lives at a URL", item.place)
    if isinstance(record, Plugin) and record.api:
        yield from _package_gaps(item, files)
    for run in runs:
        # A config that could not be parsed is known only by its file.
        if run.kind == "config" and run.code:
            yield _unread_config(run.place)
        elif runner := _package_runner(shown(run.command or "")):
            yield gap(f"{name} runs a package that `{runner}` fetches", run.place)


def set_up_gaps(view: View) -> Iterator[Diagnostic]:
    yield from (_unread_config(fault.place) for fault in view.reader.fatal)
    yield from (found for found in view.config_diagnostics if found.is_gap)
    yield from unfetched_skills(view)


def finding_gaps(findings: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    for found in findings:
        # A broken link or a loop hides nothing that could run.
        if found.code.startswith(BLIND_SPOTS) and found.code not in ("link_broken", "link_loop"):
            name = os.path.basename(found.path or "")
            yield gap(f"some of `{name}` was not read ({found.code})", Place(found.path))


def _lives_at_url(item: Item) -> bool:
    record = item.record
    if isinstance(record, Server):
        return bool(record.url) and not record.command
    return isinstance(record, Source) and is_url(record.location)


def _unread_config(place: Place) -> Diagnostic:
    help = "`skillyard check` says what is wrong with it"
    return gap(f"`{os.path.basename(place.path or '')}` could not be read", Place(place.path), help)


def _package_gaps(item: Item, files: Files) -> Iterator[Diagnostic]:
    if not item.files:
        help = "the host installs its plugins when it starts"
        yield gap(f"{name_of(item)} is not in the host's cache", item.place, help)
    elif needed := dependencies(item.files[0], files):
        count = f"{len(needed)} other packages" if len(needed) > 1 else "another package"
        yield gap(f"{name_of(item)} depends on {count}", item.place)


def _package_runner(command: str) -> str | None:
    for simple in shell.parse(command).commands if command else ():
        words = list(simple.bare)
        if [word.lower() for word in words[:2]] == ["cmd", "/c"]:
            del words[:2]
        if words:
            words[0] = re.sub(_WINDOWS_ENDING, "", words[0])
        if runner := _PACKAGE_RUNNER.match(" ".join(words)):
            return runner[0]
    return None
