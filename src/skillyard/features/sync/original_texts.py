"""Which instruction files are carried. A folder has one main text, under whatever name."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.sync.originals import IN_CONFLICT, SKIPPED, conflict
from skillyard.features.sync.texts import FRONTMATTER, TextReader, pieces_of
from skillyard.features.sync.world import World
from skillyard.hosts.folders import MAIN_INSTRUCTION_FILES
from skillyard.records.offers import Cause
from skillyard.records.portable import PortableText
from skillyard.system.paths import relative


class OriginalText(NamedTuple):
    """With a `refusal` it is not carried, and no host may lose it either."""

    text: PortableText
    refusal: Cause | None = None


def original_texts(
    world: World,
    hosts: Sequence[Host],
    reader: TextReader,
    is_skipped: Callable[[str, str], bool],
    notes: list[Diagnostic],
) -> list[OriginalText]:
    """The main texts come first. Of several files with the same text, one stands for all."""
    by_text: dict[object, OriginalText] = {}
    for original in sorted(_written(world, hosts, reader), key=_order):
        text = original.text
        if is_skipped(text.path, os.path.basename(text.path)):
            original = original._replace(refusal=SKIPPED)
        key = (reader.reach(text), frozenset(pieces_of(text.body).items()), original.refusal)
        by_text.setdefault(key, original)
    found = list(by_text.values())
    mains: dict[str, list[PortableText]] = {}
    for text, refusal in found:
        if not refusal and _is_main(text, globally=world.globally):
            mains.setdefault(text.folder, []).append(text)
    refusals = {
        text.path: cause for rivals in mains.values() for text, cause in _settle(rivals, notes)
    }
    return [each._replace(refusal=each.refusal or refusals.get(each.text.path)) for each in found]


def imports(text: PortableText, other: PortableText) -> bool:
    name = re.escape(relative(other.path, os.path.dirname(text.path)))
    whole = f"(?:~|/)\\S*/{re.escape(os.path.basename(other.path))}"
    return text != other and bool(re.search(rf"(?<![\w`])@(?:(?:\./)?{name}|{whole})", text.body))


def _written(world: World, hosts: Sequence[Host], reader: TextReader) -> Iterator[OriginalText]:
    """Each file as its own host reads it, or else as the first that does."""
    readings = [
        (real, source, world.translator(host))
        for host in hosts
        for real, source in reader.received(world, host).sources.items()
        if reader.is_in_scope(source)
    ]
    readings.sort(key=lambda reading: not reading[2].owns(reading[1].location))
    seen = set()
    for real, source, translator in readings:
        if real in seen:
            continue
        seen.add(real)
        kept = translator.why_kept(source)
        try:
            body = (source.text or "") if kept else world.environment.files.text(real)
        except FileError:
            continue  # `instructions` reports it.
        if os.path.basename(real) not in MAIN_INSTRUCTION_FILES:
            body = re.sub(FRONTMATTER, "", body).lstrip("\r\n")
        if pieces_of(body):
            text = reader.portable(source, body)
            yield OriginalText(text, Cause(kept) if kept else _fault(text))


def _fault(text: PortableText) -> Cause | None:
    if "\0" in text.body or "\ufffd" in text.body:
        return Cause("it is not UTF-8", help="save it as UTF-8")
    if any("!" in pattern for pattern in text.patterns):
        return Cause("no other host has patterns that leave paths out")
    return None


def _order(original: OriginalText) -> tuple[int, str]:
    ranks = {name: rank for rank, name in enumerate(MAIN_INSTRUCTION_FILES)}
    return ranks.get(os.path.basename(original.text.path), len(ranks)), original.text.path


def _is_main(text: PortableText, *, globally: bool) -> bool:
    """In a project, it lies in its folder or in a host's folder there."""
    *folders, name = relative(text.path, text.folder).split("/")
    is_in_place = globally or not folders or (len(folders) == 1 and folders[0].startswith("."))
    return is_in_place and name in MAIN_INSTRUCTION_FILES and not text.patterns


def _settle(
    mains: Sequence[PortableText], notes: list[Diagnostic]
) -> Iterator[tuple[PortableText, Cause]]:
    """Why some of one folder's main texts are not carried."""
    rivals = []
    for text in mains:
        if base := next((other for other in mains if adds_to(text, other)), None):
            name = os.path.basename(base.path)
            yield (
                text,
                Cause(
                    f"it adds to {name}, for its own host", help=f"move to {name} what is for all"
                ),
            )
        else:
            rivals.append(text)
    first, *others = rivals or mains
    if other := next((text for text in others if not _are_read_together(first, text)), None):
        notes.append(conflict(f"these instructions differ from {other.path}", Place(first.path)))
        yield from ((text, IN_CONFLICT) for text in rivals)


def adds_to(text: PortableText, other: PortableText) -> bool:
    name = os.path.basename(other.path)
    refers = name != os.path.basename(text.path) and name in text.body
    return imports(text, other) or (refers and len(text.body) < len(other.body) / 2)


def _are_read_together(one: PortableText, other: PortableText) -> bool:
    """As a file in a folder is with the one of the same name in its host's folder there."""
    has_one_name = os.path.basename(one.path) == os.path.basename(other.path)
    return has_one_name and one.folder in map(os.path.dirname, (one.path, other.path))
