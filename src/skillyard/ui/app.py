"""The browser's screens and keys."""

import os
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.timer import Timer
from textual.widgets import Footer, Input, Static, Tab, Tabs
from textual.worker import WorkerFailed

from skillyard.errors import SkillyardError
from skillyard.features.cost.use import Usage
from skillyard.features.overview import Overview, overview
from skillyard.features.switch.switching import disable, enable
from skillyard.formats.printable import printable, printable_block
from skillyard.hosts import HOSTS
from skillyard.records.items import ItemInfo
from skillyard.ui import details
from skillyard.ui.rows import Rows
from skillyard.workspace import Workspace

_VIEWS = {"reasons": details.reasons, "body": details.body, "findings": details.findings}
# The details wait this long for the cursor to rest, so that a held key stays quick.
_SETTLE_SECONDS = 0.05


class Confirm(ModalScreen[bool]):
    """Shows a diff, and asks whether to write it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("y", "dismiss(True)", "Write this"),
        ("n,escape", "dismiss(False)", "Cancel"),
    ]

    def __init__(self, diff: str) -> None:
        super().__init__()
        self.diff = diff

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(printable_block(self.diff), markup=False))
        yield Footer()


class Browser(App[None]):
    """The items beside the details of one. `failure` is an exception that ended it."""

    CSS = """
    #heading { padding: 0 1; text-style: bold; }
    Rows { width: 48%; min-width: 48; height: 100%; overflow-x: hidden; }
    #pane { padding: 0 1; border-left: solid $panel; }
    Confirm { align: center middle; }
    Confirm VerticalScroll { width: 90%; height: auto; max-height: 80%; border: round $accent; }
    """
    AUTO_FOCUS = "Rows"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority it is handled before the next key is sent on, which then reaches the filter.
        Binding("slash", "filter", "Filter", priority=True),
        ("space", "switch", "Off/on"),
        ("v", "next_view", "View"),
        ("a", "next_agent", "Agent"),
        ("h", "next_host", "Host"),
        ("q", "quit", "Quit"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.rows = Rows()
        self.failure: Exception | None = None
        # This moves on even past a host that fails to open, so that the next one can be reached.
        self._host = workspace.host.id
        self._searchable: list[tuple[str, ItemInfo]] = []
        self._details_timer: Timer | None = None
        self._heading = Static(id="heading", markup=False)
        self._details = Static(id="details", markup=False)
        self._filter = Input(placeholder="Filter", id="filter", compact=True, select_on_focus=False)
        self._tabs = Tabs(*(Tab(name.title(), id=name) for name in _VIEWS))

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._filter
        yield Horizontal(self.rows, VerticalScroll(self._tabs, self._details, id="pane"))
        yield Footer()

    def on_mount(self) -> None:
        self._open(self.workspace)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the filter, a slash is text."""
        return action != "filter" or not (self.focused is self._filter or self.screen.is_modal)

    def action_filter(self) -> None:
        self.screen.set_focus(self._filter)

    def action_next_view(self) -> None:
        self._tabs.action_next_tab()

    def action_next_agent(self) -> None:
        agents = [name for name, agent in self.workspace.view.agents.items() if not agent.hidden]
        self._open(self.workspace.as_agent(_after(self.workspace.agent, agents)))

    def action_next_host(self) -> None:
        self._host = _after(self._host, list(HOSTS))
        self._open(self.workspace.as_host(self._host))

    @work(exclusive=True)
    async def action_switch(self) -> None:
        item = self.rows.current
        if item is None or self.screen.is_modal:
            return
        try:
            await self._switch(item)
        except SkillyardError as error:
            self._complain(error)
        self.workspace.refresh()
        self._open(self.workspace)

    async def _switch(self, item: ItemInfo) -> None:
        change = disable if item.effect == "allow" else enable
        planned = change(self.workspace, item.id, kind=item.kind, dry_run=True)
        if not await self.push_screen_wait(Confirm(planned.diff or "Nothing would change.")):
            return
        self.notify("Writing, and asking the host.")
        # The real host may take seconds to confirm it, so a thread writes, with its own workspace.
        copy = self.workspace.as_agent(self.workspace.agent)
        write = partial(change, copy, item.id, kind=item.kind)
        worker = self.run_worker(write, group="write", thread=True, exit_on_error=False)
        try:
            await worker.wait()
        except WorkerFailed as failed:
            self._complain(failed.error)

    @on(Input.Changed)
    def _apply_filter(self) -> None:
        words = self._filter.value.lower().split()
        matching = []
        for text, item in self._searchable:
            if all(word in text for word in words):
                matching.append(item)
        self.rows.show(matching)

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.rows.focus()

    @on(Rows.Moved)
    @on(Tabs.TabActivated)
    def _show_details_soon(self) -> None:
        if self._details_timer:
            self._details_timer.stop()
        self._details_timer = self.set_timer(_SETTLE_SECONDS, self._show_details)

    def _show_details(self) -> None:
        item = self.rows.current
        text = self._details_of(item) if item else "Nothing matches."
        self._details.update(printable_block(self._with_short_paths(text)))

    def _with_short_paths(self, text: str) -> str:
        environment = self.workspace.environment
        text = text.replace(environment.cwd + os.sep, "")
        return text.replace(environment.home + os.sep, f"~{os.sep}")

    def _details_of(self, item: ItemInfo) -> str:
        view = _VIEWS.get(self._tabs.active, details.reasons)
        if item.scope == "builtin":  # It has no file to show or to check.
            view = details.reasons
        use = self.rows.use_of(item)
        try:
            return "\n".join(view(self.workspace, item, use))
        except SkillyardError as error:
            return str(error)

    def _open(self, workspace: Workspace) -> None:
        """Show this workspace. If it cannot be read, say so and stay with the one before."""
        try:
            whole = overview(workspace)
        except SkillyardError as error:
            self._complain(error)
            return
        self.workspace = workspace
        uses = Usage(workspace, whole.items).uses().values()
        self.rows.uses = {(use.kind, use.id): use for use in uses}
        self._searchable = _searchable(workspace, whole.items)
        self._heading.update(printable(_summary(workspace, whole)))
        self._apply_filter()

    def _complain(self, error: BaseException) -> None:
        text = str(error)
        if isinstance(error, SkillyardError) and error.help:
            text += f"; {error.help}"
        text = self._with_short_paths(text)
        self.notify(printable(text), severity="error", markup=False, timeout=10)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback with every local variable, secrets included."""
        self.failure = self.failure or error
        self.panic()


def _searchable(workspace: Workspace, items: Sequence[ItemInfo]) -> list[tuple[str, ItemInfo]]:
    """Each item with the text that the filter looks in. The host's own agents are left out."""
    descriptions = {skill.location: skill.description for skill in workspace.skills()}
    found = []
    for item in items:
        if item.kind == "skill" or item.scope != "builtin":
            words = (
                item.id,
                item.kind,
                item.effect,
                item.scope,
                item.plugin,
                descriptions.get(item.location),
            )
            found.append((" ".join(filter(None, words)).lower(), item))
    return found


def _summary(workspace: Workspace, whole: Overview) -> str:
    total = f"about {whole.tokens:,} tokens a request"
    if not whole.complete:
        total += ", and more that only `skillyard cost --measure` can size"
    return f"{workspace.host.title}, agent {workspace.agent}: {total}"


def _after(current: str, choices: Sequence[str]) -> str:
    """The next choice. After the last comes the first."""
    if current not in choices:
        return choices[0]
    following = choices.index(current) + 1
    return choices[following % len(choices)]
