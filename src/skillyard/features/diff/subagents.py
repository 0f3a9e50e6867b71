"""What a subagent may do now that it could not before, and the reverse."""

from collections.abc import Iterator, Sequence

from skillyard.records.items import Subagent


def changed_powers(old: Subagent, new: Subagent) -> str | None:
    return "; ".join([*_tools(old, new), *_limits(old, new)]) or None


def _tools(old: Subagent, new: Subagent) -> Iterator[str]:
    if old.has_only_these and new.has_only_these:
        if gained := _beyond(new.tools, old.tools):
            yield f"gains {gained}"
        if lost := _beyond(old.tools, new.tools):
            yield f"loses {lost}"
    elif old.has_only_these:
        yield f"gains every tool (it had {', '.join(old.tools) or 'none'})"
    elif new.has_only_these:
        yield f"loses every tool but {', '.join(new.tools)}" if new.tools else "loses every tool"


def _limits(old: Subagent, new: Subagent) -> Iterator[str]:
    if lifted := _beyond(old.limits, new.limits):
        yield f"no longer limited by {lifted}"
    if added := _beyond(new.limits, old.limits):
        yield f"now limited by {added}"


def _beyond(these: Sequence[str], others: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(each for each in these if each not in others))
