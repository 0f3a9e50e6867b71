"""A history that a host keeps as one file for each conversation."""

import os
from collections.abc import Callable, Iterable
from datetime import datetime

from skillyard.errors import FileError
from skillyard.records.history import Conversation, History, Load

# The conversation, unless it is a subagent's or never began, and its loads by their own keys.
Log = tuple[Conversation | None, dict[str, Load]]


def read_logs(paths: Iterable[str], since: float, read: Callable[[str], Log]) -> History:
    """A file that was last written before `since` is not opened."""
    history = History.empty()
    # A conversation that forks from another repeats its rows.
    loads: dict[tuple[str, float], Load] = {}
    for path in paths:
        try:
            if not os.path.isfile(path) or os.path.getmtime(path) < since:
                continue
            conversation, own_loads = read(path)
        except (FileError, OSError) as error:
            history.unread[path] = str(error)
        except (LookupError, TypeError, ValueError, AttributeError):
            # The format is the host's own, and may change with any release.
            history.unread[path] = "its format is not the known one"
        else:
            loads.update(((key, load.time), load) for key, load in own_loads.items())
            if conversation:
                history.conversations.append(conversation)
    history.loads.extend(loads.values())
    return history


def seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def text(value: object) -> str:
    """`value`, which the format promises to be text."""
    if not isinstance(value, str):
        raise TypeError(value)
    return value
