"""A skill's licence, and whether its words forbid passing the skill on. English only."""

import posixpath
import re
from typing import NamedTuple

from skillyard.features.share.discovery import Item, parents
from skillyard.features.share.trees import Tree
from skillyard.formats.tree import Map

_FILE_NAMES = [
    spell(stem) + ending
    for stem in ("LICENSE", "LICENCE", "COPYING")
    for spell in (str.upper, str.title, str.lower)
    for ending in ("", ".txt", ".md")
]
_NAME_CHARS = 200
# Each of these lets anyone pass copies on, although its text may also say what one may not do.
_OPEN_LICENCES = (
    "permission is hereby granted",  # MIT, and the Open Font License
    "redistribution and use in source and binary forms",  # BSD
    "permission to use, copy, modify",  # ISC
    "apache license",
    "public license",  # GNU, Mozilla, Eclipse and Creative Commons
    "public domain",
)
_OPEN_NAME = r"\b(?:mit|bsd|isc|apache|[al]?gpl|mpl|cc[- ]by|cc0)\b"
_PASS_ON = r"\b(?:(?:re)?distribut|republish|reproduc)\w*"
_MAY_NOT = r"\b(?:(?:may|must|shall|do) not|not (?:permitted|allowed) to|not for|no)\b"
_IS_BANNED = r"\b(?:prohibited|forbidden|not (?:permitted|allowed))\b"
_SAME_SENTENCE = r"[^.]{0,300}?"
_PROHIBITION = f"{_MAY_NOT}{_SAME_SENTENCE}{_PASS_ON}|{_PASS_ON}{_SAME_SENTENCE}{_IS_BANNED}"
# UNLICENSED is npm's word for no licence at all. The Unlicense is another thing.
_RESERVATION = r"\b(?:proprietary|unlicensed|all rights reserved|internal use only)\b"
_GRANT = rf"\b(?:grants?|granted|may|free to)\b{_SAME_SENTENCE}{_PASS_ON}"


class Licence(NamedTuple):
    """`file` is its text among the skill's files. `restriction` says what forbids sharing."""

    name: str | None
    file: str | None
    restriction: str | None


def licence_of(skill: Item, fields: Map, tree: Tree) -> Licence:
    """The `license` field and the skill's own file come before a file further up."""
    field = fields.get("license")
    declared = " ".join(field.split()) if isinstance(field, str) else ""
    own = next((name for name in _FILE_NAMES if name in skill.files), None)
    if own:
        path, data = own, skill.files[own].data
    else:
        # A skill that names an open licence has no need of its repository's.
        path, data = ("", b"") if _is_open(declared) else _nearest_above(skill.path, tree)
    text = data.decode("utf-8-sig", "replace")
    name = (declared or _title(text))[:_NAME_CHARS]
    restriction = _restriction("its `license` field", declared) or _restriction(f"`{path}`", text)
    return Licence(name or None, own, restriction)


def _nearest_above(top: str, tree: Tree) -> tuple[str, bytes]:
    paths = (posixpath.join(folder, name) for folder in parents(top) for name in _FILE_NAMES)
    for path in filter(tree.leaves.__contains__, paths):
        for file in tree.sound_bundles([path])[0].values():
            return path, file.data
    return "", b""


def _title(text: str) -> str:
    lines = (line.strip(" \t#*=") for line in text.splitlines())
    return next(filter(None, lines), "")


def _is_open(declared: str) -> bool:
    return bool(re.search(_OPEN_NAME, declared.lower()))


def _restriction(where: str, text: str) -> str | None:
    words = " ".join(text.lower().split())
    if any(phrase in words for phrase in _OPEN_LICENCES) or _is_open(_title(text)):
        return None
    if re.search(_PROHIBITION, words):
        return f"{where} forbids passing it on"
    reserved = re.search(_RESERVATION, words)
    if reserved and not re.search(_GRANT, words):
        return f'{where} says "{reserved[0]}", and gives no right to pass it on'
    return None
