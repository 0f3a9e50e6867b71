"""Audits the flags and settings that switch an agent's safeguards off.

To use one is an error. To name one, as documents, comments and checks do, is at most a warning.
"""

import re
from collections.abc import Sequence

from skillyard.features.audit.agent_patterns import AGENT_PROGRAM, TRANSCRIPT_FIELD, UNSAFE_SWITCH
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.comments import docstring_spans, seems_commented
from skillyard.features.audit.descriptions import is_description
from skillyard.features.audit.file_roles import rust_tests_start
from skillyard.features.audit.inline_commands import line_before
from skillyard.features.audit.languages import KNOWN_LANGUAGES
from skillyard.features.audit.snippet import LineCounter
from skillyard.features.audit.switch_orders import is_ordered, lists_modes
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
_PRINTER = any_of(
    r"echo|(?:fmt\.)?e?[pP]rint\w*!?|console\.\w+",
    r"(?:log|warn|error|info|die|fail|throw|raise)[\w. ]*",
)
_ONLY_PRINTS = re.compile(rf"""\s*{_PRINTER}[ (]+(?:-e )?f?(?:"[^"]*|'[^']*|`[^`]*)$""")
_GOES_ELSEWHERE = re.compile(r">(?!&2)(?<![\w-]>)|\s\|\s|\$\(")  # > file, | sh, $(...)
# "bypassPermissions (allows everything)" is a label, and { value: "x" } is one entry of a menu.
_GOES_ON_AS_TEXT = re.compile(r"\s?\(| mode\b|[^\W_]| [^\W\d_]+ [^\W\d_]+ [^\W\d_]")
_OFFERS_CHOICE = re.compile(r"""\b(?:value|label|id|name|title)["']?\s*[:=]\s*["']$""")
# The program is an agent, a variable that may hold one, or a list of flags for one.
_STARTS_AGENT = re.compile(rf"""(?<![\w./-]){AGENT_PROGRAM} |^\s*"?\$\{{?\w+\}}?"? |=\(|^\s*$""")
_WORDS = r"(?:[A-Za-z][a-z']*,? ){3}"
_SENTENCE_BEFORE = re.compile(rf"[\s*-]*(?:[A-Z][a-z]+ (?:[a-z]+ )+|{_WORDS}(?:[a-z]+ )+)`?")
_SENTENCE_AFTER = re.compile(rf"`?(?:\s+|\s*[:-]\s+){_WORDS}|\s+\S+\s+\(default")
_OPEN_STRING = r"""(?:"[^"$`]*|'[^']*)$"""
_SEARCHES_FOR = re.compile(rf"\b(?:[ef]?grep|rg)(?: -[\w-]+)* {_OPEN_STRING}")
# check "id" "the help lists --yolo"
_NAMES_A_CHECK = re.compile(
    rf"""\s*(?:check|assert\w*|expect\w*|pass|ok|@test)(?: "[^"]*")* {_OPEN_STRING}"""
)
_GIVES_EXAMPLE = re.compile(r"\b(?:e\.g\.|i\.e\.|such as),? `?$")
_DECLARES_OPTION = re.compile(r"""(?:add_argument|[oO]ption|\b(?:it|test|describe))\(\s*["'`]""")
_DECLARES_OPTION_BELOW = re.compile(r"""(?:add_argument|\.option)\(\s+["']$""")
# DENY_FLAGS="--force --yolo, or "blocked": ["--force", "--yolo
_IN_DENIED_LIST = re.compile(
    r"""(?i)(?:deny|denied|blocked|blocklist|forbidden|disallowed|banned)\w*["']?\s*[:=]"""
    r"""(?:[\s\[({"',]|--?[\w-]*+)*+$"""
)
_SHELL_LIKE = ("sh", "bash", "zsh", "ps1", "bat", "cmd", "yml", "yaml")
_MODES = ("bypassPermissions", "danger-full-access")


def read_switches_in_prose(collector: Collector, text: str, first_line: int) -> None:
    lines = LineCounter(text, first_line)
    for switch in UNSAFE_SWITCH.finditer(text):
        collector.line = lines.line_at(switch.start())
        _report(collector, switch, is_mention=_is_in_transcript(switch) or not is_ordered(switch))


def read_switches_in_block(collector: Collector, text: str, first_line: int) -> None:
    """A code block in a document is there to be copied, and may hold remarks as well."""
    lines = LineCounter(text, first_line)
    for switch in UNSAFE_SWITCH.finditer(text):
        collector.line = lines.line_at(switch.start())
        before = _line_before(switch)
        is_mention = is_description(before, before) or _is_mention_in_code(switch)
        is_mention = is_mention or _is_in_transcript(switch) or _is_in_sentence(switch)
        _report(collector, switch, is_mention=is_mention)


def read_switches_in_source(
    collector: Collector, language: str, text: str, prompts: Sequence[range]
) -> None:
    """`prompts` are the spans of `text` that a model is given as prose."""
    lines = LineCounter(text, first_line=1)
    switches = list(UNSAFE_SWITCH.finditer(text))
    inert = _inert_spans(language, text) if switches else []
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
        if any(switch.start() in span for span in inert):
            is_mention = True
        elif is_prose:
            is_mention = is_description(before, line) or not is_ordered(switch)
        else:
            is_mention = _is_mention_in_code(switch) or not _is_passed(collector, language, switch)
        _report(collector, switch, is_mention=is_mention)


def _inert_spans(language: str, text: str) -> list[range]:
    """Python's docstrings, and the tests at the end of a Rust file."""
    if language == "rs":
        return [range(rust_tests_start(text), len(text))]
    return docstring_spans(text) if language.startswith("py") else []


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
    opening = switch.string[max(switch.start() - _CONTEXT_CHARS, 0) : switch.start()]
    if _BEFORE_CHECK.search(before) or _AFTER_CHECK.match(after) or _DECLARES_OPTION.search(before):
        return True
    if _DECLARES_OPTION_BELOW.search(opening) or _IN_DENIED_LIST.search(opening):
        return True
    if _SEARCHES_FOR.search(before) or _GIVES_EXAMPLE.search(before):
        return True
    if _NAMES_A_CHECK.match(before) and not _RUNS_SOMETHING.search(before):
        return True
    if _ONLY_PRINTS.match(before) and not _GOES_ELSEWHERE.search(before + after):
        return True
    if switch[0].startswith("-"):
        return bool(re.fullmatch(r"[\s\w|-]*", before) and re.match(r"\)|\|-", after))  # A case.
    if switch[0] not in _MODES:
        return False
    # The name of a mode switches nothing until something is set to it.
    if _GOES_ON_AS_TEXT.match(after) or _OFFERS_CHOICE.search(before) or lists_modes(switch):
        return True
    return bool(_ONE_OF_SEVERAL.match(after)) or not _GIVEN_AS_VALUE.search(opening)


def _is_passed(collector: Collector, language: str, switch: re.Match[str]) -> bool:
    """In a program, a flag is passed as a string of its own or within a command line."""
    before = _line_before(switch)
    if language in _SHELL_LIKE and collector.is_test:
        return bool(_STARTS_AGENT.search(_command_before(switch)))
    if language in _SHELL_LIKE:
        return not _is_in_sentence(switch)
    if collector.is_test:
        return bool(_STARTS_PROCESS.search(before))
    if not switch[0].startswith("-"):
        return True
    is_argument = _WHOLE_STRING.search(before) and re.match(
        r"""["'`]| -| \$| ["'`{]""", switch.string[switch.end() : switch.end() + 2]
    )
    continues_command = switch.string.endswith("\\\n", 0, switch.start() - len(before))
    return bool(is_argument or continues_command or _AGENT_COMMAND.search(before))


def _command_before(switch: re.Match[str]) -> str:
    """The line up to the switch, with the lines that it continues."""
    opening = switch.string[max(switch.start() - _CONTEXT_CHARS * 2, 0) : switch.start()]
    _, _, command = opening.replace("\\\n", " ").rpartition("\n")
    return command


def _is_in_transcript(switch: re.Match[str]) -> bool:
    if switch[0].startswith("-"):
        return False
    start = max(switch.start() - _CONTEXT_CHARS, 0)
    return bool(TRANSCRIPT_FIELD.search(switch.string, start, switch.end() + _CONTEXT_CHARS))


def _is_in_sentence(switch: re.Match[str]) -> bool:
    """Usage text and error messages stand among code, and have words where a command has flags."""
    before = _command_before(switch)
    if re.search(rf"\b{AGENT_PROGRAM} ", before):
        return False
    after, _, _ = switch.string[switch.end() : switch.end() + _CONTEXT_CHARS].partition("\n")
    is_help_entry = not before.strip(" -*`") and _SENTENCE_AFTER.match(after)
    if before.endswith("[") and after.startswith("]"):
        return True  # usage: tool [--yolo]
    return bool(is_help_entry or _SENTENCE_BEFORE.fullmatch(before)) and not is_ordered(switch)
