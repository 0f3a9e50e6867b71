"""The whole set-up in one answer: every item, the total for a request, and whether that is all."""

from collections import Counter
from typing import NamedTuple

from skillyard.core.census import Census
from skillyard.core.provenance import with_sources
from skillyard.errors import Diagnostic
from skillyard.records.items import ItemInfo, Kind
from skillyard.records.tokens import BYTES_PER_TOKEN
from skillyard.workspace import Workspace


class Overview(NamedTuple):
    """`tokens` and `characters` are the sum for every request, without the host's own prompt.

    `frames` are the tokens in that sum that the host puts around the entries of each kind.
    Each reason why `complete` is False is a `not_evaluated` diagnostic.
    """

    tokens: int
    characters: int
    complete: bool
    items: list[ItemInfo]
    frames: dict[Kind, int]
    diagnostics: list[Diagnostic]


def overview(workspace: Workspace) -> Overview:
    census = Census(workspace.view, workspace.agent)
    items = with_sources(census.rows, workspace.view)
    frames = census.frames
    if workspace.view.setup.is_searching():
        items, frames = _with_search(workspace, items, frames)
    frame_tokens = {kind: size // BYTES_PER_TOKEN for kind, size in frames.items() if size}
    diagnostics = [*workspace.diagnostics(), *census.diagnostics()]
    return Overview(
        tokens=sum(item.tokens or 0 for item in items) + sum(frame_tokens.values()),
        characters=sum(item.characters or 0 for item in items) + frames.total(),
        complete=not any(found.is_gap for found in diagnostics),
        items=items,
        frames=frame_tokens,
        diagnostics=diagnostics,
    )


def _with_search(
    workspace: Workspace, items: list[ItemInfo], frames: Counter[Kind]
) -> tuple[list[ItemInfo], Counter[Kind]]:
    """A note on search takes the place of most skills' entries."""
    from skillyard.features.search.offering import NOTE, unlisted_ids

    searched = set(unlisted_ids(workspace))

    def sized(item: ItemInfo) -> ItemInfo:
        if item.kind == "skill" and item.id in searched:
            return item._replace(tokens=0, characters=0, note="search stands in for its entry")
        return item

    return list(map(sized, items)), frames + Counter[Kind]({"skill": len(NOTE)})
