"""The list of items. Only the rows on screen are drawn, so its length does not matter."""

import os
from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from skillyard.features.cost.use import Use
from skillyard.formats.printable import printable
from skillyard.records.items import ItemInfo
from skillyard.records.rules import EFFECT_COLOURS

_ALL_THE_WAY = 10**9
_STEPS = {
    "up,k": -1,
    "down,j": 1,
    "pageup": -20,
    "pagedown": 20,
    "home": -_ALL_THE_WAY,
    "end": _ALL_THE_WAY,
}
# What a row needs beside the item's name.
_FIXED_WIDTH = 28
_NARROWEST_NAME = 4


class Rows(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, f"move({step})", show=False) for keys, step in _STEPS.items()
    ]
    items: Sequence[ItemInfo] = ()
    uses: Mapping[tuple[str, str], Use] = {}
    cursor = 0

    class Moved(Message):
        """Another item is under the cursor."""

    @property
    def current(self) -> ItemInfo | None:
        return self.items[self.cursor] if self.items else None

    def use_of(self, item: ItemInfo) -> Use:
        return self.uses.get((item.kind, item.id), Use(item.kind, item.id))

    def show(self, items: Sequence[ItemInfo]) -> None:
        """Show these items. The cursor stays on its item, if that is among them."""
        previous = self.current
        keys = list(map(key_of, items))
        self.items = items
        self.virtual_size = Size(0, len(items))
        self.cursor = 0
        if previous and key_of(previous) in keys:
            self.cursor = keys.index(key_of(previous))
        self.action_move(0)

    def action_move(self, step: int) -> None:
        self.cursor = max(min(self.cursor + step, len(self.items) - 1), 0)
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False)
        self.refresh()
        self.post_message(self.Moved())

    def on_click(self, event: Click) -> None:
        if offset := event.get_content_offset(self):
            self.action_move(self.scroll_offset.y + offset.y - self.cursor)

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        if number >= len(self.items):
            return Strip.blank(self.size.width, self.rich_style)
        style = self.rich_style + Style(reverse=number == self.cursor)
        cells = self._cells(self.items[number], style)
        return Strip(cells).adjust_cell_length(self.size.width, style)

    def _cells(self, item: ItemInfo, style: Style) -> list[Segment]:
        name_width = max(self.size.width - _FIXED_WIDTH, _NARROWEST_NAME)
        uses = self.use_of(item).uses
        tokens = "?" if item.tokens is None else item.tokens
        count = "?" if uses is None else str(uses)
        return [
            Segment(f" {_fitted(printable(_name(item)), name_width)} ", style),
            Segment(f"{item.effect:5}", style + Style(color=EFFECT_COLOURS[item.effect])),
            Segment(f" {tokens:>5} tok {count:>3} uses", style),
        ]


def _name(item: ItemInfo) -> str:
    if item.kind == "instruction":
        return os.path.basename(item.id)  # The details have the whole path.
    return item.id if item.kind == "skill" else f"{item.kind} {item.id}"


def key_of(item: ItemInfo) -> tuple[str, str, str, int | None]:
    # The hooks of one event differ only in their lines. Other lines move when a switch is written.
    return item.kind, item.id, item.location, item.line if item.kind == "hook" else None


def _fitted(name: str, width: int) -> str:
    """The name, padded or cut to exactly this width."""
    if cell_len(name) > width:
        name = f"{set_cell_size(name, width - 1)}…"
    return set_cell_size(name, width)
