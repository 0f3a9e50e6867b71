"""Gemini CLI's hooks: which of them run, and which can add to a request."""

import os
from collections.abc import Iterator
from functools import partial

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.gemini.config import DISTRUST, Config
from skillyard.hosts.gemini.extensions import Extension
from skillyard.hosts.gemini.strict_json import read_object
from skillyard.hosts.shared.items import Declarations, DeclaredHook
from skillyard.records.items import Hook, Item
from skillyard.records.offers import Cause, Offer

_ADDING_EVENTS = ("SessionStart", "BeforeAgent", "BeforeModel", "AfterTool")
_OTHER_EVENTS = (
    "BeforeTool",
    "BeforeToolSelection",
    "AfterModel",
    "AfterAgent",
    "Notification",
    "PreCompress",
    "SessionEnd",
)
# For these events, a matcher is compared whole with what set the event off.
_TRIGGERS = {
    "SessionStart": ("startup", "resume", "clear"),
    "SessionEnd": ("exit", "clear", "logout", "prompt_input_exit", "other"),
    "PreCompress": ("manual", "auto"),
}
_TOOL_EVENTS = ("BeforeTool", "AfterTool")


def hook_items(config: Config) -> Iterator[Item]:
    judge = _Judge(config)
    for layer, declared in config.declaring_layers():
        offer = partial(judge.offer, None)
        yield from declared._replace(hook_offer=offer).hooks(layer.section("hooks"))
    for extension in config.active_extensions:
        declared = config.declarations(extension)
        declared = declared._replace(hook_offer=partial(judge.offer, extension))
        yield from _in_extension(config, extension, declared)


def _in_extension(config: Config, extension: Extension, declared: Declarations) -> Iterator[Item]:
    path = os.path.join(extension.folder, "hooks", "hooks.json")
    try:
        content = read_object(config.reader, path, extension.project_folder)
        if content and not isinstance(content.get("hooks"), Map):
            help = 'put the events inside `{"hooks": {...}}`'
            raise FileError("field_missing", "the file has no `hooks`", Place(path, 1), help)
    except FileError as error:
        offer = Offer.dropped(Cause.of(error))
        yield declared.unread(path)._replace(kind="hook", record=Hook("", None), offer=offer)
        return
    if content:
        yield from declared.hooks(content.section("hooks"))


class _Judge:
    """It must be given the hooks in the host's order, since the first of two equal ones runs."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._first: dict[tuple[str, ...], Place] = {}
        self._disabled = {
            name: place
            for layer in config.layers
            for name, place in layer.section("hooksConfig").listed("disabled")
            if isinstance(name, str)
        }

    def offer(self, extension: Extension | None, hook: DeclaredHook) -> Offer:
        if fault := _fault(hook):
            return Offer.dropped(fault)
        command = hook.settings["command"]
        if extension:
            command = extension.filled(command, self._config.environment.cwd)
        name = str(hook.settings.get("name") or "")
        if cause := self._switch(name or command, extension) or _never_matches(hook):
            return Offer.off(cause)
        same = (hook.event, name, command)
        matcher = _matcher(hook)
        if winner := self._first.get((*same, "")) or self._first.get((*same, matcher)):
            return Offer.shadowed(winner)
        self._first[*same, matcher] = hook.settings.place("command")
        return Offer(entry=None if hook.event in _ADDING_EVENTS else "")

    def _switch(self, name: str, extension: Extension | None) -> Cause | None:
        settings = self._config.settings.section("hooksConfig")
        if not settings.get("enabled", True):
            return Cause("`hooksConfig.enabled` switches all hooks off", settings.place("enabled"))
        # That stops the user's own hooks too, but not those of extensions.
        if extension is None and not self._config.is_trusted:
            return DISTRUST
        if name in self._disabled:
            return Cause("`hooksConfig.disabled` names it", self._disabled[name])
        return None


def _fault(hook: DeclaredHook) -> Cause | None:
    events = (*_ADDING_EVENTS, *_OTHER_EVENTS)
    if hook.event not in events:
        from skillyard.hosts.shared.slips import meant

        help = meant(hook.event, events) or f"choose from {', '.join(events)}"
        return Cause("the host has no such event", help=help)
    if hook.settings.get("type") != "command":
        return Cause("its `type` is not `command`", help='set `"type": "command"`')
    command = hook.settings.get("command")
    if not (command and isinstance(command, str)):
        return Cause("it has no `command`", help="add `command`")
    return None


def _matcher(hook: DeclaredHook) -> str:
    """Empty if the hook runs on every such event."""
    matcher = (hook.matcher or "").strip()
    is_heeded = hook.event in _TRIGGERS or hook.event in _TOOL_EVENTS
    return matcher if is_heeded and matcher != "*" else ""


def _never_matches(hook: DeclaredHook) -> Cause | None:
    triggers = _TRIGGERS.get(hook.event)
    if triggers is None or _matcher(hook) in ("", *triggers):
        return None
    reason = f"its `matcher` is not exactly one of {', '.join(triggers)}, so it never runs"
    return Cause(reason, hook.settings.place("command"), "give each a group of its own")
