"""The process: how it starts, how it takes Ctrl-C, and how it ends.

Ctrl-C prints a traceback until `run` has set its hooks. So the top of this file imports only what
Python has already loaded, and the rest is imported afterwards.
"""

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Sequence
    from types import TracebackType
    from typing import NoReturn
else:
    import _signal as signal  # The same calls, without the enums that make `signal` slow to import.


def run() -> "NoReturn":
    """The `skillyard` command."""
    sys.excepthook = _hide_interrupt
    sys.unraisablehook = _repeat_interrupt
    import gc

    # A listing makes many small records and no garbage, so looking for it is wasted time.
    gc.set_threshold(1_000_000)
    # Unwinding stops child processes and undoes half-made changes, as it does for Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = main(sys.argv[1:])
    finally:
        # Nothing is left to unwind, so a signal during Python's shutdown simply ends the process.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if "atexit" not in sys.modules:
        os._exit(status)  # Output is flushed, and nothing has asked for a clean-up.
    sys.exit(status)


def main(argv: "Sequence[str]") -> int:
    """Run one command, and return its exit status."""
    from skillyard.cli.interrupts import INTERRUPTED, is_interrupt

    try:
        from skillyard.cli.dispatch import dispatch

        return dispatch(argv)
    except BaseException as error:
        if is_interrupt(error):
            return INTERRUPTED
        raise


def _hide_interrupt(
    kind: type[BaseException], error: BaseException, traceback: "TracebackType | None"
) -> None:
    """Keep quiet about a Ctrl-C that came before or after `main`."""
    if not isinstance(error, KeyboardInterrupt):
        sys.__excepthook__(kind, error, traceback)


def _repeat_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finalizer, and every import runs one."""
    if issubclass(unraisable.exc_type, KeyboardInterrupt):
        # Sent from this thread, it would land in this very hook and be dropped again.
        _thread.start_new_thread(_thread.interrupt_main, ())
    else:
        sys.__unraisablehook__(unraisable)
