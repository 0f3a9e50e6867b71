"""Codex runs a hook only while it has the hash that the user approved in `[hooks.state]`."""

import json
import os
from hashlib import sha256
from typing import Any

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.layout import user_config
from skillyard.records.offers import Cause
from skillyard.system.environment import Environment
from skillyard.system.files import Files, unreadable
from skillyard.system.stamps import Stamps

_REVIEW = "review it with `/hooks` in Codex"
_CONTEXT_EVENTS = (
    "pre_tool_use",
    "post_tool_use",
    "session_start",
    "subagent_start",
    "user_prompt_submit",
)
_USUAL_CONTEXT_LIMIT = 2_500
_MOST_TOOL_CONTEXT = 10_000
_USUAL_SECONDS = 600
# A hook at the end of a session has one second, and three at most.
_HURRIED_EVENTS = ("session_end", "interrupt")
_MOST_HURRIED_SECONDS = 3
_GENERATED_NAMES = ("__pycache__", ".venv")
_GENERATED_ENDINGS = (".pyc", ".egg-info")
_LENGTH_BYTES = 8


def why_unapproved(state: Map, event: str, matcher: str | None, hook: Map) -> Cause | None:
    """`state` is the hook's entry in `[hooks.state]`, and `event` is spelled as in its key."""
    if "trusted_hash" not in state:
        return Cause("Codex has not been told to trust it", help=_REVIEW)
    if state["trusted_hash"] == hook_hash(event, matcher, hook):
        return None
    return Cause("it has changed since Codex trusted it", state.place("trusted_hash"), _REVIEW)


def why_changed(state: Map, plugin: str, folder: str, config: Config) -> Cause | None:
    """Approval of a plugin's hook also covers every file in the plugin."""
    try:
        current = _remembered_hash(folder, config.environment)
    except LimitError:
        return None  # Too large to compare. A hook that may run is better reported as on.
    except FileError as error:
        return Cause(f"Codex cannot check the plugin's files: {error.message}", error.place)
    approved = state.get("trusted_content_hash") or first_seen_hash(plugin, config) or current
    if approved == current:
        return None
    place = state.places.get("trusted_content_hash", state.place("trusted_hash"))
    return Cause("the plugin's files have changed since Codex trusted it", place, _REVIEW)


def hook_hash(event: str, matcher: str | None, hook: Map) -> str:
    """The hash of a hook with its defaults filled in, so that JSON and TOML give the same."""
    identity = _without_nulls({"event_name": event, "matcher": matcher})
    identity["hooks"] = [_without_nulls(_normalized(event, hook))]
    text = json.dumps(
        identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str
    )
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"


def command_of(hook: Map) -> str:
    on_windows = hook.get("commandWindows") or hook.get("command_windows")
    return str(on_windows if on_windows and os.name == "nt" else hook["command"])


def _normalized(event: str, hook: Map) -> dict[str, Any]:
    fields = {key: hook.get(key) for key in ("type", "statusMessage", "onFailure")}
    fields["timeout"] = _seconds(event, hook.get("timeout"))
    limit = hook.get("additionalContextLimit")
    if hook["type"] == "mcp_tool" and limit is not None:
        limit = min(limit or _MOST_TOOL_CONTEXT, _MOST_TOOL_CONTEXT)
    if event in _CONTEXT_EVENTS and limit != _USUAL_CONTEXT_LIMIT:
        fields["additionalContextLimit"] = limit
    if hook["type"] == "command":
        return fields | {"command": command_of(hook), "async": hook.get("async", False)}
    call = {
        "server": hook["server"],
        "tool": hook["tool"],
        "input": _with_boxed_numbers(hook.section("input")),
    }
    return fields | call


def _with_boxed_numbers(value: object) -> object:
    """A tool's input as the host's JSON library hands it to the hash."""
    if isinstance(value, dict):
        return {key: _with_boxed_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_boxed_numbers, value))
    if type(value) in (int, float):
        return {"$serde_json::private::Number": json.dumps(value)}
    return value


def _seconds(event: str, timeout: int | None) -> int:
    if event in _HURRIED_EVENTS:
        return min(timeout or 1, _MOST_HURRIED_SECONDS)
    return _USUAL_SECONDS if timeout is None else max(timeout, 1)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def first_seen_hash(plugin: str, config: Config) -> str | None:
    """An approval without a hash of the files holds for the files as Codex first saw them."""
    name = sha256(
        _counted(os.fsencode(user_config(config.environment))) + _counted(plugin.encode())
    )
    path = os.path.join(config.home, ".hook-trust", name.hexdigest())
    try:
        return config.environment.files.read(path, stamps=config.reader.stamps).decode(
            errors="replace"
        )
    except FileError:
        return None


def _remembered_hash(folder: str, environment: Environment) -> str:
    files = environment.files

    def compute(stamps: Stamps, earlier: str | None) -> str:
        return content_hash(folder, files, stamps)

    if files.differs_from_disk(folder):
        return compute(Stamps(), None)
    return environment.cache.remembered(f"codex plugin content {folder}", compute)


def content_hash(folder: str, files: Files, stamps: Stamps) -> str:
    """The hash of a plugin's names and bytes, depth first. Raises FileError at a link."""
    digest = sha256(b"codex-plugin-bundle-v1")
    pending = [""]
    while pending:
        inside = pending.pop()
        path = os.path.join(folder, inside)
        digest.update(_counted(os.fsencode(inside)))
        if files.is_link(path):
            raise FileError("unreadable", "this one is a link", Place(path))
        if files.is_folder(path):
            stamps.note(path)
            digest.update(b"directory")
            pending += [os.path.join(inside, name) for name in reversed(_source_names(path, files))]
        else:
            digest.update(b"file" + _counted(files.read(path, stamps=stamps)))
    return f"sha256:{digest.hexdigest()}"


def _source_names(folder: str, files: Files) -> list[str]:
    try:
        names = files.names(folder)
    except OSError as error:
        raise unreadable(folder, error) from None
    return [n for n in names if n not in _GENERATED_NAMES and not n.endswith(_GENERATED_ENDINGS)]


def _counted(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES, "little") + data
