"""Codex's subagents, which it calls roles: `[agents.NAME]` in a config, and files in `agents/`."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config, Layer, switched_off
from skillyard.hosts.codex.models import model_of
from skillyard.hosts.codex.role_files import RoleFile, read_role_files, require_wording
from skillyard.records.items import Item, Subagent
from skillyard.records.offers import Cause, Offer

# With the first subagent, the model is also told of the host's own, under a heading.
_HEADING_CHARS = 163
_BUILT_IN_CHARS = {"default": 28, "explorer": 1_020, "worker": 1_049}
_DEFERRED = Cause("this model finds the subagents by a tool search")


class _Role(NamedTuple):
    """`lost` is set if the host does not take it."""

    name: str
    place: Place
    layer: Layer
    description: str | None = None
    path: str | None = None
    file: RoleFile | None = None
    lost: Offer | None = None


def subagents(config: Config) -> Iterator[Item]:
    """A stronger layer's role wins, and takes what it lacks from the one that it replaces."""
    winners: dict[str, _Role] = {}
    losers = []
    for layer in config.layers:
        for role in _of_layer(layer, config):
            earlier = winners.get(role.name)
            role = _judged(role, earlier)
            if role.lost:
                losers.append(role)
                continue
            if earlier:
                losers.append(earlier._replace(lost=Offer.shadowed(role.place)))
            winners[role.name] = role
    for role in (*winners.values(), *losers):
        yield _item(role, config)


def frame_characters(listed: Collection[str]) -> int:
    return _HEADING_CHARS + sum(size for id, size in _BUILT_IN_CHARS.items() if id not in listed)


def _judged(role: _Role, earlier: _Role | None) -> _Role:
    if held_back := role.layer.held_back:
        offer = Offer.off(held_back)
        return role._replace(lost=offer._replace(lost="shadowed") if earlier else offer)
    if role.lost:
        return role
    if earlier and earlier.layer == role.layer:
        cause = Cause(f"{earlier.place} has this name already", help="rename one of them")
        return role._replace(lost=Offer.dropped(cause))
    if earlier:
        description = role.description or earlier.description
        role = role._replace(description=description, file=role.file or earlier.file)
    if not role.description:
        return role._replace(lost=Offer.dropped(Cause("it has no `description`", help="add one")))
    return role


def _of_layer(layer: Layer, config: Config) -> Iterator[_Role]:
    tables = layer.section("agents")
    names = sorted(name for name, table in tables.items() if isinstance(table, Map))
    named = {name: _config_file(tables[name], layer, config) for name in names}
    found = config.reader.files(layer.folder, ("agents",), deep=True)
    others = [path for path, _ in found if path.endswith(".toml") and path not in named.values()]
    others.sort(key=lambda path: path.split(os.sep))
    paths = [*filter(None, named.values()), *others]
    files = read_role_files(paths, config.reader) if paths else {}
    for name, its_path in named.items():
        role = _Role(name, tables.place(name), layer, None, its_path, files.get(its_path or ""))
        yield role if layer.held_back else _from_table(role, tables[name])
    for path in others:
        yield _from_file(path, files[path], layer)


def _config_file(table: Map, layer: Layer, config: Config) -> str | None:
    name = table.get("config_file")
    if not isinstance(name, str):
        return None
    return config.environment.resolve(name.replace("\0", ""), layer.folder)


def _from_table(role: _Role, table: Map) -> _Role:
    file = role.file or RoleFile()
    try:
        require_wording(table)
        file.require_sound(role.path or "")
    except FileError as error:
        return role._replace(lost=Offer.refused(error))
    description = file.description or table.get("description", "").strip()
    return role._replace(name=file.name or role.name, description=description)


def _from_file(path: str, file: RoleFile, layer: Layer) -> _Role:
    name = file.name or os.path.basename(path).removesuffix(".toml")
    role = _Role(name, Place(path), layer, file.description, path, file)
    try:
        file.require_sound(path)
    except FileError as error:
        return role._replace(lost=Offer.refused(error))
    if file.name and file.has_instructions:
        return role
    key = "developer_instructions" if file.name else "name"
    return role._replace(lost=Offer.dropped(Cause(f"it has no `{key}`", help=f"add `{key}`")))


def _offer(role: _Role, config: Config) -> Offer:
    if cause := switched_off(config.settings.section("agents"), "agents.enabled"):
        return Offer.off(cause)
    if model_of(config.settings).defers_subagents:
        return Offer(cause=_DEFERRED)
    return Offer.sent(f"{role.name}: {{\n{role.description}{_fixed_settings(role.file)}\n}}\n")


def _fixed_settings(file: RoleFile | None) -> str:
    if file is None or (file.model is None and file.effort is None):
        return ""
    model = f"model is set to `{file.model}`"
    effort = f"reasoning effort is set to `{file.effort}`"
    if file.model is not None and file.effort is not None:
        return f"\n- This role's {model} and its {effort}. These settings cannot be changed."
    return f"\n- This role's {effort if file.model is None else model} and cannot be changed."


def _item(role: _Role, config: Config) -> Item:
    record = Subagent(model=role.file.model if role.file else None)
    files = (role.path,) if role.path else ()
    # A project may name any file, and those who review an item read its files.
    if role.path and config.environment.leaves(role.layer.project_folder, role.path):
        files = ()
    item = Item("agent", role.name, role.place, role.layer.project_folder, record, files)
    return item._replace(description=role.description, offer=role.lost or _offer(role, config))
