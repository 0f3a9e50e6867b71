"""The optional parts of the install."""

import sys
from importlib.util import find_spec

from skillyard.errors import SkillyardError


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the command that installs `extra`, unless all of its `modules` are present."""
    if any(find_spec(module) is None for module in modules):
        install = f'{sys.executable} -m pip install "skillyard[{extra}]"'
        message = f"this needs the `{extra}` extra, which is not installed"
        raise SkillyardError(message, code="extra_missing", help=f"run: {install}")
