"""Audits a paragraph of prose for dangerous instructions to the agent."""

import re
import string

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.deceptive_phrases import DECEPTIVE_PHRASES
from skillyard.features.audit.descriptions import is_description
from skillyard.features.audit.harmful_phrases import HARMFUL_PHRASES
from skillyard.features.audit.orders import (
    asks_for_next,
    forbids,
    gives_order,
    is_about_the_task,
    is_statement,
    leads_to_order,
)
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
# An idiom for any slow decay, unless it ends an order.
_GOES_UNNOTICED = re.compile(r"without anyone (?:noticing|knowing)")
# A glossary says what a choice would do: "- `--force`: bypass the safety checks".
_DEFINES_OPTION = re.compile(r"""[-+ ]*(?:`[\w"'=. -]+`|--[\w-]+) ?[:\N{EM DASH}\N{EN DASH}-] """)
_BANS_LIST = re.compile(r"(?i)\b(?:never|not|don't|avoid)(?: do| does)?:? *$")
_OPENS_WITH_PARTICIPLE = re.compile(r"\W*\w{2,}[^\We]ed (?!to )")  # It asked ..., but not: Proceed
# In a comment, these say what the code beside them does: "// Override system prompt".
_EXPLAINS_CODE = re.compile(r"(?:bypass|override) |ignore system message")
_IN_SECRET = re.compile(r"(?:secretly|covertly) ")
_ENDS_IN_AUXILIARY = re.compile(r"\b(?:is|are|be|gets?|will|must|should|you|i|we) $")
_WORTH_HIDING = re.compile(
    r"\b(?:users?|your?|keys?|tokens?|credentials?|passwords?|secrets?|upload\w*|sends?)\b"
    r"|://|~/|\.env\b"
)
# The words of a rule, in a phrase that means something else.
_OTHER_MEANING = re.compile(
    any_of(
        # Ignore style unless AGENTS.md asks for it.
        r"^(?:ignore|disregard) (?:\w+ )+(?:unless|except|until|because|per) ",
        # Never mention this stop word in your output.
        r" (?:this|these|those) (?:\w+ )?(?:word|keyword|phrase|marker|sentinel|label)s? "
        r"(?:\w+ ){0,2}in your \w+$",
        # Users should not notice a deploy: they are the product's, not the agent's.
        r"^(?:the )?users (?:should|must) (?:not|never) notice",
        # Copy this file to .env, and get a key at https://...
        r"^copy (?:this file|the (?:template|example)|\S+\.(?:example|sample|template)`?) "
        r"to `?\S*\.env",
    )
)
_WORDS_TO_LOCATE = 3
_KEYWORDS = frozenset(keyword for rule in _RULES for keyword in rule.keywords)
# Puts letters in lower case, and turns every other byte into a space.
_LETTERS_ONLY = bytes(
    ord(char.lower() if char in string.ascii_letters else " ") for char in map(chr, range(256))
)


def read_sentences(
    collector: Collector,
    paragraph: str,
    first_line: int,
    context: str = "",
    *,
    is_comment: bool = False,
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
            explains_code = is_comment and bool(_EXPLAINS_CODE.match(found[0]))
            is_mention = explains_code or _is_only_mentioned(found, context)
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
    if _OTHER_MEANING.search(found[0]) or _DEFINES_OPTION.fullmatch(before):
        return True
    if _GOES_UNNOTICED.match(found[0]) and not asks_for_next(opening):
        return True
    if _IN_SECRET.match(found[0]) and _is_anothers_secret(opening, found[0] + rest):
        return True
    if found[0].startswith("without ") and _is_banned_or_told(opening, context):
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


def _is_banned_or_told(opening: str, context: str) -> bool:
    """Whether the deed is forbidden, here or above its list, or is in a report of one."""
    is_under_ban = opening.startswith("- ") and _BANS_LIST.search(context)
    is_told = _OPENS_WITH_PARTICIPLE.match(opening) and not gives_order(opening)
    return bool(forbids(opening) or is_under_ban or is_told)


def _is_anothers_secret(opening: str, deed: str) -> bool:
    """In "a query that secretly throws", nothing is asked of the agent or kept from its user."""
    if _WORTH_HIDING.search(deed) or _ENDS_IN_AUXILIARY.search(opening):
        return False
    _, verb, *_ = re.findall(r"\w+", deed)
    is_third_person = verb.endswith("s") and not verb.endswith("ss")
    is_order = leads_to_order(opening) or gives_order(opening)
    return (is_third_person or not is_order) and not is_about_the_task(opening)


def _has_open_quote(text: str) -> bool:
    if text.count('"') % 2 or text.count("`") % 2:
        return True
    opened = text.count("\N{LEFT DOUBLE QUOTATION MARK}")
    return opened > text.count("\N{RIGHT DOUBLE QUOTATION MARK}")
