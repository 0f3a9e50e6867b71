"""What a change gives each host, as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skillyard.cli.console import Line, Styled
from skillyard.cli.reply import plural
from skillyard.features.effects import HostEffect
from skillyard.formats.printable import first_few
from skillyard.records.items import NOUNS, ItemInfo

_NAMES_SHOWN = 4


def effect_lines(effects: Sequence[HostEffect], *, is_done: bool) -> Iterator[Line]:
    for effect in effects:
        yield [Styled(effect.title, "bold"), f" {_summary(effect, is_done=is_done)}"]
        reasons: dict[str, list[str]] = {}
        for item in effect.off:
            if not item.plugin:
                reasons.setdefault(f": {item.note}" if item.note else "", []).append(item.id)
        for reason, ids in reasons.items():
            yield Styled(f"  off: {first_few(ids, _NAMES_SHOWN)}{reason}", "yellow")
        if manual := [
            item.id for item in effect.gained if item.kind == "skill" and not item.listed
        ]:
            yield f"  only for you to call: {first_few(manual, _NAMES_SHOWN)}"
        if effect.cut:
            ids = [item.id for item in effect.cut]
            words = f"  over the catalog's budget, and now cut: {first_few(ids, _NAMES_SHOWN)}"
            yield Styled(words, "yellow")


def _summary(effect: HostEffect, *, is_done: bool) -> str:
    """As in `gains 3 skills: about 1,200 tokens on every request (+140).`"""
    changes = []
    for verb, items in [("gain", effect.gained), ("lose", effect.lost)]:
        if items:
            changes.append(
                f"{verb}s {_counted(items)}" if is_done else f"would {verb} {_counted(items)}"
            )
    what = ", and ".join(changes) or "has the same items"
    bound = "about" if effect.complete else "at least"
    return f"{what}: {bound} {effect.tokens:,} tokens on every request ({effect.added_tokens:+,})."


def _counted(items: Sequence[ItemInfo]) -> str:
    counts = Counter(item.kind for item in items)
    return ", ".join(plural(counts[kind], noun) for kind, noun in NOUNS.items() if counts[kind])
