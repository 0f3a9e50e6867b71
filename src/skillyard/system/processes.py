"""Runs other programs, with limits on time and output, and leaves no child process behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, NamedTuple

from skillyard import limits
from skillyard.system.environment import process_variables
from skillyard.system.files import DISK

_FIRST_POLL_SECONDS = 0.0005
_MAX_POLL_SECONDS = 0.02
_COMPLAINT_LINES = 3
_COMPLAINT_CHARS = 500


class Finished(NamedTuple):
    """`stopped` names the limit that ended it, if one did."""

    status: int
    output: str
    errors: str
    stopped: str | None = None

    @property
    def complaint(self) -> str:
        """A short reason for the program's failure, for use in a message."""
        if self.stopped:
            return self.stopped
        printed = self.errors.strip() or self.output.strip()
        if not printed:
            return f"it exited with status {self.status}"
        last_lines = printed.splitlines()[-_COMPLAINT_LINES:]
        return " ".join(last_lines)[:_COMPLAINT_CHARS]


_running: set["subprocess.Popen[bytes]"] = set()


@contextmanager
def started(
    command: Sequence[str], cwd: str, variables: Mapping[str, str], given: str = ""
) -> Iterator[tuple["subprocess.Popen[bytes]", Callable[[], str]]]:
    """Start a program with `given` as its input, and stop it when the block ends.

    Yields the process, and a function that returns what it has printed so far.
    """
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        _input_file(given) as stdin,
    ):
        log = os.path.join(folder, "output")
        with (
            open(log, "ab") as output,
            _child(command, cwd, variables, stdout=output, stderr=output, stdin=stdin) as process,
        ):
            yield process, lambda: DISK.text(log)


def run(
    command: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    *,
    seconds: float,
    most_bytes: int = limits.FILE_BYTES,
    merge_errors: bool = False,
    given: str = "",
) -> Finished:
    """Run a program until it ends, or passes the limit on its time or its output."""
    # Files, unlike pipes, never block the child and are not held open by its own children.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        stderr = output if merge_errors else errors
        with (
            _input_file(given) if given else nullcontext() as stdin,
            _child(command, cwd, variables, stdout=output, stderr=stderr, stdin=stdin) as process,
        ):
            stopped = _wait(process, [output, errors], seconds, most_bytes)
        return Finished(
            status=process.returncode,
            output=_read_start(output, most_bytes),
            errors=_read_start(errors, most_bytes),
            stopped=stopped,
        )


@contextmanager
def _input_file(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(text.encode(errors="replace"))
        file.seek(0)
        yield file


@contextmanager
def _child(
    command: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    *,
    stdout: IO[bytes],
    stderr: IO[bytes],
    stdin: IO[bytes] | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env=variables,
        stdin=stdin or subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )
    _running.add(process)
    try:
        yield process
    finally:
        stop(process)
        _running.discard(process)


def stop_all() -> None:
    """Stop the programs of every thread. Ctrl-C itself reaches only the main one."""
    for process in list(_running):
        stop(process)


def stop(process: "subprocess.Popen[bytes]") -> None:
    """End a process that leads its own session, and all that it started."""
    if sys.platform == "win32":
        _stop_on_windows(process)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _stop_on_windows(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return  # taskkill finds children only through a parent that still runs.
    # By its full path, because Windows looks for a bare name in the working folder first.
    windows = process_variables().get("SYSTEMROOT", r"C:\Windows")
    taskkill = os.path.join(windows, "System32", "taskkill.exe")
    subprocess.run([taskkill, "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.kill()  # If taskkill has failed, waiting would otherwise never end.


def _wait(
    process: "subprocess.Popen[bytes]", files: list[IO[bytes]], seconds: float, most_bytes: int
) -> str | None:
    """Wait for the process to end. If it passes a limit first, return which."""
    deadline = time.monotonic() + seconds
    pause = _FIRST_POLL_SECONDS
    while True:
        # Poll before measuring, so that output written just before the end is counted.
        has_ended = process.poll() is not None
        if sum(os.fstat(file.fileno()).st_size for file in files) > most_bytes:
            return f"it printed more than {most_bytes:,} bytes"
        if has_ended:
            return None
        if time.monotonic() > deadline:
            return f"it ran for more than {seconds:g} seconds"
        pause = min(pause * 1.5, _MAX_POLL_SECONDS)
        time.sleep(pause)


def _read_start(file: IO[bytes], most_bytes: int) -> str:
    file.seek(0)
    return file.read(most_bytes).decode(errors="replace")
