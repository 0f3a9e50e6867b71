"""Runs one command, and turns its reply or its error into output and an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from skillyard.cli.console import Console
from skillyard.cli.parsing import parse_arguments
from skillyard.cli.reply import Reply, deliver
from skillyard.errors import SkillyardError, UsageError

INTERRUPTED, PIPE_CLOSED = 130, 141


def run() -> NoReturn:
    # A listing makes many small records and no garbage, so looking for it is wasted time.
    gc.set_threshold(1_000_000)
    # Unwinding stops child processes and undoes half-made changes, as it does for Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main(sys.argv[1:])
    if "atexit" not in sys.modules:
        os._exit(status)  # Output is flushed, and nothing has asked for a clean-up.
    sys.exit(status)


def main(argv: Sequence[str]) -> int:
    console = Console()
    as_json = "--json" in (argv[: argv.index("--")] if "--" in argv else argv)
    try:
        reply = _answer(argv, console)
        deliver(reply, console, as_json)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        console.tell([f"error: the output cannot be written: {error.strerror}"])
        return 1
    return 0 if reply.error is None else 2 if isinstance(reply.error, UsageError) else 1


def _answer(argv: Sequence[str], console: Console) -> Reply:
    try:
        command, arguments = parse_arguments(argv)
        reply: Reply = command.run(arguments, console)
    except SkillyardError as error:
        return Reply(error=error, diagnostics=error.diagnostics)
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
        return Reply(error=SkillyardError(problem or str(error), code="system"))
    return reply
