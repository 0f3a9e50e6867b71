"""The list of skills. Only the rows on screen are drawn, so its length does not matter."""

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
from skillyard.records.skills import Skill

_COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}
_ALL_THE_WAY = 10**9
_STEPS = {
    "up,k": -1,
    "down,j": 1,
    "pageup": -20,
    "pagedown": 20,
    "home": -_ALL_THE_WAY,
    "end": _ALL_THE_WAY,
}
# What a row needs beside the skill's name.
_FIXED_WIDTH = 27
_NARROWEST_NAME = 4


class Rows(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, f"move({step})", show=False) for keys, step in _STEPS.items()
    ]
    skills: Sequence[Skill] = ()
    uses: Mapping[str, Use] = {}
    cursor = 0

    class Moved(Message):
        """Another skill is under the cursor."""

    @property
    def current(self) -> Skill | None:
        return self.skills[self.cursor] if self.skills else None

    def show(self, skills: Sequence[Skill]) -> None:
        """Show these skills. The cursor stays on its skill, if that is among them."""
        previous = self.current
        ids = [skill.id for skill in skills]
        self.skills = skills
        self.virtual_size = Size(0, len(skills))
        self.cursor = ids.index(previous.id) if previous and previous.id in ids else 0
        self.action_move(0)

    def action_move(self, step: int) -> None:
        self.cursor = max(min(self.cursor + step, len(self.skills) - 1), 0)
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False)
        self.refresh()
        self.post_message(self.Moved())

    def on_click(self, event: Click) -> None:
        if offset := event.get_content_offset(self):
            self.action_move(self.scroll_offset.y + offset.y - self.cursor)

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        if number >= len(self.skills):
            return Strip.blank(self.size.width, self.rich_style)
        style = self.rich_style + Style(reverse=number == self.cursor)
        cells = self._cells(self.skills[number], style)
        return Strip(cells).adjust_cell_length(self.size.width, style)

    def _cells(self, skill: Skill, style: Style) -> list[Segment]:
        name_width = max(self.size.width - _FIXED_WIDTH, _NARROWEST_NAME)
        uses = self.uses.get(skill.id, Use()).uses
        count = "?" if uses is None else str(uses)
        return [
            Segment(f" {_fitted(printable(skill.id), name_width)} ", style),
            Segment(f"{skill.effect:5}", style + Style(color=_COLOURS[skill.effect])),
            Segment(f"{skill.tokens:>5} tok {count:>3} uses", style),
        ]


def _fitted(name: str, width: int) -> str:
    """The name, padded or cut to exactly this width."""
    if cell_len(name) > width:
        name = f"{set_cell_size(name, width - 1)}…"
    return set_cell_size(name, width)
