"""Recognises the paths that look like a setting or a start-up file, and that nothing loads."""

import os
import re

from skillyard.features.audit.agent_patterns import SETTINGS_FILE
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.sensitive_paths import STARTUP_FILE

_LOADED_BY_NAME = r"(?:\.\w*(?:rc|profile|zshenv)|\.fish|\.jsonc?|\.toml)\}?"
_DATE = r"(?: \+%\S+)?"  # All that is known of $(date -u +%F).
_BACKUP_ENDING = rf"[._-](?:\w+-)?(?:bak|backup|orig|old|example)\b[^/ ]*{_DATE}$"
_BACKUP = re.compile(_LOADED_BY_NAME + _BACKUP_ENDING)
_DRAFT = re.compile(rf"{_LOADED_BY_NAME}\.[^/ ]*(?:te?mp|new|\$\$)[^/ ]*$")
_IN_TEMPORARY_FOLDER = re.compile(r"(?:/tmp|\$\{?TMPDIR\}?)/(?!.*\.\.)\S*$")
_MAKES_TEMPORARY_FOLDER = re.compile(r"(?i)mkd?temp|te?mp_?(?:dir|path)|TemporaryDirectory")
_OUTSIDE_TEST = re.compile(r"~|\bHOME\b|USERPROFILE|homedir|^/(?:home|Users|root|etc|var)/")
_MOVES_HOME = re.compile(r"(?m)^\s*(?:export )?HOME=")


def is_backup(path: str) -> bool:
    return bool(_BACKUP.search(path)) and not _is_in_loaded_folder(path)


def is_scratch(collector: Collector, path: str) -> bool:
    # In shell, the `mv` that puts a draft in place is a finding of its own.
    if collector.shell_depth and _DRAFT.search(path) and not _is_in_loaded_folder(path):
        return True
    return bool(_IN_TEMPORARY_FOLDER.match(path)) or _is_in_test_folder(collector, path)


def _is_in_loaded_folder(path: str) -> bool:
    """In a folder such as /etc/profile.d, a file may run whatever it is called."""
    folder = os.path.dirname(path) + "/"
    return bool(STARTUP_FILE.search(folder) or SETTINGS_FILE.search(folder))


def _is_in_test_folder(collector: Collector, path: str) -> bool:
    """Whether a test has a folder of its own, and nothing ties `path` to the user's real home."""
    if not collector.is_test:
        return False
    if not path.startswith("$") and not _MAKES_TEMPORARY_FOLDER.search(collector.text):
        return False
    return not _OUTSIDE_TEST.search(path) or bool(_MOVES_HOME.search(collector.text))
