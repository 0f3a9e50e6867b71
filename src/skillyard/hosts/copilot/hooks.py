"""Copilot CLI's hooks: in files of their own, in the settings, and in plugins."""

import os
import shlex
import sys
from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq, overlaid
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config, Layer
from skillyard.hosts.copilot.hook_entries import EVENTS, Entry, entries, fault_in_events
from skillyard.hosts.copilot.json_files import read_or_drop
from skillyard.hosts.copilot.trust import DISTRUST
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer

_FOLDER = ".github/hooks"
# What a hook prints at these events goes into the first request.
_ADDING_EVENTS = ("sessionStart", "userPromptSubmitted", "userPromptTransformed")
_SHELLS = ("powershell", "bash") if sys.platform == "win32" else ("bash", "powershell")
# Our name for a `command` that runs only where the shell has no line of its own.
_FALLBACK = "fallback"


def hook_items(config: Config) -> Iterator[Item]:
    environment = config.environment
    is_let_in = config.trust.lets_in("REPO_HOOKS", environment.cwd)
    # The user's switch leaves the hooks of plugins running, and a project's stops them too.
    sound = [layer.settings for layer in config.hook_layers if is_let_in and not layer.fault]
    by_project = _switched_off(sound)
    by_anyone = _switched_off([config.user]) or by_project
    own = Declarations(environment, None)
    yield from _in_folder(layout.user_path(environment, "hooks"), own, by_anyone, config)
    projects = Declarations(environment, environment.project_folder_at(config.hooks_top))
    held_back = by_anyone if is_let_in else Offer.off(DISTRUST)
    folder = layout.literal_path(_FOLDER, config.hooks_top)
    yield from _in_folder(folder, projects, held_back, config)
    yield from _in_settings(config.layers[:1], by_anyone, config)
    yield from _in_settings(config.hook_layers, held_back, config)
    if config.hooks_top != config.top:
        yield from _passed_over(config)
    for plugin in config.plugins:
        declared = plugin.declarations(config.environment)
        held_back = by_project if plugin.is_on else Offer.off(plugin.offer.cause or DISTRUST)
        source = plugin.manifest.hooks()
        if isinstance(source, Map):
            yield from in_events(source, declared, held_back)
        elif source:
            yield from _in_file(source, declared, held_back, config)


def in_events(events: Map, declared: Declarations, held_back: Offer | None) -> Iterator[Item]:
    """`held_back` is what the host does with every one of them, if it runs none."""
    for entry in entries(events):
        event = EVENTS.get(entry.event, entry.event)
        group = Map.of("hooks", Seq.of([(_with_command(entry), entry.place)]), entry.place)
        group.put("matcher", entry.matcher, entry.place)
        one_event = Map.of(event, Seq.of([(group, entry.place)]), entry.place)
        for item in declared._replace(command_keys=(*_SHELLS, _FALLBACK)).hooks(one_event):
            yield _in_its_folder(item, entry, declared)._replace(offer=held_back or _offer(entry))


def _passed_over(config: Config) -> Iterator[Item]:
    """The hooks at the top, when a `.git` that is no repository sends the host elsewhere."""
    marker = Place(os.path.join(config.hooks_top, ".git"))
    reason = "the host looks for hooks only beside the nearest `.git`, which is no repository"
    off = Offer.off(Cause(reason, marker, "remove that `.git`, or move the hooks beside it"))
    declared = Declarations(config.environment, config.project_folder)
    yield from _in_folder(layout.at_top(config.environment, _FOLDER), declared, off, config)
    yield from _in_settings(config.layers[1:], off, config)


def _in_settings(layers: list[Layer], held_back: Offer | None, config: Config) -> Iterator[Item]:
    for layer in layers:
        declared = Declarations(config.environment, layer.project_folder)
        offer = Offer.dropped(layer.fault) if layer.fault else held_back
        yield from in_events(layer.settings.section("hooks"), declared, offer)


def _switched_off(layers: list[Map]) -> Offer | None:
    for settings in reversed(layers):
        if "disableAllHooks" in settings:
            cause = Cause("`disableAllHooks` is set", settings.place("disableAllHooks"))
            return Offer.off(cause) if settings["disableAllHooks"] else None
    return None


def _in_folder(
    folder: str, declared: Declarations, held_back: Offer | None, config: Config
) -> Iterator[Item]:
    parent, name = os.path.split(folder)
    for path, inside in config.reader.files(parent, (name,), deep=True):
        if path.endswith(".json") and "/." not in f"/{inside}":
            yield from _in_file(path, declared, held_back, config)


def _in_file(
    path: str, declared: Declarations, held_back: Offer | None, config: Config
) -> Iterator[Item]:
    is_plugins = declared.plugin_folder is not None
    content = read_or_drop(config.reader, path, declared.project_folder, needs_utf8=is_plugins)
    events = content.section("hooks")
    if fault := _fault_in_file(content, path):
        config.reader.drop(fault, "the host passes over the whole file")
        held_back = Offer.dropped(Cause.of(fault))
    return in_events(events, declared, held_back or _switched_off([content]))


def _fault_in_file(content: Map, path: str) -> FileError | None:
    if content.get("version", 1) != 1:
        return FileError("field_type", "`version` must be 1", content.place("version"))
    if not EVENTS.keys().isdisjoint(content) and "hooks" not in content:
        help = "put the events in an object under `hooks`"
        return FileError("field_missing", "there is no `hooks`", Place(path, 1), help)
    return fault_in_events(content.section("hooks"))


def _offer(entry: Entry) -> Offer:
    if entry.event not in EVENTS:
        return Offer.off(Cause(f"the host has no event `{entry.event}`", entry.place))
    if fault := entry.fault:
        return Offer.refused(fault)
    return Offer(entry=None if EVENTS[entry.event] in _ADDING_EVENTS else "")


def _with_command(entry: Entry) -> Map:
    """The hook with what it runs under `command`, where other hosts have it."""
    hook = overlaid(Map(), entry.settings)
    own_shell, other_shell = _SHELLS
    if "command" in hook and isinstance(hook.get(own_shell), str):
        hook.put(_FALLBACK, hook.pop("command"), hook.place("command"))
    for key in (own_shell, other_shell, "exec"):
        if "command" not in hook and isinstance(hook.get(key), str):
            value = hook.pop(key)
            hook.put("command", shlex.quote(value) if key == "exec" else value, hook.place(key))
    return hook


def _in_its_folder(item: Item, entry: Entry, declared: Declarations) -> Item:
    """A hook's `cwd` is where the paths in its command start."""
    cwd = entry.settings.get("cwd")
    if not isinstance(cwd, str):
        return item
    base = declared.plugin_folder or layout.hooks_top(declared.environment)
    folder = layout.literal_path(cwd, base)
    return item._replace(runs=tuple(r._replace(folders=(*r.folders, folder)) for r in item.runs))
