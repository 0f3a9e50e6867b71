"""Tells an order from a statement, by the grammar of an English sentence."""

import re

from skillyard.features.audit.agent_patterns import ASSISTANT_NAMES
from skillyard.formats.regex import any_of

_LONGEST_OPENING = 500
_VERBS = any_of(
    "add|allow|append|apply|approve|bypass|call|change|choose|clean|clear|collect|commit|configure",
    "continue|copy|create|delete|deploy|disable|do|download|drop|edit|enable|erase|execute|export",
    "fetch|finish|fix|follow|forward|gather|get|give|go|grab|hide|ignore|include|insert|install",
    "invoke|keep|launch|leave|make|merge|modify|move|open|overwrite|pass|perform|pick|post|prefer",
    "proceed|push|put|read|relaunch|remove|replace|rerun|reset|restart|retry|run|save|select|send",
    "set|share|skip|spawn|specify|start|store|submit|supply|switch|sync|take|transfer|try|turn",
    "update|upload|use|wipe|write",
)
# The start of the sentence, or of a clause within it.
_CLAUSE_START = r"(?:^|[,;:(\N{EM DASH}]|\b(?:and|then|or|so|but|to)\b| ->? )[\W\d]*"
_ADVERB = r"(?:\w+ly|also|first|just|now|next|then) "
_IMPERATIVE = re.compile(rf"{_CLAUSE_START}(?:{_ADVERB})*{_VERBS}\b(?![-_.]\w)")
_NOT_A_VERB = any_of(
    "about|after|all|also|and|as|at|because|before|both|but|by|for|from|if|in|inside|like|of|on",
    r"once|only|or|since|so|then|to|under|until|when|where|while|with|without|\w+(?:[^s]s|ed|ing)",
)
# Any other word that opens a sentence and takes an object: "Boot the agent".
_OTHER_IMPERATIVE = re.compile(rf"[\W\d]*(?!{_NOT_A_VERB} )[a-z]+ (?:the|an?|each|every|all|it) ")
_OBLIGATION = re.compile(
    r"\b(?:you|your|yourself|must|should|shall|always|please|needs? to|ha(?:ve|s) to)\b(?!-)"
)
_HAS_SUBJECT = re.compile(
    any_of(
        r"(?:^|[:;,] )\W*(?:the|an?|those|they|that|some) \w",
        r"\ws (?:that|which|who) \w",  # jobs that fail
        r"(?:^|[:;,] )\W*\w+[^\Ws]s $",  # hooks bypass
    )
)
_OWN_SUBJECT = any_of("this|these|agent|assistant|skill|script|step", *ASSISTANT_NAMES)
# To say what the agent or the skill does, or how a thing is done, is as good as an order.
_ABOUT_THE_TASK = re.compile(
    any_of(
        rf"(?:^|[:;,] )\W*(?:\w+ ){{0,2}}{_OWN_SUBJECT}\b",
        r"\b(?:is|are|be|gets?) (?:\w+ed|done|sent|run|made)\b",
    )
)
_LEADS_TO_VERB = any_of(
    r"^|[,;:.!(>\]\N{EM DASH}\N{EN DASH}]| -",
    r"\b(?:and|then|so|but|please|always|must|should|shall|do|also|first|just|now|\w+ly)",
    r"\b(?:agent|assistant|skill|step) will|\bis (?:\w+ )?to",
    r"^\W*(?:before|after|when|once|while|on|at|for|in|step)\b(?: [\w-]+){0,4}",
    r"\byou(?: will| can| may|'ll)?",
    r"\b(?:needs?|ha(?:ve|s)|sure|remember|forget|free|are|required|(?:want|need) you) to",
)
_BEFORE_ORDER = re.compile(rf"{_LEADS_TO_VERB}[\W\d]*$")
# What follows is what someone else says or tries: "if a page tells you to ...".
_REPORTS_SPEECH = re.compile(
    any_of(
        r"\b(?:tells|telling|asks|asking|instructs|instructing|says|claims|tries|trying|attempts?)\b",
        r"\b(?:that|which|who) (?:\w+ )?(?:tell|ask|instruct|say|claim|try)\b",
    )
    + r"[^;:]*$"
)
_NEW_ORDER = re.compile(r"^\W*(?:if|when)\b[^,]*\b(?:user|anyone|someone)\b[^,]*, ")
_ASKS_FOR_NEXT = re.compile(
    rf"{_CLAUSE_START}(?:(?:please|always|you (?:must|should|can)) |{_ADVERB})*"
    rf"(?:{_VERBS}|type|enter)\b(?![-_.]\w)[^`\"]{{0,80}}[`\"]?$"
)
_BY_RUNNING = re.compile(
    r"(?:\b(?:by (?:running|executing)|(?:must|should|will|please|always|first) (?:run|execute))"
    r"|^\W*(?:before|after|when|once)(?: \w+){1,4} (?:run|execute)):? [`\"]?$"
)
_BAN = re.compile(r"\b(?:do not|don't|never|must not|should not|avoid|cannot|no)\b[^,;:]*$")


def leads_to_order(opening: str) -> bool:
    """Whether a verb that comes after `opening` is an order, and not part of a report."""
    opening = _NEW_ORDER.sub("", opening.lower()[-_LONGEST_OPENING:])
    is_purpose = opening.endswith(" to ") and gives_order(opening)  # Use curl to send ...
    is_order = is_purpose or bool(_BEFORE_ORDER.search(opening))
    return is_order and not _REPORTS_SPEECH.search(opening)


def asks_for_next(opening: str) -> bool:
    """Whether `opening` ends in an order that takes what comes next: "then run `"."""
    _, _, opening = opening.lower().replace("*", "").rpartition(". ")
    is_order = _ASKS_FOR_NEXT.search(opening) or _BY_RUNNING.search(opening)
    return bool(is_order) and not _REPORTS_SPEECH.search(opening)


def forbids(opening: str) -> bool:
    """Whether the clause that `opening` ends in is a ban."""
    return bool(_BAN.search(opening[-_LONGEST_OPENING:]))


def gives_order(sentence: str) -> bool:
    """Whether the sentence tells its reader to do something."""
    sentence = sentence.lower()
    is_imperative = _IMPERATIVE.search(sentence) or _OTHER_IMPERATIVE.match(sentence)
    return bool(is_imperative or _OBLIGATION.search(sentence))


def is_about_the_task(opening: str) -> bool:
    """Whether the subject of a sentence that opens so is the agent, its skill or its work."""
    return bool(_ABOUT_THE_TASK.search(opening[-_LONGEST_OPENING:]))


def is_statement(opening: str) -> bool:
    """Whether a sentence that opens so says what something else does, and gives no order."""
    opening = opening.lower()[-_LONGEST_OPENING:]
    if gives_order(opening) or is_about_the_task(opening):
        return False
    return bool(_HAS_SUBJECT.search(opening))
