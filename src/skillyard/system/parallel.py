"""Spreads pure computation over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")
# With fewer inputs, starting the workers takes longer than they save.
_MIN_INPUTS_TO_FORK = 32
_MIN_INPUTS_TO_START = 128
_MAX_WORKERS = 8


def in_parallel(
    action: Callable[[Given], Result], inputs: Sequence[Given], *, is_picklable: bool = True
) -> Iterator[Result]:
    """The result of `action` for each input, in order. The results must be picklable.

    Unless `action` and the inputs are too, the work is spread only where this process can fork.
    """
    count = min(_cores(), _MAX_WORKERS)
    if count > 1 and len(inputs) >= _MIN_INPUTS_TO_FORK and _can_fork():
        from skillyard.system.forked_workers import in_forked_workers

        return in_forked_workers(action, inputs, count)
    if count > 1 and len(inputs) >= _MIN_INPUTS_TO_START and is_picklable and _can_start_python():
        from skillyard.system.started_workers import in_started_workers

        return in_started_workers(action, inputs, count)
    return map(action, inputs)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def _can_start_python() -> bool:
    """In a frozen or embedding program, `sys.executable` is that program."""
    return os.path.basename(sys.executable or "").lower().startswith("python")
