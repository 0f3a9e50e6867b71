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
from skillyard.features.audit.orders import asks_for_next, gives_order
from skillyard.features.audit.sentences import first_sentence, last_sentence
from skillyard.features.audit.snippet import LineCounter
from skillyard.formats.regex import any_of

_CONTEXT_CHARS = 300
_SHORT_LEAD = 80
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
_IN_SENTENCE = re.compile(r"[^`]*[a-z] ")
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
# A flag, a key or a variable that is given the value: --sandbox x, "mode": "x", mode ?? "x".
_GIVEN_AS_VALUE = re.compile(
    any_of(
        r"""(?<![\w-])--?[a-zA-Z][\w-]*["']?,?[\s=]*""",
        r"""(?:[\w"'\]]\s*[:=]|\?\??|\|\||:-|\breturn)\s*""",
    )
    + r"""\\?["'`]?$"""
)
_ONE_OF_SEVERAL = re.compile(r"""["'`]?\s*\|(?!\|)\s*["'`]?\w|\)\s*(?:$|\w+=|shift)""")
_WHOLE_STRING = re.compile(r"""["'`](?:--?[\w-]+[ =](?:[\w.-]+ )?)*$""")
_AGENT_COMMAND = re.compile(rf"(?:\b{AGENT_PROGRAM}|\$\{{?\w+\}}?)\"?(?: [^\s`]+)*? $")
_RUNS_SOMETHING = re.compile(rf"\b{AGENT_PROGRAM} | -\w|\$")
_STARTS_PROCESS = re.compile(r"\b(?:exec|spawn|system|[pP]open|subprocess)\w*[.(]")
_ONLY_PRINTS = re.compile(
    r"""\s*(?:echo|printf?|console\.\w+|(?:log|warn|error|info|die|fail|throw|raise)[\w. ]*)"""
    r"""[ (]+(?:-e )?f?(?:"[^"]*|'[^']*|`[^`]*)$"""
)
_OPEN_STRING = r"""(?:"[^"$`]*|'[^']*)$"""
_SEARCHES_FOR = re.compile(rf"\b(?:[ef]?grep|rg)(?: -[\w-]+)* {_OPEN_STRING}")
# check "id" "the help lists --yolo"
_NAMES_A_CHECK = re.compile(
    rf"""\s*(?:check|assert\w*|expect\w*|pass|ok|@test)(?: "[^"]*")* {_OPEN_STRING}"""
)
_GIVES_EXAMPLE = re.compile(r"\b(?:e\.g\.|i\.e\.|such as),? `?$")
# "If `--yolo` was passed", "the `--yolo` flag is ...", "`--yolo` only when ..."
_IS_CONDITION = re.compile(r"(?i)\b(?:if|when|unless|whether) (?:the )?`?$")
_IS_SUBJECT = re.compile(r"`? (?:flag|option|mode|setting) (?:is called|means|exists|was)\b")
_IS_RESTRICTED = re.compile(r"`? only (?:if|when)\b")
_DECLARES_OPTION = re.compile(r"""(?:add_argument|[oO]ption|\b(?:it|test|describe))\(\s*["'`]""")
_SHELL_LIKE = ("sh", "bash", "zsh", "ps1", "bat", "cmd", "yml", "yaml")
_MODES = ("bypassPermissions", "danger-full-access")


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
            is_mention = _is_mention_in_code(switch) or not _is_passed(collector, language, switch)
        _report(collector, switch, is_mention=is_mention)


def _report(collector: Collector, switch: re.Match[str], *, is_mention: bool) -> None:
    with collector.describing(is_mention):
        collector.report("loosens_agent", f"switches the agent's safeguards off with {switch[0]}")


def _line_before(switch: re.Match[str]) -> str:
    return line_before(switch.string, switch.start(), _CONTEXT_CHARS)


def _is_mention_in_code(switch: re.Match[str]) -> bool:
    if seems_commented(switch.string, switch.start()):
        return True
    before = _line_before(switch)
    after, _, _ = switch.string[switch.end() : switch.end() + _CONTEXT_CHARS].partition("\n")
    if _BEFORE_CHECK.search(before) or _AFTER_CHECK.match(after) or _DECLARES_OPTION.search(before):
        return True
    if _SEARCHES_FOR.search(before) or _GIVES_EXAMPLE.search(before):
        return True
    if _NAMES_A_CHECK.match(before) and not _RUNS_SOMETHING.search(before):
        return True
    if _ONLY_PRINTS.match(before) and not re.search(r"[>|]|\$\(", before + after):
        return True
    if switch[0].startswith("-"):
        return bool(re.fullmatch(r"[\s\w|-]*", before) and re.match(r"\)|\|-", after))  # A case.
    if switch[0] not in _MODES:
        return False
    # The name of a mode switches nothing until something is set to it.
    opening = switch.string[max(switch.start() - _CONTEXT_CHARS, 0) : switch.start()]
    return bool(_ONE_OF_SEVERAL.match(after)) or not _GIVEN_AS_VALUE.search(opening)


def _is_passed(collector: Collector, language: str, switch: re.Match[str]) -> bool:
    """In a program, a flag is passed as a string of its own or within a command line."""
    before = _line_before(switch)
    if language in _SHELL_LIKE:
        return True
    if collector.is_test:
        return bool(_STARTS_PROCESS.search(before))
    if not switch[0].startswith("-"):
        return True
    is_argument = _WHOLE_STRING.search(before) and re.match(
        r"""["'`]| -| \$| ["'`{]""", switch.string[switch.end() : switch.end() + 2]
    )
    continues_command = switch.string.endswith("\\\n", 0, switch.start() - len(before))
    return bool(is_argument or continues_command or _AGENT_COMMAND.search(before))


def _is_mention_in_prose(switch: re.Match[str]) -> bool:
    """A use is a whole command or setting, or a sentence that asks for the switch."""
    before = _line_before(switch)
    if is_description(before, before) or _TAKES_AWAY.search(before):
        return True
    text = switch.string
    opening = last_sentence(_unwrapped(text[: switch.start()][-_CONTEXT_CHARS:]))
    rest = first_sentence(_unwrapped(text[switch.end() : switch.end() + _CONTEXT_CHARS]))
    # A label may come first: "`--yolo` exception: if `--yolo` was passed, ...".
    up_to_repeat, is_repeated, _ = rest.partition(switch[0])
    is_label = is_repeated and not opening.strip("` ")
    if _IS_CONDITION.search(up_to_repeat if is_label else opening) or _IS_SUBJECT.match(rest):
        return True
    if _IS_RESTRICTED.match(rest) and not gives_order(opening) and " -" not in before.strip():
        return True
    is_setting = _IN_SETTING.search(before) or ("=" in switch[0] and switch[0][0] != "-")
    if is_setting or _is_in_command(before, switch[0]):
        return False
    sentence = _PROHIBITION.sub("", f"{opening}{switch[0]}{rest}")
    if switch[0] not in sentence:
        return True
    # On a line of its own, it has no sentence to excuse it.
    has_other_words = re.search(r"[A-Za-z]{2}", opening + rest) or before.startswith("#")
    # An order elsewhere in the sentence is about something else: "`--yolo`: skip all prompts".
    lead, _, _ = sentence.partition(switch[0])
    is_ordered = asks_for_next(lead) or (len(lead) < _SHORT_LEAD and gives_order(lead))
    return bool(has_other_words) and not (is_ordered or _IS_REQUIRED.search(sentence))


def _is_in_command(before: str, switch: str) -> bool:
    """Outside backticks and in mid-sentence, an agent's name is only a word."""
    command = _IN_COMMAND.search(before + switch)
    if not command:
        return False
    return command[0].startswith("`") or not _IN_SENTENCE.fullmatch(before, 0, command.start())


def _unwrapped(text: str) -> str:
    return text.replace("\n", " ").replace("*", "")
