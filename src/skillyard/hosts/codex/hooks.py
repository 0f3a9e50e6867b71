"""Codex's hooks: those of each layer and plugin, and whether it would run each one."""

import os
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.codex import hook_trust
from skillyard.hosts.codex.config import Config, Layer, switched_off
from skillyard.hosts.codex.declarations import declarations
from skillyard.hosts.codex.json_files import read_object
from skillyard.hosts.codex.manifest import USUAL_HOOKS, Manifest
from skillyard.hosts.codex.shapes import EVENTS, hooks_file_faults
from skillyard.hosts.shared.items import Declarations, DeclaredHook
from skillyard.records.items import Hook, Item
from skillyard.records.offers import Cause, Offer
from skillyard.system.paths import relative

_ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")
_WITHOUT_MATCHER = ("Interrupt", "PostModelRequest", "PreModelRequest", "Stop", "UserPromptSubmit")
_CANNOT_BLOCK = ("PostModelRequest", "PreModelRequest", "SessionEnd")
_PLAIN_MATCHER = r"\*|[\w|]*"  # `*`, or Edit|Write
_LOOKAROUND = r"\(\?<?[=!]"
# What Python's expressions and the host's both refuse. Each takes some that the other does not.
_COMMON_ERRORS = (
    "nothing to repeat",
    "missing )",
    "unbalanced paren",
    "unterminated character set",
)


class HookSource(NamedTuple):
    """One file or table of hooks. `key` is the host's name for it in `[hooks.state]`."""

    config: Config
    declared: Declarations
    key: str
    held_back: Cause | None = None

    @classmethod
    def of_layer(cls, layer: Layer, config: Config) -> "HookSource":
        declared = declarations(config, layer.project_folder)
        return cls(config, declared, layer.config_path, layer.held_back)

    def in_table(self, events: Map) -> Iterator[Item]:
        if self.held_back:
            offer = Offer.off(self.held_back)
            return self.declared._replace(hook_offer=lambda hook: offer).hooks(events)
        return self.declared._replace(hook_offer=partial(self._offer, events)).hooks(events)

    def in_file(self, path: str) -> Iterator[Item]:
        try:
            content = read_object(self.config.reader, path, once=("hooks", "description"))
            if errors := hooks_file_faults(content, Place(path, 1)):
                raise errors[0]
        except FileError as error:
            return self._in_broken_file(path, error)
        return self.in_table(content.section("hooks"))

    def _in_broken_file(self, path: str, error: FileError) -> Iterator[Item]:
        """One item tells of the fault. What the file would run is still there to be reviewed."""
        cause = self.held_back or Cause.of(error)
        lost = Offer("deny", cause=cause, lost="shadowed")
        yield from self.declared._replace(hook_offer=lambda hook: lost).hooks_file(path)
        name = os.path.basename(path)
        item = Item("hook", name, Place(path), self.declared.project_folder, Hook("", None))
        offer = lost if self.held_back else Offer.refused(error)
        yield item._replace(plugin=self.declared.plugin, offer=offer)

    def _offer(self, events: Map, hook: DeclaredHook) -> Offer:
        if cause := _why_skipped(hook):
            return Offer.dropped(cause)
        if cause := self.config.feature_off("hooks", "codex_hooks") or self._why_off(events, hook):
            return Offer.off(cause)
        return Offer(entry=None if hook.event in _ADD_CONTEXT else "")

    def _why_off(self, events: Map, hook: DeclaredHook) -> Cause | None:
        event = EVENTS[hook.event]
        group, index = hook.position
        # A project cannot approve its own hooks.
        states = self.config.own.section("hooks").section("state")
        state = states.section(f"{self.key}:{event}:{group}:{index}")
        # An empty matcher has another hash than none.
        matcher = (
            None if hook.event in _WITHOUT_MATCHER else events[hook.event][group].get("matcher")
        )
        cause = switched_off(state) or hook_trust.why_unapproved(
            state, event, matcher, hook.settings
        )
        plugin = self.declared.plugin
        folder = self.declared.plugin_folder
        if cause or not (plugin and folder):
            return cause
        return hook_trust.why_changed(state, plugin, folder, self.config)


def plugin_hooks(plugin: str, manifest: Manifest, config: Config) -> Iterator[Item]:
    """The hooks that the manifest names or holds. Without any that are sound, the usual file's."""
    declared = declarations(config, None, plugin, manifest.folder)

    def source(name: str) -> HookSource:
        return HookSource(config, declared, f"{plugin}:{name}")

    if inline := _inline_files(manifest):
        for index, content in enumerate(inline):
            yield from source(f"plugin.json#hooks[{index}]").in_table(content.section("hooks"))
        return
    paths = [path for path, _ in manifest.paths("hooks")]
    usual = manifest.resolve(USUAL_HOOKS)
    if not paths and not manifest.is_standard and config.reader.exists(usual):
        paths = [usual]
    for path in paths:
        yield from source(relative(path, manifest.folder)).in_file(path)


def _inline_files(manifest: Manifest) -> list[Map]:
    written = manifest.fields.get("hooks")
    files: list[Any] = written if isinstance(written, list) else [written]
    place = Place(manifest.path)
    return [] if any(hooks_file_faults(content, place) for content in files) else files


def _why_skipped(hook: DeclaredHook) -> Cause | None:
    settings = hook.settings
    if hook.event not in EVENTS:
        from skillyard.hosts.shared.slips import meant

        return Cause(f"Codex has no event `{hook.event}`", help=meant(hook.event, EVENTS))
    if hook.event not in _WITHOUT_MATCHER and not _is_valid(hook.matcher or ""):
        return Cause("its matcher is not a regular expression that Codex takes", help="correct it")
    if settings.get("onFailure") == "block" and (
        settings.get("async") or hook.event in _CANNOT_BLOCK
    ):
        return Cause("it cannot block, but `onFailure` asks it to", help="delete `onFailure`")
    if settings["type"] == "command":
        return None if hook_trust.command_of(settings).strip() else Cause("its command is empty")
    if settings["type"] != "mcp_tool" or hook.event == "SessionEnd":
        return Cause(f"Codex runs no `{settings['type']}` hook on this event", help="use a command")
    if not (settings["server"].strip() and settings["tool"].strip()):
        return Cause("its `server` or `tool` is empty")
    return None


def _is_valid(matcher: str) -> bool:
    if re.fullmatch(_PLAIN_MATCHER, matcher):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(matcher)
    except re.error as error:
        return not error.msg.startswith(_COMMON_ERRORS)
    except (OverflowError, RecursionError):
        return False
    return not re.search(_LOOKAROUND, matcher)
