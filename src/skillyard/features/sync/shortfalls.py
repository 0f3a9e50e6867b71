"""How what a host makes of an item falls short of the original."""

from typing import NamedTuple

from skillyard.features.sync.holdings import Held, Holdings
from skillyard.records.portable import Portable, PortableAgent, PortableCommand, lost_restriction
from skillyard.records.translating import UntranslatableError

_SHOWN_CHARS = 30


class Shortfall(NamedTuple):
    """`words` name the restriction that is lost, or else say what the host misreads."""

    words: str
    is_restriction: bool = False


def shortfall(holdings: Holdings, held: Held, original: Portable) -> Shortfall | None:
    try:
        reading = holdings.meaning(held)
    except UntranslatableError as error:
        return Shortfall(f"the host would misread it: {error.message}")
    if lost := lost_restriction(reading, original):
        return Shortfall(lost, is_restriction=True)
    return None if reading.gist == original.gist else Shortfall(_misreading(reading, original))


def lacking_in(copy: Portable, original: Portable) -> str | None:
    """What a sound copy does without."""
    lacks = [f"`{field}`" for field in original.left_out]
    if isinstance(copy, PortableAgent) and isinstance(original, PortableAgent):
        lost = original.abilities - copy.abilities
        lacks += (f"the {ability} tool" for ability in sorted(lost - {"other", "delegate"}))
        if "other" in lost or original.server_tools - copy.server_tools:
            lacks.append("the tools of MCP servers")
        # Most hosts let no subagent delegate, so this is news only where it was asked for.
        if "delegate" in lost and "other" not in original.abilities:
            lacks.append("subagents of its own")
    return f"it comes without {', '.join(lacks)}" if lacks else None


def _misreading(reading: Portable, original: Portable) -> str:
    if not (isinstance(reading, PortableCommand) and isinstance(original, PortableCommand)):
        return "the host would take a `$` or `{` in it for a reference"
    if len(reading.blocks) < len(original.blocks):
        return "the host runs no such shell block"
    if added := [block for block in reading.blocks if block not in original.blocks]:
        words = " ".join(part for part in added[0].parts if isinstance(part, str)).split()
        start = " ".join(words)[:_SHOWN_CHARS]
        return f'the host would take a `!` for the start of a shell block, before "{start}"'
    return "the host would take a `$` or `{` in it for an argument or a file"
