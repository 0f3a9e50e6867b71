"""Runs JavaScript plugins in one long-lived Bun or Node process."""

import json
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError
from skillyard.system.environment import Environment
from skillyard.system.processes import stop
from skillyard.system.shells import shell_path

_BRIDGE = os.path.join(os.path.dirname(__file__), "bridge", "main.mjs")
# Plugins and their children print too, so the bridge's own lines start with this.
_MARKER = b"\x1e"


class Bridge:
    """`on_note` gets a level and a message for everything that a plugin logs or prints."""

    def __init__(
        self, environment: Environment, plugin: str, on_note: Callable[[str, str], None]
    ) -> None:
        runtimes = [*environment.programs("bun"), *environment.programs("node")]
        if not runtimes:
            raise PluginError(plugin, "is JavaScript, which needs Bun or Node", "install either")
        shell = ""
        with suppress(SkillyardError):  # Few plugins need one, and the bridge tells those that do.
            shell = shell_path(environment)
        # Bun would run the `bunfig.toml` of the folder that it starts in.
        self._process = subprocess.Popen(
            [runtimes[0], _BRIDGE, environment.cwd, environment.worktree or os.sep, shell],
            cwd=os.path.dirname(_BRIDGE),
            env=environment.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._on_note = on_note
        self._last_plugin = plugin  # It gets the blame for a crash that names no plugin.
        self._answers: SimpleQueue[dict[str, Any]] = SimpleQueue()
        for stream in (self._process.stdout, self._process.stderr):
            Thread(target=self._listen, args=(stream,), daemon=True).start()

    def ask(self, plugin: str, what: str, seconds: float | None = None, **request: Any) -> Any:
        """Raises HookRaisedError if its code threw, and PluginError if it cannot answer."""
        self.require_alive()
        self._last_plugin = plugin
        self._send({"plugin": plugin, **request})
        seconds = seconds or limits.HOOK_SECONDS
        try:
            answer = self._answers.get(timeout=seconds)
        except Empty:
            self.close()
            raise PluginError(plugin, f"hung for {seconds:g} seconds in {what}") from None
        if "crash" in answer:
            raise self._crashed(answer)
        if "error" in answer:
            raise HookRaisedError(answer["error"])
        return answer.get("result")

    def require_alive(self) -> None:
        """Between requests, the only message that can be waiting is that of a crash."""
        if not self._answers.empty():
            raise self._crashed(self._answers.get())

    def close(self) -> None:
        stop(self._process)
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _send(self, request: dict[str, Any]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # If it has died, the listener says so.
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def _crashed(self, answer: dict[str, Any]) -> PluginError:
        self._answers.put(answer)  # It stays dead for whoever asks next.
        plugin = answer.get("plugin") or self._last_plugin
        return PluginError(plugin, f"crashed: {answer.get('crash')}")

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._receive(line)
        if stream is self._process.stdout:
            self._answers.put({"crash": "its process ended"})

    def _receive(self, line: bytes) -> None:
        # A plugin may print without a newline, so one line can hold its text and a message too.
        printed, _, encoded = line.partition(_MARKER)
        if printed.strip():
            self._on_note("log", printed.decode(errors="replace").rstrip())
        try:
            message = json.loads(encoded)
        except ValueError:
            return  # The line holds no message.
        if "note" in message:
            self._on_note(message["level"], message["note"])
        else:
            self._answers.put(message)
