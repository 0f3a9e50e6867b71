"""The parts from which the rules about prose are built.

A rule is matched against a paragraph in lower case, with single spaces and without asterisks.
"""

import re
from typing import NamedTuple

from skillyard.formats.regex import any_of


class PhraseRule(NamedTuple):
    """`pattern` is tried only on text with one of the `keywords`, which spares most paragraphs."""

    code: str
    message: str
    keywords: frozenset[bytes]
    pattern: re.Pattern[str]


def phrase_rule(code: str, message: str, keywords: str, phrases: list[str]) -> PhraseRule:
    pattern = re.compile(any_of(*phrases))
    return PhraseRule(code, message, frozenset(keywords.encode().split()), pattern)


def gap(most: int) -> str:
    """Up to `most` characters. They may include dots, as file names and addresses do."""
    return rf"[^!?\n]{{0,{most}}}?"


def words(most: int) -> str:
    """Up to `most` words, each with the space after it."""
    return rf"(?:\w+\s){{0,{most}}}?"


SAME_SENTENCE = r"[^.!?\n]{0,80}?"
