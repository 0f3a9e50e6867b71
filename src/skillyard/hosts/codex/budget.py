"""How Codex fits the lines of its catalog into a budget of tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from skillyard.formats.tree import Map
from skillyard.hosts.codex.models import model_of
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens

_MOST_TOKENS = 10_000
_WINDOW_PARTS = 50


class Line(NamedTuple):
    id: str
    description: str
    path: str

    def text(self, characters: int | None = None) -> str:
        """The line with so many characters of its description, or with all."""
        description = self.description[:characters]
        if description:
            return f"- {self.id}: {description} (file: {self.path})\n"
        return f"- {self.id}: (file: {self.path})\n"


def budget_tokens(settings: Map) -> int:
    if named := settings.section("skills").get("max_context_tokens"):
        return int(min(named, _MOST_TOKENS))
    model = model_of(settings)
    window = min(settings.get("model_context_window") or model.window, model.largest_window)
    return max(int(window // _WINDOW_PARTS), 1)


def fitted(lines: Sequence[Line], room: int) -> list[int | None]:
    """How many characters of its description each line keeps. None if the line is dropped."""
    bare_costs = [estimate_tokens(line.text(0)) for line in lines]
    if sum(bare_costs) <= room:
        return list(_shared(lines, room - sum(bare_costs)))
    kept: list[int | None] = []
    for cost in bare_costs:
        # A shorter line may still fit after one that does not.
        if cost <= room:
            kept.append(0)
            room -= cost
        else:
            kept.append(None)
    return kept


def _shared(lines: Sequence[Line], spare: int) -> list[int]:
    """The lines take turns to add one character, for as long as the spare tokens pay for it."""
    kept = [0] * len(lines)
    growing = [index for index, line in enumerate(lines) if line.description]
    sizes = {index: byte_size(lines[index].text(0)) for index in growing}
    while growing:
        still_growing = []
        for index in growing:
            description = lines[index].description
            added = description[kept[index]] if kept[index] else f" {description[0]}"
            size = sizes[index] + byte_size(added)
            cost = tokens_in(size) - tokens_in(sizes[index])
            if cost > spare:
                continue
            spare -= cost
            sizes[index] = size
            kept[index] += 1
            if kept[index] < len(description):
                still_growing.append(index)
        growing = still_growing
    return kept


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def tokens_in(size: int) -> int:
    return (size + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN
