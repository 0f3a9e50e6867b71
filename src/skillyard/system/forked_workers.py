"""Workers that are copies of this process, and so start at once."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")
_INPUTS_PER_BATCH = 8
_PARENT_POLL_SECONDS = 0.2
# Set in each worker. It is inherited through the fork, so only an input's index has to be sent.
_job: Callable[[int], Any]


def in_forked_workers(
    action: Callable[[Given], Result], inputs: Sequence[Given], count: int
) -> Iterator[Result]:
    """Only the results need to be picklable. It is safe only on Linux, with no other thread."""
    if sys.platform != "linux":
        raise NotImplementedError("workers are forked only on Linux")

    def job(index: int) -> Result:
        return action(inputs[index])

    pool = ProcessPoolExecutor(
        max_workers=count,
        mp_context=get_context("fork"),
        initializer=_start_worker,
        initargs=(job,),
    )
    try:
        # Ctrl-C waits while the workers are forked: a half-started pool cannot be shut down.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            results = pool.map(_run_job, range(len(inputs)), chunksize=_INPUTS_PER_BATCH)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    """A worker inherits its parent's file locks, so it must end if the parent is killed."""
    while os.getppid() == parent_pid:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)


def _run_job(index: int) -> Any:
    return _job(index)
