"""Spreads pure computation over the machine's cores."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")
_WORTH_WORKERS = 32
_MOST_WORKERS = 8
_job: Callable[[int], Any]


def in_parallel(action: Callable[[Given], Result], inputs: Sequence[Given]) -> Iterator[Result]:
    """The results in order. They must pickle; `action` need not.

    Workers are forked, which is safe only on Linux and with no other thread. A spawned one would
    run the caller's main module again, so elsewhere the work stays in this process.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if cores < 2 or len(inputs) < _WORTH_WORKERS or threading.active_count() > 1:
        yield from map(action, inputs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    def job(number: int) -> Result:
        return action(inputs[number])

    pool = ProcessPoolExecutor(min(cores, _MOST_WORKERS), get_context("fork"), _take_on, (job,))
    try:
        yield from pool.map(_work, range(len(inputs)), chunksize=8)
    finally:
        pool.shutdown(cancel_futures=True)


def _take_on(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report.
    threading.Thread(target=_leave_with_parent, args=[os.getppid()], daemon=True).start()


def _leave_with_parent(parent: int) -> None:
    """A worker holds its parent's locks, so it must not outlive a kill."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _work(number: int) -> Any:
    return _job(number)
