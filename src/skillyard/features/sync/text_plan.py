"""Which imports and copies give each host every instruction text exactly once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest

from skillyard.core.host import Host
from skillyard.features.sync.copies import Copy, cause_of
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.original_texts import OriginalText, imports
from skillyard.features.sync.texts import Reach, TextReader, pieces_of
from skillyard.features.sync.world import World
from skillyard.records.offers import Cause
from skillyard.records.portable import PortableText
from skillyard.records.translating import UntranslatableError, Way


def key_of(reach: Reach) -> Key:
    """The texts that hold for the same files are copied together."""
    return Key("instruction", ", ".join(reach) or "**")


class TextPlan:
    """Each host's ways are tried in turn, until one gives it the text and harms no other host."""

    def __init__(
        self,
        base: World,
        hosts: Sequence[Host],
        reader: TextReader,
        originals: Sequence[OriginalText],
        is_wanted: Callable[[Host, Key], bool],
    ) -> None:
        self.base = base
        self.world = base
        self.copies: list[Copy] = []
        self.gaps: dict[tuple[Host, Reach], Cause] = {}
        self._hosts = hosts
        self.reader = reader
        self.originals = originals
        self._is_wanted = is_wanted
        # A host that imports nothing needs the file that most others read, so it goes first.
        for host in sorted(hosts, key=lambda host: not base.translator(host).folder_files):
            if originals and not base.view(host).reader.fatal:
                self._serve(host)

    def times(self, world: World, host: Host, text: PortableText) -> int:
        return self.reader.received(world, host).times(text, self.reader.reach(text))

    def _serve(self, host: Host) -> None:
        lacking: dict[Reach, list[PortableText]] = {}
        present: dict[Reach, list[PortableText]] = {}
        for text, refusal in self.originals:
            reach = self.reader.reach(text)
            if not refusal and self._is_wanted(host, key_of(reach)):
                group = present if self.times(self.world, host, text) else lacking
                group.setdefault(reach, []).append(text)
        options = {
            reach: self._options(host, reach, texts, present.get(reach, []))
            for reach, texts in lacking.items()
        }
        chosen = {reach: next(each, None) for reach, each in options.items()}
        while copies := {reach: copy for reach, copy in chosen.items() if copy}:
            trial = self.world.fork()
            failures = dict(_put_all(copies, trial))
            if not failures:
                failures = dict(self._harms(trial, host, lacking, copies))
            if not failures:
                self.world = trial
                self.copies += copies.values()
                return
            for reach, cause in failures.items():
                self.gaps[host, reach] = cause
                chosen[reach] = next(options[reach], None)

    def _options(
        self,
        host: Host,
        reach: Reach,
        lacking: Sequence[PortableText],
        present: Sequence[PortableText],
    ) -> Iterator[Copy]:
        """A host may follow a text's imports by itself, and would then get those twice."""
        distinct = [text for text in lacking if not _is_part_of_another(text, lacking)]
        outer = [text for text in distinct if not any(imports(each, text) for each in distinct)]
        choices = [outer, distinct] if outer and outer != distinct else [distinct]
        translator = self.world.translator(host)
        # A copy may have to repeat the texts that it hides.
        origins = [text.path for text in (*lacking, *(present if translator.folder_files else ()))]
        try:
            ways: Iterator[Way | None] = chain.from_iterable(
                zip_longest(*(translator.ways_to_send(texts, present) for texts in choices))
            )
            for way in filter(None, ways):
                yield Copy.of(host, key_of(reach), origins, way, self.world)
        except UntranslatableError as error:
            self.gaps[host, reach] = cause_of(error)

    def _harms(
        self,
        trial: World,
        served: Host,
        lacking: dict[Reach, list[PortableText]],
        copies: dict[Reach, Copy],
    ) -> Iterator[tuple[Reach, Cause]]:
        for host in self._hosts:
            for text, _ in self.originals:
                reach = self.reader.reach(text)
                before = self.times(self.world, host, text)
                after = self.times(trial, host, text)
                if host == served and not after and reach in copies and text in lacking[reach]:
                    yield reach, _why_incomplete(trial, host)
                    continue
                if after > max(before, 1):
                    cause = Cause(f"{host.title} would then get {text.path} twice")
                elif before and not after:
                    cause = Cause(f"a copy would hide {text.path} from {host.title}")
                else:
                    continue
                # A file at the top may hide those in the folders below it.
                nearest = [each for each in (reach, ()) if each in copies][:1]
                yield from ((suspect, cause) for suspect in nearest or copies)


def _put_all(copies: dict[Reach, Copy], world: World) -> Iterator[tuple[Reach, Cause]]:
    for reach, copy in copies.items():
        try:
            copy.put(world)
        except UntranslatableError as error:
            yield reach, cause_of(error)


def _why_incomplete(world: World, host: Host) -> Cause:
    notes = world.view(host).instructions.notes
    if cut := next((note for note in notes if note.code == "body_cut"), None):
        return Cause(f"all of the text does not fit: {cut.message}", help=cut.help)
    return Cause("the host would not get all of the text from a copy")


def _is_part_of_another(text: PortableText, texts: Sequence[PortableText]) -> bool:
    pieces = pieces_of(text.body)
    return any(pieces < pieces_of(other.body) for other in texts)
