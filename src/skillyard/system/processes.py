"""Running another program: bounded in time and output, and leaving no child behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from skillyard import limits
from skillyard.system.files import read_text


class Finished(NamedTuple):
    """`stopped` names the limit that ended it, if one did."""

    status: int
    output: str
    errors: str
    stopped: str | None = None

    @property
    def complaint(self) -> str:
        last_lines = (self.errors.strip() or self.output.strip()).splitlines()[-3:]
        return self.stopped or " ".join(last_lines)[:500] or f"it exited with status {self.status}"


_running: set["subprocess.Popen[bytes]"] = set()


@contextmanager
def started(
    command: Sequence[str], cwd: str, variables: Mapping[str, str], given: str = ""
) -> Iterator[tuple["subprocess.Popen[bytes]", Callable[[], str]]]:
    """A running program, and a function that gives what it has printed. It ends with the block."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as input,
    ):
        input.write(given.encode(errors="replace"))
        input.seek(0)
        log = os.path.join(folder, "output")
        with (
            open(log, "ab") as output,
            _child(command, cwd, variables, output, output, input) as process,
        ):
            yield process, lambda: read_text(log)


def run(
    command: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    *,
    seconds: float,
    most_bytes: int = limits.FILE_BYTES,
    merge_errors: bool = False,
) -> Finished:
    # Files, unlike pipes, never block the child and are not held open by its own children.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with _child(command, cwd, variables, output, output if merge_errors else errors) as process:
            stopped = _watch(process, [output, errors], seconds, most_bytes)
        return Finished(
            process.returncode, _head(output, most_bytes), _head(errors, most_bytes), stopped
        )


@contextmanager
def _child(
    command: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    out: IO[bytes],
    err: IO[bytes],
    input: IO[bytes] | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env=variables,
        stdin=input or subprocess.DEVNULL,
        stdout=out,
        stderr=err,
        start_new_session=True,
    )
    _running.add(process)
    try:
        yield process
    finally:
        stop(process)
        _running.discard(process)


def stop_all() -> None:
    """For an interrupt, which reaches only the main thread."""
    for process in list(_running):
        stop(process)


def stop(process: "subprocess.Popen[bytes]") -> None:
    """End a process that leads its own session, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _watch(
    process: "subprocess.Popen[bytes]", files: list[IO[bytes]], seconds: float, most_bytes: int
) -> str | None:
    deadline, pause = time.monotonic() + seconds, 0.0005
    while True:
        has_ended = process.poll() is not None
        if sum(os.fstat(file.fileno()).st_size for file in files) > most_bytes:
            return f"it printed more than {most_bytes:,} bytes"
        if has_ended:
            return None
        if time.monotonic() > deadline:
            return f"it ran for more than {seconds:g} seconds"
        time.sleep(pause := min(pause * 1.5, 0.02))


def _head(file: IO[bytes], most_bytes: int) -> str:
    file.seek(0)
    return file.read(most_bytes).decode(errors="replace")
