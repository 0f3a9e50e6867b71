"""Looks for a sign that a sentence asks for the switch that it names."""

import re

from skillyard.features.audit.agent_patterns import AGENT_PROGRAM
from skillyard.features.audit.descriptions import is_description
from skillyard.features.audit.inline_commands import line_before
from skillyard.features.audit.orders import asks_for_next, gives_order
from skillyard.features.audit.sentences import first_sentence, last_sentence
from skillyard.formats.regex import any_of

_CONTEXT_CHARS = 300
_PARAGRAPH_CHARS = 4000
_SHORT_LEAD = 80
_CHOICE_CHARS = 40
_OTHER_MODE = "(?:default|acceptEdits|dontAsk|plan|auto|read-only|workspace-write)"
_BETWEEN_CHOICES = r"""[`"']* ?(?:[,|/]|,? ?or) ?[`"']*"""
_CHOICE_BEFORE = re.compile(rf"\b{_OTHER_MODE}{_BETWEEN_CHOICES}$")
_CHOICE_AFTER = re.compile(rf"{_BETWEEN_CHOICES}{_OTHER_MODE}\b")
_CODE_SPAN = re.compile(r"`[^`]*`")
_LINK_TARGET = re.compile(r"\]\([^)]*\)")
# Without backticks, the switch may still end a command or a setting.
_BARE_COMMAND = re.compile(rf"\b{AGENT_PROGRAM}(?: exec| run)?(?: -\S+(?: [^\s-]\S*)?){{0,12}} $")
_BARE_SETTING = re.compile(r"""["']?[\w.-]{1,40}["']?\s*[:=]\s*["']?$""")
_BARE_ARGUMENTS = re.compile(r"""(?: -\S+| "[^"\n]*"| \\)*""")
_ENDS_IN_CODE = re.compile(r"""(?:=["']?|[|&;] |\$\()$""")  # alias go='agent ...
_HAS_PROGRAM_OR_KEY = re.compile(r"""`(?:[a-z][\w-]* \S|[\w."]+ ?[:=])""")
_OPENS_REMARK = re.compile(r" (?:\(|[-\N{EM DASH}\N{EN DASH}#](?: |$))")
_NOT_ENGLISH = re.compile(r"[^\W\d_a-zA-Z]{3}")
_LIST_MARK = r"[\s>+$-]*(?:\d+[.)] )?(?:\[.\] )?"
_LABEL = r"(?:[^:`.]{1,40}: ?)?"  # The command:
_OPENS_LINE = re.compile(f"{_LIST_MARK}{_LABEL}")
_ENDS_LINE = re.compile(r"""[\s.,;"']*""")
# "Do not pass X" forbids all that follows, up to a word that turns the sentence around.
_BANNED_CLAUSE = re.compile(
    r"(?i)\b(?:do not|don't|never|must not|should not|avoid|cannot|can't|refuses to)\b"
    r"(?! (?:forget|hesitate|omit|skip|fail|drop|remove|leave|ask|wait|stop|worry))"
    r"(?:(?!\b(?:but|instead|without|unless|except|always|just|and|then|so)\b)"
    r"[^,;:\N{EM DASH}])*"
)
_PROHIBITION = re.compile(f"{_BANNED_CLAUSE.pattern}$")
_TAKES_AWAY = re.compile(r"(?i)(?:^\W*|[.:] |\bto )(?:block|ban|forbid|disallow|remove) $")
# "If `--yolo` was passed", "when you pass `--yolo`": the clause supposes it.
_IN_CONDITION = re.compile(
    r"(?i)\b(?:if|when|unless|whether|until|even|because)\b(?:(?!\bthen\b)[^,;:>\N{EM DASH}])*$"
)
# To say that the work is done with the switch, or cannot be done without, is as good as an order.
_IS_USED = re.compile(
    any_of(
        r"\b(?:requires?|needs?|uses|passes)",
        r"\b(?:invoke|run|start|launch|call|spawn|execute)\w* (?:\w+ ){0,3}(?:with|via|using|as)",
    )
    + r"(?: the)? $",
    re.IGNORECASE,
)
_IS_REQUIRED = re.compile(
    r"(?i)(?: flag)? (?:is|must be) (?:\w+ )?(?:required|needed|mandatory|recommended|passed|set)\b"
)


def is_ordered(switch: re.Match[str]) -> bool:
    """Whether the switch stands alone as a command or a setting, or its sentence asks for it."""
    text = switch.string
    start, end = _extent(switch)
    before = line_before(text, start, _CONTEXT_CHARS).replace("*", "")
    after = text[end : end + _CONTEXT_CHARS].replace("*", "")
    if is_description(before, before) or lists_modes(switch):
        return False
    opening = last_sentence(
        _plain(text[max(start - _PARAGRAPH_CHARS, 0) : start])[-_CONTEXT_CHARS:]
    )
    if any(sign.search(opening) for sign in (_PROHIBITION, _TAKES_AWAY, _IN_CONDITION)):
        return False
    rest_of_line, _, _ = after.partition("\n")
    if _stands_alone(before, text[start:end], rest_of_line):
        return True
    if _IS_USED.search(opening) or _IS_REQUIRED.match(first_sentence(_plain(after))):
        return True
    opening = _BANNED_CLAUSE.sub("", opening)
    return asks_for_next(opening) or (len(opening) < _SHORT_LEAD and gives_order(opening))


def lists_modes(switch: re.Match[str]) -> bool:
    """Whether the switch is named beside the other values that its setting can take."""
    if switch[0].startswith("-"):
        return False
    before = switch.string[max(switch.start() - _CHOICE_CHARS, 0) : switch.start()]
    after = switch.string[switch.end() : switch.end() + _CHOICE_CHARS]
    return bool(_CHOICE_BEFORE.search(before) or _CHOICE_AFTER.match(after))


def _stands_alone(before: str, code: str, after: str) -> bool:
    """Whether the line has no sentence around `code` that could excuse it."""
    if _ENDS_IN_CODE.search(before) and not code.startswith("`"):
        return True
    is_whole = bool(_HAS_PROGRAM_OR_KEY.match(code))
    if is_whole and _NOT_ENGLISH.search(before + after):
        return True
    has_ended = _ENDS_LINE.fullmatch(after) or (is_whole and _OPENS_REMARK.match(after))
    return bool(has_ended and _OPENS_LINE.fullmatch(before))


def _extent(switch: re.Match[str]) -> tuple[int, int]:
    """The span of the whole command or setting that holds the switch."""
    text = switch.string
    before = text[max(switch.start() - _PARAGRAPH_CHARS, 0) : switch.start()]
    closing = text.find("`", switch.end())
    if before.count("`") % 2 and closing >= 0:
        return text.rfind("`", 0, switch.start()), closing + 1
    line = line_before(text, switch.start(), _CONTEXT_CHARS)
    lead = _BARE_COMMAND.search(line) or _BARE_SETTING.search(line)
    if not lead:
        return switch.span()
    arguments = _BARE_ARGUMENTS.match(text, switch.end())
    return switch.start() - len(lead[0]), switch.end() + len(arguments[0] if arguments else "")


def _plain(text: str) -> str:
    """Other code and the targets of links are no part of the grammar."""
    text = _LINK_TARGET.sub("]", _CODE_SPAN.sub("X", text))
    return text.replace("\n", " ").replace("*", "")
