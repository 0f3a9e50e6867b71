"""Claude Code's hooks: which of them run, and which can add to every request."""

import re
from collections.abc import Iterator
from functools import partial

from skillyard.errors import Place
from skillyard.formats import shapes
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.hook_shapes import GROUP, HOOK
from skillyard.hosts.shared.items import Declarations, DeclaredHook
from skillyard.records.items import Hook, Item
from skillyard.records.offers import Cause, Offer

_EVENTS = """ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged
    InstructionsLoaded Interrupt MessageDisplay Notification PermissionDenied PermissionRequest
    PostCompact PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact
    PreModelSwitch PreSkillShellCommand PreToolUse SessionEnd SessionStart Setup Stop StopFailure
    SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle UserPromptExpansion
    UserPromptSubmit WorktreeCreate WorktreeRemove"""
EVENTS = frozenset(_EVENTS.split())
_LIST_OF_NAMES = r"[\w|, -]+"  # startup|clear
_NOT_AT_START = Cause("its matcher leaves out a new session")


class Hooks:
    def __init__(self, config: Config) -> None:
        self._config = config
        # The hooks of the settings so far. The host runs a repeated one once.
        self._seen: dict[tuple[str, str | None, str], Place] = {}

    def of(self, events: Map, declared: Declarations, held: Offer | None = None) -> Iterator[Item]:
        """`held` is the offer of each hook, if something other than the hook decides it."""
        if events:
            offer = partial(self._offer, declared, held)
            yield from declared._replace(hook_offer=offer).hooks(events)
            yield from _misshapen(events, declared) if held is None else ()

    def switched_off(self, place: Place) -> Offer | None:
        """Only the managed settings can switch off their own hooks."""
        *_, managed = self._config.layers
        is_managed = place.path == self._config.layout.managed_settings
        settings = managed.settings if is_managed else self._config.settings
        if settings.get("disableAllHooks"):
            reason = "`disableAllHooks` switches it off"
            return Offer.off(Cause(reason, settings.place("disableAllHooks")))
        return None

    def _offer(self, declared: Declarations, held: Offer | None, hook: DeclaredHook) -> Offer:
        place = next(iter(hook.settings.places.values()), Place(declared.path))
        if held:
            return held
        if hook.event not in EVENTS:
            from skillyard.hosts.shared.slips import meant

            help = meant(hook.event, EVENTS) or "correct the event's name, whose case counts"
            return Offer.dropped(Cause("the host has no such event", help=help))
        if not HOOK.accepts(hook.settings):
            return Offer.dropped(Cause(f"it is not {HOOK.expected}", help="add what it lacks"))
        if off := self.switched_off(place):
            return off
        key = (hook.event, hook.matcher, repr(hook.settings))
        if not declared.plugin and key in self._seen:
            return Offer.shadowed(self._seen[key])
        self._seen.setdefault(key, place)
        return _running(hook)


def _running(hook: DeclaredHook) -> Offer:
    """Other events add context too, but only when they happen."""
    if hook.event == "SessionStart" and not _matches(hook.matcher, "startup"):
        return Offer(cause=_NOT_AT_START)
    return Offer(entry=None) if hook.event in ("SessionStart", "UserPromptSubmit") else Offer()


def _matches(matcher: str | None, subject: str) -> bool:
    if matcher is None or matcher == "*":
        return True
    if re.fullmatch(_LIST_OF_NAMES, matcher):
        return subject in re.split(r"[|, ]+", matcher)
    from skillyard.formats.regex import could_take_long

    if could_take_long(matcher, subject):
        return True  # The answer then says that the hook could add to it.
    try:
        return bool(re.search(matcher, subject))
    except (re.error, OverflowError, RecursionError):
        return False


def _misshapen(events: Map, declared: Declarations) -> Iterator[Item]:
    """A hook that is written without its group is a common slip, and the host skips it."""
    for event, groups, place in events.entries():
        if event in EVENTS and groups is not None:
            shape = shapes.list_of(GROUP)
            for fault in shapes.faults(groups, shape, place, f"hooks.{event}"):
                help = 'write it as `[{"hooks": [{"type": "command", "command": "..."}]}]`'
                offer = Offer.dropped(Cause(fault.message, fault.place, help))
                item = Item("hook", event, fault.place, declared.project_folder, Hook(event, None))
                yield item._replace(plugin=declared.plugin, offer=offer)
