"""Which texts a change to other files can give another finding: those that name what changed."""

import os
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from skillyard.features.check.references.makefiles import bears_on_targets
from skillyard.features.check.references.packages import MANAGERS, bears_on_scripts

# With more names than this, searching each text for them is no quicker than checking it.
_MOST_NAMES = 200
# A link may spell any other name in many ways.
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)


def bears_on_tasks(name: str) -> bool:
    """Whether the content of a file with this name matters, and not only that it is there."""
    return bears_on_scripts(name) or bears_on_targets(name)


class Exposure:
    """`paths` have come, gone or changed their type, or bear on tasks and were edited."""

    def __init__(self, paths: Iterable[str]) -> None:
        names = {os.path.basename(path) for path in paths}
        self._is_total = not _can_be_searched_for(names)
        self._words = {name.lower() for name in names}
        # As in an import, `lib/db` and `lib/db.js` may both mean `lib/db.ts`.
        self._words |= {f"/{os.path.splitext(word)[0]}" for word in self._words}
        if any(map(bears_on_tasks, names)):
            self._words |= {*MANAGERS, "make"}

    def covers(self, text: str) -> bool:
        if self._is_total or not self._words:
            return self._is_total
        plain = unquote(text).replace("\\", "").lower()
        return any(word in plain and _has_whole(word, plain) for word in self._words)


def _can_be_searched_for(names: Collection[str]) -> bool:
    # A new `.git` takes a whole folder out of the project.
    is_plain = all(map(_PLAIN_NAME.fullmatch, names)) and ".git" not in names
    return is_plain and len(names) <= _MOST_NAMES


def _has_whole(word: str, text: str) -> bool:
    return bool(re.search(rf"{re.escape(word)}(?![a-z0-9])", text))
