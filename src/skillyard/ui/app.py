"""The browser's screens and keys."""

import os
from collections.abc import Sequence
from typing import ClassVar

from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.timer import Timer
from textual.widgets import Footer, Input, Static, Tab, Tabs
from textual.worker import WorkerFailed

from skillyard.errors import SkillyardError
from skillyard.features.cost.use import Use, uses_of
from skillyard.features.switch.switching import disable, enable
from skillyard.formats.printable import printable, printable_block
from skillyard.hosts import HOSTS
from skillyard.records.skills import Skill
from skillyard.ui import details
from skillyard.ui.rows import Rows
from skillyard.workspace import Workspace

_VIEWS = {"reasons": details.reasons, "body": details.body, "findings": details.findings}
_SETTLE_SECONDS = 0.05


class Confirm(ModalScreen[bool]):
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
        ("slash", "focus('filter')", "Filter"),
        ("space", "switch", "Off/on"),
        ("v", "next_view", "View"),
        ("a", "next_agent", "Agent"),
        ("h", "next_host", "Host"),
        ("q", "quit", "Quit"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.rows = workspace, Rows()
        self._host = workspace.host.id
        self._skills: list[tuple[str, Skill]] = []
        self._pending: Timer | None = None
        self._heading, self._details = (
            Static(id=id, markup=False) for id in ("heading", "details")
        )
        self._filter = Input(placeholder="Filter", id="filter", compact=True, select_on_focus=False)
        self._tabs = Tabs(*(Tab(name.title(), id=name) for name in _VIEWS))

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._filter
        yield Horizontal(self.rows, VerticalScroll(self._tabs, self._details, id="pane"))
        yield Footer()

    def on_mount(self) -> None:
        self._open(self.workspace)

    def action_next_view(self) -> None:
        self._tabs.action_next_tab()

    def action_next_agent(self) -> None:
        agents = [n for n, agent in self.workspace.view.agents.items() if not agent.hidden]
        self._open(self.workspace.as_agent(_after(self.workspace.agent, agents)))

    def action_next_host(self) -> None:
        self._host = _after(self._host, list(HOSTS))
        self._open(self.workspace.as_host(self._host))

    @work(exclusive=True)
    async def action_switch(self) -> None:
        if not (skill := self.rows.current) or self.screen.is_modal:
            return
        change, workspace = disable if skill.effect == "allow" else enable, self.workspace
        try:
            planned = change(workspace, skill.id, dry_run=True)
            if await self.push_screen_wait(Confirm(planned.diff or "Nothing would change.")):
                self.notify("Writing, and asking the host.")
                # The real host may take seconds to confirm it.
                writer = workspace.as_agent(workspace.agent)
                writing = self.run_worker(
                    lambda: change(writer, skill.id),
                    "write",
                    "write",
                    thread=True,
                    exit_on_error=False,
                )
                await writing.wait()
        except (SkillyardError, WorkerFailed) as error:
            self._complain(error.error if isinstance(error, WorkerFailed) else error)
        self.workspace.refresh()
        self._open(self.workspace)

    @on(Input.Changed)
    def _narrow(self) -> None:
        words = self._filter.value.lower().split()
        self.rows.show([skill for text, skill in self._skills if all(w in text for w in words)])

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.rows.focus()

    @on(Rows.Moved)
    @on(Tabs.TabActivated)
    def _describe_soon(self) -> None:
        if self._pending:
            self._pending.stop()
        self._pending = self.set_timer(_SETTLE_SECONDS, self._describe)

    def _describe(self) -> None:
        text = "No skill matches."
        if skill := self.rows.current:
            view = _VIEWS["reasons" if skill.builtin else self._tabs.active or "reasons"]
            try:
                text = "\n".join(view(self.workspace, skill, self.rows.uses.get(skill.id, Use())))
            except SkillyardError as error:
                text = str(error)
        environment = self.workspace.environment
        text = text.replace(f"{environment.cwd}{os.sep}", "").replace(
            environment.home + os.sep, f"~{os.sep}"
        )
        self._details.update(printable_block(text))

    def _open(self, workspace: Workspace) -> None:
        try:
            skills = workspace.skills()
        except SkillyardError as error:
            self._complain(error)
            return
        self.workspace, self.rows.uses = workspace, uses_of(workspace, skills, [])
        self._skills = [(f"{s.id} {s.effect} {s.scope} {s.description}".lower(), s) for s in skills]
        listed, tokens = sum(s.listed for s in skills), sum(s.tokens for s in skills)
        summary = f"{listed:,} of {len(skills):,} skills listed, about {tokens:,} tokens a request"
        self._heading.update(
            printable(f"{workspace.host.title}, agent {workspace.agent}: {summary}")
        )
        self._narrow()

    def _complain(self, error: BaseException) -> None:
        text = "; ".join(filter(None, (str(error), getattr(error, "help", None))))
        self.notify(printable(text), severity="error", markup=False, timeout=10)


def _after(current: str, choices: Sequence[str]) -> str:
    return choices[(choices.index(current) + 1) % len(choices) if current in choices else 0]
