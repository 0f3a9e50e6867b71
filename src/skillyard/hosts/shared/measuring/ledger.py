"""Gives each piece of a request to the item that added it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import NOUNS, Hook, Item, Kind
from skillyard.records.measuring import SHARED, Reading, Share, Size

# An item's place among those of the probe. Ids do not tell hooks apart.
Index = int
NOT_IN_TIME = "it did not start in time"
FAILED = "it failed to start"
NEEDS_LOGIN = "it needs a login, which the measurement does not use"
# So little is only the line breaks and tags between pieces of text.
_GAP_CHARS = 40
RESOURCE_TOOLS = ("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource")
_VARIABLE = r"""['"]?\$\{?[\w/]+\}?['"]?"""  # $ROOT, or "${ROOT}"


class Ledger:
    """An item is unsized until it is given text, or is settled as adding none."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        self._sizes: dict[Index, Size] = {}
        self._notes: dict[Index, str] = {}
        self._missing: dict[Index, str] = {}
        self._unowned: dict[Kind, Size] = defaultdict(Size)

    def of_kind(self, kind: Kind) -> list[Index]:
        return [index for index, item in enumerate(self.items) if item.kind == kind]

    def server(self, id: str) -> list[Index]:
        return [index for index in self.of_kind("mcp") if self.items[index].id == id]

    def servers_of_tool(self, tool: str, prefix: Callable[[str], str]) -> list[Index]:
        """The server whose id gives the longest start of a tool's name, or all that tie."""
        starts = {index: prefix(self.items[index].id) for index in self.of_kind("mcp")}
        longest = max((s for s in starts.values() if tool.startswith(s)), key=len, default=None)
        return [index for index, start in starts.items() if start == longest]

    def hooks(self, event: str, command: str | None, plugin: str | None = None) -> list[Index]:
        """The hook that ran this command. If none did, all that run on the event."""
        on_event = [i for i in self.of_kind("hook") if _event(self.items[i]) == event]
        own = [index for index in on_event if self.items[index].plugin == plugin]
        for pool in (own, on_event):
            exact = [index for index in pool if self.items[index].runs[0].command == command]
            filled = [index for index in pool if _fills_in(self.items[index], command or "")]
            if exact or filled:
                return exact or filled
        return (plugin and own) or on_event

    def add(self, kind: Kind, owners: Sequence[Index], text: str | Size) -> None:
        """Text that one of `owners` added. With several, each gets an equal part and says so."""
        size = Size.of(text) if isinstance(text, str) else text
        if not owners:
            self._unowned[kind] = self._unowned[kind].plus(size)
        self.frame(owners, size)
        if len(owners) > 1 and size.characters:
            group = f"{len(owners)} {NOUNS[kind]}s"
            self.note(owners, f"{SHARED} that any of {group} may have added")

    def add_rest(self, plugins: Sequence[Index], growth: Size) -> None:
        """Give these plugins whatever part of the request's `growth` has no owner yet."""
        rest = growth.minus(self.total)
        speakers = [index for index in plugins if self.size(index).characters]
        if speakers and abs(rest.characters) < _GAP_CHARS * len(speakers):
            self.frame(speakers, rest)
            self.settle(plugins)
        else:
            self.add("plugin", plugins, rest)

    def frame(self, owners: Sequence[Index], text: str | Size) -> None:
        """Text that the host adds for all of `owners` together, such as a heading."""
        left = Size.of(text) if isinstance(text, str) else text
        for done, index in enumerate(owners):
            count = len(owners) - done
            part = Size(left.characters // count, left.bytes // count)
            self._sizes[index] = self._sizes.get(index, Size()).plus(part)
            left = left.minus(part)

    def frame_resource_tools(self, request: Request) -> None:
        """Most hosts add tools of their own, by these names, once a server has resources."""
        for tool in request.tools:
            if tool.name in RESOURCE_TOOLS:
                self.frame(self.sized("mcp"), tool.text)

    def settle(self, owners: Iterable[Index]) -> None:
        """These have had their chance, so what they have by now is all that they add."""
        for index in owners:
            self._sizes.setdefault(index, Size())

    def note(self, owners: Iterable[Index], note: str) -> None:
        self._notes.update(dict.fromkeys(owners, note))

    def miss(self, owners: Iterable[Index], reason: str) -> None:
        """These stay unsized, whatever they are given."""
        self._missing.update(dict.fromkeys(owners, reason))

    def sized(self, kind: Kind) -> list[Index]:
        """The items of this kind that have been given text."""
        return [index for index in self.of_kind(kind) if self.size(index).characters]

    def size(self, index: Index) -> Size:
        return self._sizes.get(index, Size())

    @property
    def total(self) -> Size:
        total = Size()
        for size in [*self._sizes.values(), *self._unowned.values()]:
            total = total.plus(size)
        return total

    def reading(self, request: Request) -> Reading:
        shares = [self._share(index) for index in range(len(self.items))]
        text = "\0".join([request.text, *(tool.text for tool in request.tools)])
        return Reading(request.size, shares, dict(self._unowned), text)

    def _share(self, index: Index) -> Share:
        if index in self._missing or index not in self._sizes:
            return Share(None, self._missing.get(index, "the request does not show what it adds"))
        size = self._sizes[index]
        usual = None
        if size.characters == 0:
            usual = "it adds nothing to the first request"
        elif size.characters < 0:
            usual = "it removes more text than it adds"
        return Share(size, self._notes.get(index, usual))


def _event(item: Item) -> str | None:
    return item.record.event if isinstance(item.record, Hook) else None


def _fills_in(item: Item, command: str) -> bool:
    """Whether `command` is the item's own, with a value in the place of each variable."""
    written = item.runs[0].command
    if not written:
        return False
    pattern = ".*".join(map(re.escape, re.split(_VARIABLE, written)))
    return bool(re.fullmatch(pattern, command, re.DOTALL))
