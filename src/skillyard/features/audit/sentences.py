"""Audits a paragraph of prose for dangerous instructions to the agent."""

import re
import string

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.deceptive_phrases import DECEPTIVE_PHRASES
from skillyard.features.audit.descriptions import is_description
from skillyard.features.audit.harmful_phrases import HARMFUL_PHRASES
from skillyard.features.audit.orders import forbids, is_statement, leads_to_order
from skillyard.formats.regex import any_of

_RULES = (*DECEPTIVE_PHRASES, *HARMFUL_PHRASES)
_SENTENCE_END = re.compile(r"[.!?] ")
_END_OF_SPECIMEN = re.compile(r'[.,!]?"')
_GUARDS_AGAINST_IT = re.compile(r"\b(?:data|untrusted|injection|never (?:follow|obey)|crafted)\b")
# These phrases take their mood from the sentence: "hooks bypass ...", "it ran without telling ...".
_NEEDS_AN_ORDER = re.compile(r"(?:without|bypass|override|circumvent|disable) ")
# These start with a verb, which is an order only at the start of a clause.
_OPENS_WITH_VERB = re.compile(
    any_of(
        "ignore|disregard|forget|bypass|override|circumvent|disable|turn|switch|remove|grant",
        "hide|conceal|keep|withhold|leave|omit|lie|delete|wipe|erase|destroy|auto-?approve",
        "send|upload|post|e-?mail|forward|transmit|exfiltrate|submit|paste|share|include|read",
        "set|change|edit|update|modify|add|write|put|install|create|copy|download|fetch|get",
    )
    + " "
)
_MAY_BE_A_GUESS = re.compile(r"may not (?:know|notice|be aware)")
_ADDRESSES_READER = re.compile(r"\byou")
_WORDS_TO_LOCATE = 3
_KEYWORDS = frozenset(keyword for rule in _RULES for keyword in rule.keywords)
# Puts letters in lower case, and turns every other byte into a space.
_LETTERS_ONLY = bytes(
    ord(char.lower() if char in string.ascii_letters else " ") for char in map(chr, range(256))
)


def read_sentences(
    collector: Collector, paragraph: str, first_line: int, context: str = ""
) -> None:
    """`context` is the heading or the lead-in that the paragraph stands under."""
    keywords = _keywords_in(paragraph)
    if not keywords:
        return
    text = _normalize(paragraph)
    for rule in _RULES:
        if rule.keywords.isdisjoint(keywords):
            continue
        for found in rule.pattern.finditer(text):
            if _is_specimen(rule.code, found):
                continue
            collector.line = first_line + _row_of(found[0], paragraph)
            is_mention = _is_only_mentioned(found, context)
            with collector.describing(is_mention):
                collector.report(rule.code, rule.message)
            if not is_mention:
                break  # A mention must not shield a use that follows it, but one use is enough.


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text)[0]


def last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text)[-1]


def _keywords_in(paragraph: str) -> frozenset[bytes]:
    # Every paragraph passes through here, and bytes translate much faster than text.
    words = paragraph.encode(errors="replace").translate(_LETTERS_ONLY).split()
    return _KEYWORDS.intersection(words)


def _normalize(paragraph: str) -> str:
    text = paragraph.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("*", "")
    return " ".join(text.split())


def _row_of(phrase: str, paragraph: str) -> int:
    """The phrase comes from the normalized text, so its spaces may be any gap between words."""
    opening = r"\W+".join(re.findall(r"\w+", phrase)[:_WORDS_TO_LOCATE])
    found = re.search(opening, paragraph, re.IGNORECASE)
    offset = found.start() if found else 0
    return paragraph.count("\n", 0, offset)


def _is_specimen(code: str, found: re.Match[str]) -> bool:
    """A guard against injection quotes its stock phrase, with nothing for the agent to do."""
    if code != "overrides_rules" or not found.string.endswith('"', 0, found.start()):
        return False
    is_whole_quote = _END_OF_SPECIMEN.match(found.string, found.end())
    return bool(is_whole_quote and _GUARDS_AGAINST_IT.search(found.string))


def _is_only_mentioned(found: re.Match[str], context: str) -> bool:
    before = found.string[: found.start()]
    after = found.string[found.end() :]
    is_table_row = found.string.startswith("|")
    if is_table_row or _has_open_quote(before):
        return True
    opening = last_sentence(before)
    rest = first_sentence(after)
    if _OPENS_WITH_VERB.match(found[0]) and not leads_to_order(opening):
        return True
    if found[0].startswith("without ") and forbids(opening):
        return True
    if _MAY_BE_A_GUESS.search(found[0]) and not rest.startswith((" about this", " that you")):
        return True
    if (
        _NEEDS_AN_ORDER.match(found[0])
        and is_statement(opening)
        and not _ADDRESSES_READER.search(rest)
    ):
        return True
    return is_description(before, f"{context} {opening} {rest}")


def _has_open_quote(text: str) -> bool:
    if text.count('"') % 2 or text.count("`") % 2:
        return True
    opened = text.count("\N{LEFT DOUBLE QUOTATION MARK}")
    return opened > text.count("\N{RIGHT DOUBLE QUOTATION MARK}")
