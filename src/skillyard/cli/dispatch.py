"""Runs one command, and turns its reply or its error into output and an exit status."""

import sys
from collections.abc import Sequence
from itertools import takewhile

from skillyard.cli import streams
from skillyard.cli.console import Console
from skillyard.cli.interrupts import is_interrupt
from skillyard.cli.parsing import parse_arguments
from skillyard.cli.reply import Reply, deliver
from skillyard.errors import SkillyardError, UsageError
from skillyard.system.environment import process_variables

DONE = 0
FAILED = 1
WRONG_USAGE = 2
# What a shell reports for a program that SIGPIPE ended.
PIPE_CLOSED = 141


def dispatch(argv: Sequence[str]) -> int:
    streams.prepare()
    console = Console()
    try:
        reply = _answer(argv, console)
    except BrokenPipeError:
        streams.discard(sys.stdout)
        return PIPE_CLOSED
    except OSError as error:
        streams.discard(sys.stdout)
        console.tell([f"error: the output cannot be written: {error.strerror}"])
        return FAILED
    if reply.error is None:
        return DONE
    return WRONG_USAGE if isinstance(reply.error, UsageError) else FAILED


def _answer(argv: Sequence[str], console: Console) -> Reply:
    """Run the command and deliver its reply. Raises OSError only if the output fails."""
    # The arguments may not parse, and that error has to be JSON too.
    as_json = "--json" in takewhile(lambda word: word != "--", argv)
    try:
        reply = _run(argv, console)
        deliver(reply, console, as_json)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in a compiled library is not an `Exception`.
        failure = _explain(error)
        reply = Reply(error=failure, diagnostics=failure.diagnostics)
        deliver(reply, console, as_json)
    return reply


def _run(argv: Sequence[str], console: Console) -> Reply:
    if "_ARGCOMPLETE" in process_variables():
        from skillyard.cli.completer import complete

        complete()
    command, arguments = parse_arguments(argv)
    reply: Reply = command.run(arguments, console)
    return reply


def _explain(error: BaseException) -> SkillyardError:
    """The error to show for an exception. Raises it again if there is nothing to show."""
    if isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        return _explain(error.exceptions[0])
    if isinstance(error, SkillyardError):
        return error
    if isinstance(error, BrokenPipeError) or is_interrupt(error):
        raise error
    if isinstance(error, OSError):
        problem = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
        return SkillyardError(problem or str(error), code="system")
    from skillyard.cli.crash_log import report_crash

    return report_crash(error)
