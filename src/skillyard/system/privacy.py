"""The one test of whether a file is private: by its name, or because git ignores it."""

import os
import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from skillyard.errors import FileError
from skillyard.system.environment import Environment
from skillyard.system.files import DISK

IGNORED = "git ignores it"
_SECRET = "such a file usually holds secrets"
_LEFT_BY_EDITOR = "it is a swap or backup file"

_SECRET_NAMES = (
    r"\.env(?:rc)?(?:[._-].*)?",  # .env-local, .envrc
    r"[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials",
    r"\.git|\.ssh|\.aws|\.gnupg",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?",  # id_rsa_work, but not id_rsa.pub
    r".+\.(?:key|p12|pfx|ppk|jks|keystore)",  # server.key
)
_EDITOR_NAMES = (
    r"\..+\.sw[a-p]|.+\.sw[op]",  # .notes.md.swp, from Vim
    r"#.+#|\.#.+",  # #notes.md#, from Emacs
    r".+(?:~|\.bak|\.orig)",  # notes.md~
)
# .env.example, .env-sample, example.env
_SAMPLE_NAME = r"(?:.*[._-])?(?:example|sample|template|dist)(?:\.env)?"
_KEY_HEADER = rb"(?m)^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\r?$"
# A file with one of these endings may be a key, or as well a certificate or a script.
_KEY_ENDINGS = ("", ".pem", ".asc")
_KEY_BYTES = 64 * 1024


def is_env_file(path: str) -> bool:
    """Whether this is a `.env` file, where people keep their secrets."""
    name = os.path.basename(path).lower()
    is_sample = name.endswith((".example", ".sample", ".template"))
    return name.endswith(".env") or (".env." in name and not is_sample)


@lru_cache(maxsize=1024)  # Most skills use the same few names.
def private_name(name: str) -> str | None:
    """Why a file or folder of this name is private. None if the name does not say so."""
    name = name.lower()
    if re.fullmatch("|".join(_EDITOR_NAMES), name):
        return _LEFT_BY_EDITOR
    if re.fullmatch(_SAMPLE_NAME, name):
        return None
    if is_env_file(name) or re.fullmatch("|".join(_SECRET_NAMES), name):
        return _SECRET
    return None


def private_files(
    folders: Mapping[str, Collection[str]],
    main_name: str | None,
    environment: Environment,
    *,
    is_copying: bool = False,
) -> dict[str, str]:
    """Why each private file is private. `folders` has the paths to judge below each real folder.

    A rule of git's that ignores a folder's main file ignores that folder as a whole, so it makes
    no file there private. Outside a repository, ignore files count only if `is_copying`.
    Raises SkillyardError if git cannot answer.
    """
    reasons = {}
    undecided: dict[str, list[str]] = {}
    for folder, paths in folders.items():
        for path in paths:
            if reason := _by_name(path, folder) or _by_content(path):
                reasons[path] = reason
            else:
                undecided.setdefault(folder, []).append(path)
    if undecided:
        from skillyard.system.ignoring import Ignoring

        ignoring = Ignoring(environment, needs_repository=not is_copying)
        reasons.update(dict.fromkeys(ignoring.among(undecided, main_name), IGNORED))
    return reasons


def _by_name(path: str, folder: str) -> str | None:
    names = path.removeprefix(folder + os.sep).split(os.sep)
    return next(filter(None, map(private_name, names)), None)


def _by_content(path: str) -> str | None:
    _, ending = os.path.splitext(path)
    if ending.lower() not in _KEY_ENDINGS or os.path.islink(path):
        return None
    try:
        data = DISK.read(path, _KEY_BYTES)
    except FileError:
        return None  # It is too large for a key, or cannot be handed on anyway.
    return "it is a private key" if re.search(_KEY_HEADER, data) else None
