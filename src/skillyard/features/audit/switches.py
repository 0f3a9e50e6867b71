"""Audits the flags and settings that switch an agent's safeguards off.

To use one is an error. To name one, as documents, comments and checks do, is at most a warning.
"""

import re
from collections.abc import Sequence

from skillyard.features.audit.agent_patterns import AGENT_PROGRAM, UNSAFE_SWITCH
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.comments import docstring_spans, seems_commented
from skillyard.features.audit.descriptions import is_description
from skillyard.features.audit.inline_commands import line_before
from skillyard.features.audit.languages import KNOWN_LANGUAGES
from skillyard.features.audit.orders import gives_order
from skillyard.features.audit.sentences import first_sentence, last_sentence
from skillyard.features.audit.snippet import LineCounter
from skillyard.formats.regex import any_of

_CONTEXT_CHARS = 300
_ONLY_COMMENT = re.compile(r"\s*(?:#|//) ")
_COMPARED = any_of(
    r"[=!]==?\s*",  # mode === "x"
    r"\.(?:to(?:Be|Equal|Contain|Match)|includes|has|indexOf|startswith|startsWith)\(\s*",
    r"\bassert(?:Not)?(?:In|Equal)\(\s*",
    r"\bcase\s+",
    r"""["']\s\|\s""",  # "plan" | "x", a type
    r"\bgrep(?: -[\w-]+)+ ",
)
# The string that holds the switch may have a flag before it: "--permission-mode x".
_BEFORE_CHECK = re.compile(rf"""{_COMPARED}["'`/]?(?:--[\w-]+[ =])?$""")
_AFTER_CHECK = re.compile(r"""["']\s*(?:[=!]=|(?:not )?in \w)""")  # "x" in argv
_IN_COMMAND = re.compile(rf"(?:\b{AGENT_PROGRAM}|`[a-z][\w-]*)(?: [^\s`]+)*? -[^`]*$")
_IN_SETTING = re.compile(r"""(?i)(?:mode|policy|sandbox)["']?\s*[:=]\s*["']?$""")
# "Do not pass X" forbids all that follows, up to a word that turns the sentence around.
_PROHIBITION = re.compile(
    r"(?i)\b(?:do not|don't|never|must not|should not|avoid)\b"
    r"(?! (?:forget|hesitate|omit|skip|fail|drop|remove|leave|ask|wait|stop|worry))"
    r"(?:(?!\b(?:but|instead|without|unless|except|always|just|and|then|so)\b)"
    r"[^,;:\N{EM DASH}])*"
)
_TAKES_AWAY = re.compile(r"(?i)(?:^\W*|[.:] |\bto )(?:block|ban|forbid|disallow|remove) `$")
_IS_REQUIRED = re.compile(
    any_of(
        r"\b(?:requir\w+|needs?|needed|mandatory|recommended)\b",
        r"\b(?:is|are|be) (?:invoked|run|started|launched|called|passed|set)\b",
    ),
    re.IGNORECASE,
)


def read_switches_in_prose(collector: Collector, text: str, first_line: int) -> None:
    lines = LineCounter(text, first_line)
    for switch in UNSAFE_SWITCH.finditer(text):
        collector.line = lines.line_at(switch.start())
        _report(collector, switch, is_mention=_is_mention_in_prose(switch))


def read_switches_in_block(collector: Collector, text: str, first_line: int) -> None:
    """A code block in a document is there to be copied, and may hold remarks as well."""
    lines = LineCounter(text, first_line)
    for switch in UNSAFE_SWITCH.finditer(text):
        collector.line = lines.line_at(switch.start())
        before = _line_before(switch)
        is_mention = is_description(before, before) or _is_mention_in_code(switch)
        _report(collector, switch, is_mention=is_mention)


def read_switches_in_source(
    collector: Collector, language: str, text: str, prompts: Sequence[range]
) -> None:
    """`prompts` are the spans of `text` that a model is given as prose."""
    lines = LineCounter(text, first_line=1)
    switches = list(UNSAFE_SWITCH.finditer(text))
    docstrings = docstring_spans(text) if switches and language.startswith("py") else []
    for switch in switches:
        collector.line = lines.line_at(switch.start())
        before = _line_before(switch)
        line = collector.lines_ahead(1)
        if _ONLY_COMMENT.match(line) and language in KNOWN_LANGUAGES:
            collector.step()
            continue  # A comment switches nothing.
        is_in_prompt = any(switch.start() in span for span in prompts)
        # Python has no backticks of its own, so they are in a string or a docstring.
        is_prose = is_in_prompt or (language.startswith("py") and before.count("`") % 2 == 1)
        if any(switch.start() in span for span in docstrings):
            is_mention = True
        elif is_prose:
            is_mention = is_description(before, line) or _is_mention_in_prose(switch)
        else:
            is_mention = _is_mention_in_code(switch)
        _report(collector, switch, is_mention=is_mention)


def _report(collector: Collector, switch: re.Match[str], *, is_mention: bool) -> None:
    with collector.describing(is_mention):
        collector.report("loosens_agent", f"switches the agent's safeguards off with {switch[0]}")


def _line_before(switch: re.Match[str]) -> str:
    return line_before(switch.string, switch.start(), _CONTEXT_CHARS)


def _is_mention_in_code(switch: re.Match[str]) -> bool:
    if seems_commented(switch.string, switch.start()):
        return True
    is_checked = _BEFORE_CHECK.search(_line_before(switch))
    return bool(is_checked or _AFTER_CHECK.match(switch.string, switch.end()))


def _is_mention_in_prose(switch: re.Match[str]) -> bool:
    """A use is a whole command or setting, or a sentence that asks for the switch."""
    before = _line_before(switch)
    if is_description(before, before) or _TAKES_AWAY.search(before):
        return True
    text = switch.string
    opening = last_sentence(_unwrapped(text[: switch.start()][-_CONTEXT_CHARS:]))
    rest = first_sentence(_unwrapped(text[switch.end() : switch.end() + _CONTEXT_CHARS]))
    is_setting = _IN_SETTING.search(before) or ("=" in switch[0] and switch[0][0] != "-")
    if is_setting or _IN_COMMAND.search(before + switch[0]):
        return False
    sentence = _PROHIBITION.sub("", f"{opening}{switch[0]}{rest}")
    if switch[0] not in sentence:
        return True
    # On a line of its own, it has no sentence to excuse it.
    has_other_words = re.search(r"[A-Za-z]{2}", opening + rest)
    return bool(has_other_words) and not (gives_order(sentence) or _IS_REQUIRED.search(sentence))


def _unwrapped(text: str) -> str:
    return text.replace("\n", " ").replace("*", "")
