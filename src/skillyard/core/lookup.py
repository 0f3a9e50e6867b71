"""Finds items by what a user typed: an id, a plugin's bare name, or a pattern."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from skillyard.errors import UsageError, did_you_mean
from skillyard.formats import wildcard
from skillyard.records.items import NOUNS, Kind


class Named(Protocol):
    @property
    def kind(self) -> Kind: ...

    @property
    def id(self) -> str: ...


Found = TypeVar("Found", bound=Named)


class Selection(NamedTuple):
    """Which items a report shows. No kinds stands for every kind, and no pattern for every id."""

    kinds: tuple[Kind, ...] = ()
    pattern: str | None = None

    @property
    def is_narrow(self) -> bool:
        return bool(self.kinds or self.pattern)

    def takes(self, kind: Kind, id: str, plugin: str | None) -> bool:
        if self.kinds and kind not in self.kinds:
            return False
        return self.takes_id(id, id if kind == "plugin" else plugin)

    def takes_id(self, id: str, plugin: str | None) -> bool:
        """A plugin's name takes its parts too, and a part answers to its name within it."""
        if not self.pattern:
            return True
        names = [id, plugin, bare_name(plugin), own_name(id, plugin)] if plugin else [id]
        return any(wildcard.matches(self.pattern, name) for name in names)


def kinds_named(words: Iterable[str]) -> tuple[Kind, ...]:
    """The kinds that these words name. A plural will do, and `all` stands for every kind."""
    wanted: set[str] = set()
    for word in (part.strip() for typed in words for part in typed.split(",")):
        if word == "all":
            wanted.update(NOUNS)
        elif word.removesuffix("s") in NOUNS:
            wanted.add(word.removesuffix("s"))
        else:
            help = did_you_mean(word, NOUNS) or f"choose from {', '.join(NOUNS)}"
            raise UsageError(f"there is no kind `{word}`", code="unknown_kind", help=help)
    return tuple(kind for kind in NOUNS if kind in wanted)


def bare_name(plugin_id: str) -> str:
    """`kit` for `kit@market`. The `@` that starts `@scope/kit` is part of the name."""
    return plugin_id.rpartition("@")[0] or plugin_id


def own_name(id: str, plugin: str | None) -> str:
    """`review` for `kit:review`, if the plugin `kit` brings it."""
    return (plugin and id.partition(f"{bare_name(plugin)}:")[2]) or id


def identity(kind: Kind, id: str, plugin: str | None) -> tuple[Kind, str | None, str]:
    """What is the same for one item in every host, although each makes its id in its own way."""
    if kind == "plugin":
        return kind, None, bare_name(id)
    return kind, plugin and bare_name(plugin), own_name(id, plugin)


def named(items: Iterable[Found], word: str, kinds: Collection[Kind] = ()) -> list[Found]:
    """The items with this id or, if there are none, the plugins with this bare name."""
    candidates = [item for item in items if not kinds or item.kind in kinds]
    exact = [item for item in candidates if item.id == word]
    return exact or [i for i in candidates if i.kind == "plugin" and bare_name(i.id) == word]


def matching(items: Iterable[Found], pattern: str, kinds: Collection[Kind] = ()) -> list[Found]:
    """The items that `pattern` names or else matches. `*` is any text, and `?` one character."""
    candidates = [item for item in items if not kinds or item.kind in kinds]
    exact = named(candidates, pattern)
    return exact or [item for item in candidates if wildcard.matches(pattern, item.id)]


def require_one(found: Sequence[Named], word: str) -> None:
    """Refuse a word that stands for different items. Copies of one item are not different."""
    kinds = list(dict.fromkeys(item.kind for item in found))
    ids = list(dict.fromkeys(f"`{item.id}`" for item in found))
    if len(kinds) > 1:
        nouns = " and ".join(f"the {NOUNS[kind]}" for kind in kinds)
        help = f"add {' or '.join(f'--kind {kind}' for kind in kinds)}"
        raise UsageError(f"`{word}` is the id of {nouns}", code="ambiguous_id", help=help)
    if len(ids) > 1:
        message = f"`{word}` could be {' or '.join(ids)}"
        raise UsageError(message, code="ambiguous_id", help="give the whole id")
