"""The log of an exception that Skillyard did not expect."""

import os
import platform
import sys
import time
import traceback

from skillyard.errors import SkillyardError
from skillyard.formats.printable import printable_block
from skillyard.formats.secrets import masked
from skillyard.system.environment import Environment
from skillyard.system.writing import PRIVATE, replace_file
from skillyard.version import __version__


def report_crash(error: BaseException) -> SkillyardError:
    """Write the log, and return a short error that points to it."""
    # The exception's own text may quote a secret from a config, so only the private log has it.
    message = f"Skillyard failed unexpectedly ({type(error).__name__})"
    try:
        path = _write_log(error)
        help = f"this is a bug; please report it, with the log in {path}"
    except OSError as problem:
        help = f"this is a bug, and its log could not be written: {problem}"
    return SkillyardError(message, code="internal_error", help=help)


def _write_log(error: BaseException) -> str:
    # The working folder may be gone, and the state folder does not depend on it.
    folder = Environment.capture(cwd=os.sep).own_folder("STATE")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    path = os.path.join(folder, "crash.log")
    replace_file(path, _log_text(error).encode(errors="backslashreplace"), PRIVATE)
    return path


def _log_text(error: BaseException) -> str:
    details = "".join(traceback.format_exception(error))
    return (
        f"Time: {time.strftime('%Y-%m-%d %H:%M:%S %z')}\n"
        f"Skillyard: {__version__}\n"
        f"Python: {platform.python_version()} ({sys.executable})\n"
        f"Platform: {platform.platform()}\n"
        f"\n{printable_block(masked(details))}"
    )
