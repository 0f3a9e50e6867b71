"""Workers that are new Python processes, for where forking is not safe.

Those of `multiprocessing` will not do: they run the caller's main module again, and import from
the working folder, which may be an untrusted project.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

Given = TypeVar("Given")
Result = TypeVar("Result")
_INPUTS_PER_BATCH = 8
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def in_started_workers(
    action: Callable[[Given], Result], inputs: Sequence[Given], count: int
) -> Iterator[Result]:
    """`action`, the inputs and the results must be picklable."""
    starts = range(0, len(inputs), _INPUTS_PER_BATCH)
    batches = [inputs[start : start + _INPUTS_PER_BATCH] for start in starts]
    pickled_action = pickle.dumps(action)
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def send(batch: Sequence[Given]) -> list[Result] | None:
        worker = idle.get()
        try:
            return worker.results_of(batch)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            worker = _Worker(pickled_action)
            stack.callback(worker.stop)  # Before the threads are waited for, which this ends.
            idle.put(worker)
        for batch, results in zip(batches, threads.map(send, batches), strict=True):
            # An error ends a worker. Doing its batch here raises that error, with its traceback.
            yield from map(action, batch) if results is None else results


class _Worker:
    def __init__(self, pickled_action: bytes) -> None:
        self._unsent = pickled_action
        # A relative entry is left out, since it stands for the working folder.
        folders = filter(os.path.isabs, sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def results_of(self, batch: Sequence[Any]) -> list[Any] | None:
        """None if the worker has ended."""
        request = self._unsent + pickle.dumps(batch)
        self._unsent = b""
        try:
            self._requests.write(request)
            self._requests.flush()
            results: list[Any] = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return results

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError):  # Closing flushes, into a pipe that nobody reads any more.
            self._requests.close()
        self._process.wait()
        self._replies.close()


def serve() -> None:
    """A worker's life. It ends with an error when its input does, as when its parent is killed."""
    requests = sys.stdin.buffer
    replies = sys.stdout.buffer
    action = pickle.load(requests)
    while True:
        pickle.dump(list(map(action, pickle.load(requests))), replies)
        replies.flush()
