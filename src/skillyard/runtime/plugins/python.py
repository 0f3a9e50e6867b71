"""Runs Python plugins: a file or an entry point, each call within the time limit."""

import asyncio
import inspect
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import partial
from threading import Lock, Thread
from types import ModuleType
from typing import Any

from skillyard import limits
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError
from skillyard.system.files import DISK

# Redirections that overlap would leave standard output pointing the wrong way.
_one_at_a_time = Lock()


def load_file(path: str) -> ModuleType:
    """Import a file by its source alone, so that nothing is written beside it or read instead."""
    module = ModuleType(f"skillyard_plugin:{path}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # A dataclass looks its own module up there.
    exec(compile(DISK.read(path), path, "exec"), vars(module))
    return module


def supervised(plugin: str, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it on a thread that can be abandoned, with its prints kept out of our results."""
    outcome: Future[Any] = Future()
    worker = Thread(target=_settle, args=(outcome, partial(function, *arguments)), daemon=True)
    with _one_at_a_time, redirect_stdout(sys.stderr):
        worker.start()
        worker.join(limits.HOOK_SECONDS)
    if not outcome.done():
        raise PluginError(plugin, f"hung for {limits.HOOK_SECONDS} seconds in {what}")
    error = outcome.exception()
    if error is None:
        return outcome.result()
    if isinstance(error, Exception):
        raise HookRaisedError(f"{type(error).__name__}: {error}") from error
    raise PluginError(plugin, f"tried to exit in {what}")


def _settle(outcome: "Future[Any]", call: Callable[[], Any]) -> None:
    try:
        result = call()
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
        outcome.set_result(result)
    except BaseException as error:
        outcome.set_exception(error)
