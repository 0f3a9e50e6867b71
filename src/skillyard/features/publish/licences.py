"""A skill's licence, and whether its words forbid passing the skill on. English only."""

import os
import re
from functools import cache
from typing import NamedTuple

from skillyard.formats.bundle import Bundle, File
from skillyard.formats.tree import Map
from skillyard.system.bundles import read_file
from skillyard.system.paths import ancestors

_FILE_NAME = r"(?i)(?:licen[sc]e|copying|eula)(?:\.(?:txt|md))?"
_NAME_CHARS = 200
# Each of these lets anyone pass copies on, although its text may also say what one may not do.
# `{}` is for the version that follows the phrase.
_OPEN_LICENCES = {
    "sil open font license": "SIL Open Font License",
    "permission is hereby granted, free of charge": "MIT",
    "redistribution and use in source and binary forms": "BSD",
    "permission to use, copy, modify, and/or distribute": "ISC",
    r"apache license,? version (\d\.\d)": "Apache {}",
    r"mozilla public license,? version (\d\.\d)": "MPL {}",
    r"gnu affero general public license,? version (\d)": "AGPL {}",
    r"gnu lesser general public license,? version (\d(?:\.\d)?)": "LGPL {}",
    r"gnu general public license,? version (\d)": "GPL {}",
    r"cc0 (\d\.\d)": "CC0 {}",
    "free and unencumbered software released into the public domain": "Unlicense",
}
_OPEN_NAME = (
    r"\b(?:mit|bsd|isc|apache|[al]?gpl|mpl|cc[- ]by|cc0|creative commons|public licen[sc]e)\b"
)
_PASS_ON = r"\b(?:(?:re)?distribut|republish|reproduc)\w*"
_MAY_NOT = r"\b(?:(?:may|must|shall|do) not|not (?:permitted|allowed) to|not for|no)\b"
_IS_BANNED = r"\b(?:prohibited|forbidden|not (?:permitted|allowed)|requires? [^.]*permission)\b"
_SAME_SENTENCE = r"[^.]{0,300}?"
_PROHIBITION = f"{_MAY_NOT}{_SAME_SENTENCE}{_PASS_ON}|{_PASS_ON}{_SAME_SENTENCE}{_IS_BANNED}"
# UNLICENSED is npm's word for no licence at all. The Unlicense is another thing.
_RESERVATION = r"\b(?:proprietary|unlicensed|all rights reserved|internal use only)\b"
_GRANT = rf"\b(?:grants?|granted|may|free to)\b{_SAME_SENTENCE}{_PASS_ON}|{_OPEN_NAME}"


class Licence(NamedTuple):
    """`file` is the name of its text among the skill's files, or else `inherited` is that text.

    `restriction` says what forbids passing the skill on.
    """

    name: str | None
    file: str | None
    inherited: File | None
    restriction: str | None


class Licences:
    """Those of the skills below `top`, which is their repository or else the published folder."""

    def __init__(self, top: str) -> None:
        self._top = top
        # Thousands of skills may share one folder's file.
        self._in_folder = cache(_file_in)
        self._reading = cache(_reading)

    def of(self, folder: str, files: Bundle, fields: Map, *, is_own: bool) -> Licence:
        """A skill that was installed from elsewhere is not under its repository's licence."""
        field = fields.get("license")
        declared = " ".join(field.split())[:_NAME_CHARS] if isinstance(field, str) else ""
        texts = {name: files[name] for name in sorted(files) if re.fullmatch(_FILE_NAME, name)}
        inherited = self._above(folder) if is_own and not texts else None
        readings = {f"`{name}`": self._reading(file.data) for name, file in texts.items()}
        if inherited:
            reading = self._reading(inherited.data)
            # A skill that names an open licence is not under a different one of its repository.
            if _is_open(declared) and reading.name.lower() not in declared.lower():
                inherited = None
            else:
                readings["its repository's licence"] = reading
        names = (declared, *(reading.name for reading in readings.values()))
        readings["its `license` field"] = self._reading(declared.encode())
        restrictions = (
            f"{where} {r.restriction}" for where, r in readings.items() if r.restriction
        )
        name = next(filter(None, names), None)
        return Licence(name, next(iter(texts), None), inherited, next(restrictions, None))

    def _above(self, folder: str) -> File | None:
        _, *above = ancestors(folder, self._top)
        return next(filter(None, map(self._in_folder, above)), None)


class _Reading(NamedTuple):
    name: str
    restriction: str | None


def _file_in(folder: str) -> File | None:
    """A link is passed over, since it could lead to any of the user's files."""
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if re.fullmatch(_FILE_NAME, name) and os.path.isfile(path) and not os.path.islink(path):
            return read_file(path)
    return None


def _reading(data: bytes) -> _Reading:
    text = re.sub(r"[*_#=]", "", data.decode("utf-8-sig", "replace"))
    words = " ".join(text.lower().split())
    for phrase, name in _OPEN_LICENCES.items():
        if found := re.search(phrase, words):
            return _Reading(name.format(*found.groups()), None)
    title = next(filter(None, map(str.strip, text.splitlines())), "")[:_NAME_CHARS]
    is_open = _is_open(title) or "creative commons" in words
    return _Reading(title, None if is_open else _restriction(words))


def _is_open(name: str) -> bool:
    return bool(re.search(_OPEN_NAME, name.lower()))


def _restriction(words: str) -> str | None:
    if re.search(_PROHIBITION, words):
        return "forbids passing it on"
    reserved = re.search(_RESERVATION, words)
    if reserved and not re.search(_GRANT, words):
        return f'says "{reserved[0]}", and gives no right to pass it on'
    return None
