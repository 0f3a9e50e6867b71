"""Takes back what OpenCode v1 writes among the user's configs whenever it starts."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from skillyard.errors import FileError
from skillyard.hosts.opencode.editor import SCHEMA_LINE
from skillyard.system.environment import Environment
from skillyard.system.writing import read_exactly, swap_text

# The host installs its helpers for plugins in each config folder.
_INSTALLED = (".gitignore", "package.json", "package-lock.json", "node_modules")


@contextmanager
def nothing_added(files: Sequence[str], environment: Environment) -> Iterator[None]:
    """Remove what the host adds beside `files`. It may be stopped halfway through its install."""
    folders = {os.path.dirname(path) for path in files}
    named = environment.variables.get("OPENCODE_CONFIG_DIR")
    own = [f for f in folders if f.endswith("opencode") and f not in environment.walk]
    own += [environment.resolve(named)] if named else []
    paths = [os.path.join(folder, name) for folder in own for name in _INSTALLED]
    absent = [path for path in paths if not os.path.lexists(path)]
    try:
        yield
    finally:
        for path in absent:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                os.remove(path)


@contextmanager
def kept_as_written(files: Sequence[str]) -> Iterator[None]:
    """v1 adds `$schema` to each config as it starts. Our question should leave no such trace."""
    before = {path: read_exactly(path) for path in files if not path.endswith(".md")}
    try:
        yield
    finally:
        for path, text in before.items():
            marked = _with_schema(text)
            if marked != text and read_exactly(path) == marked:
                with suppress(FileError):
                    swap_text(path, marked, text)


def _with_schema(text: str | None) -> str:
    if text is None:
        return f"{{\n  {SCHEMA_LINE}\n}}"
    return re.sub(r"^[\s\ufeff]*\{", lambda _: f"{{\n  {SCHEMA_LINE},", text)
