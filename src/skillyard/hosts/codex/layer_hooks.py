"""The hooks of Codex's layers. A linked worktree runs those of its main checkout instead."""

import os
from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.hosts.codex.config import Config, Layer, read_unchecked
from skillyard.hosts.codex.layout import HOOKS_NAME
from skillyard.hosts.codex.shapes import config_faults
from skillyard.records.items import Item
from skillyard.records.offers import Cause
from skillyard.system.paths import is_within

_INSTEAD = "in a linked worktree, Codex runs the hooks of the main checkout"


def layer_hooks(config: Config) -> Iterator[Item]:
    for layer in config.layers:
        main = _in_main_checkout(layer, config)
        if main is None:
            yield from _hooks(layer, config)
            continue
        replaced = layer._replace(held_back=Cause(_INSTEAD, Place(main.folder)))
        for item in _hooks(replaced, config):
            yield item._replace(offer=item.offer._replace(lost="shadowed"))
        # Without a folder of its own, the worktree has no layer to put them in.
        if config.reader.exists(layer.folder) and main.folder != config.home:
            yield from _hooks(main, config)


def _in_main_checkout(layer: Layer, config: Config) -> Layer | None:
    """The layer at the same place in the main checkout, if this one is in a linked worktree."""
    worktree = config.environment.worktree
    own = layer.project_folder
    if not (own and worktree and config.main_checkout and is_within(own, worktree)):
        return None
    project_folder = config.main_checkout + own.removeprefix(worktree)
    main = Layer(os.path.join(project_folder, ".codex"), project_folder, None, layer.held_back)
    settings = read_unchecked(config.reader, main.config_path)
    if settings and config_faults(settings, main.config_path):
        main = main._replace(held_back=Cause("its config has a fault", Place(main.config_path)))
    return main._replace(settings=settings)


def _hooks(layer: Layer, config: Config) -> Iterator[Item]:
    path = os.path.join(layer.folder, HOOKS_NAME)
    has_file = config.reader.exists(path) and config.environment.files.is_file(path)
    if not (has_file or layer.section("hooks")):
        return
    from skillyard.hosts.codex.hooks import HookSource

    source = HookSource.of_layer(layer, config)
    yield from source.in_table(layer.section("hooks"))
    if has_file:
        yield from source._replace(key=path).in_file(path)
