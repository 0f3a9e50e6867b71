"""What one agent gets on every request: each item with its size, and what is not known."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from skillyard.core.inventory import Inventory
from skillyard.core.unfetched import unfetched
from skillyard.core.view import View
from skillyard.errors import Diagnostic, Severity
from skillyard.formats.tree import shown
from skillyard.records.instructions import Source
from skillyard.records.items import NOUNS, Item, ItemInfo, Kind, Plugin
from skillyard.records.offers import Cause, Offer
from skillyard.records.scope import scope_of
from skillyard.records.skills import BUILT_IN, Skill
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens

_MEASURE = "`skillyard cost --measure` starts the host to measure the rest"


class Census:
    def __init__(self, view: View, agent: str) -> None:
        self._view = view
        self._agent = agent
        self._setup = view.setup
        view.agent(agent)  # Raises if there is no such agent.
        self._inventory = Inventory(view)

    @cached_property
    def rows(self) -> list[ItemInfo]:
        """Every item that the host registers, those that are off too."""
        kept = (self.row(item, offer) for item, offer in self.offered if not offer.lost)
        return [*self._catalog_rows(), *kept]

    @cached_property
    def offered(self) -> list[tuple[Item, Offer]]:
        """The items beside the catalog of skills, each with what the agent gets of it."""
        return self.offers(*NOUNS)

    def offers(
        self, *kinds: Kind, where: Callable[[Item], bool] | None = None
    ) -> list[tuple[Item, Offer]]:
        """As `offered`, for some of the items alone."""
        items = filter(where, self._inventory.beside_catalog(*kinds))
        return [(item, self._offer(item)) for item in items]

    @cached_property
    def plugins(self) -> list[tuple[Item, Offer]]:
        return self.offers("plugin")

    @cached_property
    def frames(self) -> Counter[Kind]:
        """The characters that the host puts around the entries of each kind."""
        frames = Counter(self._setup.frames(self.rows))
        if any(skill.listed for skill in self._view.listing(self._agent).all()):
            frames["skill"] += self._setup.catalog.frame_characters
        return frames

    @property
    def tokens(self) -> int:
        """The sum for every request, as far as it is known."""
        frames = (size // BYTES_PER_TOKEN for size in self.frames.values())
        return sum(row.tokens or 0 for row in self.rows) + sum(frames)

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Each item that the host drops, and each that only running could size."""
        reported = {found.place for found in self._view.config_diagnostics}
        for item, offer in self.offered:
            if offer.lost == "dropped" and offer.cause:
                loss = self.loss(item, offer)
                if loss.place not in reported:
                    yield loss
            elif offer.entry is None:
                yield self._unsized(item, offer)
        for fault in self._unread():
            problem = f"{fault.path} was not read; it could add to this answer"
            yield Diagnostic("not_evaluated", "info", problem, fault.path, help=fault.help)
        yield from unfetched(self._view)
        yield from (note for note in self._view.instructions.notes if note.is_gap)

    def _unread(self) -> list[Diagnostic]:
        """The files that the host may well read, although we cannot."""
        notes = [*self._view.registry.problems, *self._view.instructions.notes]
        too_large = [note for note in notes if note.code == "limit_exceeded"]
        return [*self._view.reader.unread, *too_large]

    def _unsized(self, item: Item, offer: Offer) -> Diagnostic:
        # With `--plugins` their code did run, although not as far as a request.
        is_code = item.kind in ("hook", "mcp", "plugin")
        verb = "run" if is_code and not self._view.reader.amend else "sized"
        problem = f"{_name(item)} was not {verb}; it could add to this answer"
        help = (offer.cause and offer.cause.help) or _MEASURE
        return Diagnostic("not_evaluated", "info", problem, *item.place, help)

    def loss(self, item: Item, offer: Offer) -> Diagnostic:
        """Why the host does not register an item."""
        cause = offer.cause or Cause("`skillyard instructions` says why")
        if offer.lost == "shadowed":
            return Diagnostic("collision", "info", f"this copy is not loaded: {cause}", *item.place)
        place = cause.place_or(item.place)
        problem = f"{_name(item)} is not loaded: {cause.reason}"
        # The user cannot mend a part of someone else's plugin.
        is_anothers = item.plugin and item.kind != "plugin" and not item.project_folder
        severity: Severity = "warning" if is_anothers else "error"
        found = Diagnostic("item_dropped", severity, problem, *place, cause.help)
        return self._view.quoting.finding(found)

    def description(self, item: Item) -> str | None:
        """A hook or a server is described by what it runs."""
        text = item.description
        if item.kind in ("hook", "mcp") and item.runs:
            text = item.runs[0].summary
        if text and self._view.quoting.withholds(item.place.path):
            from skillyard.core.quoting import WITHHELD

            return WITHHELD
        return text and shown(text)

    def row(self, item: Item, offer: Offer) -> ItemInfo:
        entry = offer.entry
        row = ItemInfo(
            kind=item.kind,
            id=item.id,
            location=item.place.path or BUILT_IN,
            line=item.place.line,
            scope=self._scope(item),
            plugin=item.plugin,
            effect=offer.effect,
            listed=offer.listed,
            tokens=None if entry is None else estimate_tokens(entry),
            characters=None if entry is None else len(entry),
            note=str(offer.cause) if offer.cause else None,
        )
        if isinstance(plugin := item.record, Plugin):
            row = row._replace(
                scope=plugin.scope or row.scope,
                marketplace=plugin.marketplace,
                version=plugin.version,
                enabled_by=str(plugin.enabled_by) or None,
            )
        return self._quotable(row, item, offer) if row.note or row.version else row

    def _quotable(self, row: ItemInfo, item: Item, offer: Offer) -> ItemInfo:
        # Only what a project supplies can be withheld, and asking resolves the path.
        if not (item.project_folder and self._view.quoting.withholds(item.place.path)):
            return row
        from skillyard.core.quoting import WITHHELD

        is_from_file = offer.cause and offer.cause.place.path in (None, item.place.path)
        return row._replace(version=None, note=WITHHELD if is_from_file else row.note)

    def _catalog_rows(self) -> Iterator[ItemInfo]:
        commands = {f.location for f in self._view.registry.files if f.root.kind == "command"}
        for skill in self._view.listing(self._agent).all():
            yield catalog_row(skill, "command" if skill.location in commands else "skill")

    def _offer(self, item: Item) -> Offer:
        if not isinstance(item.record, Source):
            return self._setup.offer(item, self._agent)
        entry = self._instruction_entries.get(item.record.location)
        # The notes on the instructions say why one is not sent.
        return Offer(lost="dropped") if entry is None else Offer.sent(entry)

    @cached_property
    def _instruction_entries(self) -> dict[str, str]:
        return {file.source.location: file.entry for file in self._view.instructions.files}

    def _scope(self, item: Item) -> str:
        if item.place.path is None:
            return "builtin"
        if item.plugin in self._project_plugins:
            return "project"
        return scope_of(item.project_folder)

    @cached_property
    def _project_plugins(self) -> set[str]:
        """The plugins that only this project gets, wherever their files are."""
        return {
            item.id
            for item, offer in self.plugins
            if isinstance(item.record, Plugin)
            and item.record.scope in ("project", "local")
            and not offer.lost
        }


def catalog_row(skill: Skill, kind: Kind) -> ItemInfo:
    # By position, because keywords would add a tenth to a large listing.
    line = None
    note = skill.hidden or skill.cut
    return ItemInfo(
        kind,
        skill.id,
        skill.location,
        line,
        skill.scope,
        skill.plugin,
        skill.effect,
        skill.listed,
        skill.tokens,
        skill.characters,
        note,
    )


def _name(item: Item) -> str:
    return f"the {NOUNS[item.kind]} `{item.id}`"
