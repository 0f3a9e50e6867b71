"""Which name each of Gemini CLI's commands gets. In a clash none wins: all are renamed."""

import os
from collections.abc import Container, Iterable, Iterator
from itertools import chain, count
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.commands import command_for
from skillyard.errors import Place
from skillyard.formats.collation import locale_key
from skillyard.hosts.gemini.command_files import CommandFile, command_files, name_of
from skillyard.hosts.gemini.config import HOW_TO_TRUST, UNTRUSTED, Config
from skillyard.hosts.shared.items import Declarations
from skillyard.records.commands import Command
from skillyard.records.items import Item, Run, Setting
from skillyard.records.offers import Cause, Offer

if TYPE_CHECKING:
    from skillyard.core.view import View


class Claim(NamedTuple):
    """A command that asks for a name. `prefix` goes before the name in a clash."""

    name: str
    prefix: str
    command: Command
    # A skill has none.
    item: Item | None = None


def file_claims(config: Config) -> Iterator[Claim]:
    """Every command file in the host's order, those that it does not load too."""
    environment = config.environment
    held_back = Offer()
    if not config.is_trusted:
        held_back = Offer.off(Cause(UNTRUSTED, help=HOW_TO_TRUST))
    yield from _in_folder(config.home, "user.", Declarations(environment, None), Offer(), config)
    if config.project_folder:
        declared = Declarations(environment, config.project_folder)
        folder = os.path.join(config.project_folder, ".gemini")
        yield from _in_folder(folder, "workspace.", declared, held_back, config)
    for extension in sorted(config.active_extensions, key=lambda each: locale_key(each.name)):
        folder = extension.folder
        declared = Declarations(environment, extension.project_folder, extension.name, folder)
        yield from _in_folder(folder, f"{extension.name}:", declared, held_back, config)


def skill_claims(view: "View", config: Config) -> Iterator[Claim]:
    """The skills that are on. Only the terminal interface offers them as commands."""
    if view.reader.fatal or config.settings.section("skills").get("enabled") is False:
        return
    gate = view.gate(view.default_agent)
    for id, file in view.local_registry.winners.items():
        if gate.decide(id).effect != "deny":
            command = command_for(file, view)
            prefix = f"{command.plugin}:" if command.plugin else ""
            yield Claim("-".join(id.split()), prefix, command)


def settle(claims: Iterable[Claim], builtins: Iterable[str]) -> dict[str, Claim]:
    """Each claim by the name that it gets. A built-in command keeps its own."""
    holders: dict[str, Claim | None] = dict.fromkeys(builtins)
    claimed = set(holders)
    for claim in claims:
        if claim.command.skill and claim.prefix:
            holders[_free_name(claim.prefix + claim.name, holders)] = claim
        elif claim.name in claimed:
            name = _free_name(claim.prefix + claim.name, holders)
            if holder := holders.get(claim.name):
                holders[_free_name(holder.prefix + claim.name, holders)] = holder
                del holders[claim.name]
            holders[name] = claim
        else:
            claimed.add(claim.name)
            holders[claim.name] = claim
    return {name: claim for name, claim in holders.items() if claim}


def _free_name(wanted: str, taken: Container[str]) -> str:
    names = chain([wanted], (f"{wanted}{number}" for number in count(1)))
    return next(name for name in names if name not in taken)


def _in_folder(
    top: str, prefix: str, declared: Declarations, offer: Offer, config: Config
) -> Iterator[Claim]:
    folder = os.path.join(top, "commands")
    for path, file in command_files(folder, config.reader).items():
        name = name_of(path, folder)
        command = Command(
            file.prompt,
            Place(path, file.line),
            declared.project_folder,
            file.description,
            plugin=declared.plugin,
            refusal=offer.cause,
        )
        item = _item(name, command, _runs(path, file, declared))._replace(offer=offer)
        if file.fault:
            cause = Cause(file.fault, command.place, file.help)
            command = command._replace(refusal=cause)
            item = item._replace(offer=Offer.dropped(cause))
        yield Claim(name, prefix, command, item)


def _item(name: str, command: Command, runs: tuple[Run, ...]) -> Item:
    return Item(
        "command",
        name,
        command.place,
        command.project_folder,
        command,
        runs=runs,
        plugin=command.plugin,
        description=command.description,
    )


def _runs(path: str, file: CommandFile, declared: Declarations) -> tuple[Run, ...]:
    if file.is_opaque:
        return declared.unread(path).runs
    runs = [Run("shell block", text, Place(path, line), text, text) for text, line in file.blocks]
    return declared.item("command", path, Setting(None), *runs).runs if runs else ()
