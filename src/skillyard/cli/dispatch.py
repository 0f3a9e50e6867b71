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
    except BaseException as error:  # A panic in a compiled library is not an `Exception`.
        reply = _reply_for(error)
    try:
        deliver(reply, console, as_json)
    except OSError:
        raise
    except Exception as error:  # The text is made only now, and that can fail too.
        reply = _reply_for(error)
        deliver(reply, console, as_json)
    return reply


def _run(argv: Sequence[str], console: Console) -> Reply:
    if "_ARGCOMPLETE" in process_variables():
        from skillyard.cli.completer import complete

        complete()
    command, arguments = parse_arguments(argv)
    reply: Reply = command.run(arguments, console)
    return reply


def _reply_for(error: BaseException) -> Reply:
    """The reply that reports an exception. Raises it again if there is nothing to report."""
    if isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        return _reply_for(error.exceptions[0])
    if isinstance(error, SkillyardError):
        return Reply(error=error, diagnostics=error.diagnostics)
    if isinstance(error, SystemExit | BrokenPipeError) or is_interrupt(error):
        raise error
    if isinstance(error, OSError):
        problem = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
        return Reply(error=SkillyardError(problem or str(error), code="system"))
    from skillyard.cli.crash_log import report_crash

    return Reply(error=report_crash(error))
