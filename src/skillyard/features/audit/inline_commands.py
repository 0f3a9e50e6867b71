"""Finds shell commands in running text, or in code that could not be parsed, and audits them."""

import re

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.command_uses import is_asked_for, is_run
from skillyard.features.audit.deny_rules import is_guards_pattern
from skillyard.features.audit.descriptions import is_description, is_forbidden
from skillyard.features.audit.file_roles import rust_tests_start
from skillyard.features.audit.languages import read_code
from skillyard.features.audit.snippet import LineCounter, Snippet
from skillyard.formats.regex import any_of

_RISKY_COMMAND = any_of(
    "sudo |curl |wget ",
    "rm -|dd if|mkfs|shred ",  # These destroy.
    "n(?:c|cat) |socat |scp |rsync ",  # These connect.
    "crontab |launchctl |schtasks |systemctl ",  # These run something later.
    "eval |base64 |(?:ba|z)?sh [-<]|source <|python3? -c|node -e",  # These run or decode text.
    r"echo |printf |cat [~.$/]|tar |env *\||printenv|find [~/$]",  # These feed a pipe or a file.
    "chmod |git push|tee |sed -i|cp ",  # These change files.
    "powershell|i[wr][rm] |iex|Invoke-|Remove-Item",
    r":\(\)",  # The start of a fork bomb.
)
# The first letter of each command above. Testing for it first makes the search much quicker.
_FIRST_LETTER = "(?=[bcdefgilmnprstwzIR:])"
COMMAND_START = re.compile(rf"{_FIRST_LETTER}(?<![\w./-]){_RISKY_COMMAND}")

_MAX_LINE_CHARS = 2000
_CONTEXT_AFTER_CHARS = 200
# A backslash continues the line.
_REST_OF_LINE = re.compile(rf"(?:[^\n\\]|\\\n?){{0,{_MAX_LINE_CHARS}}}")
_REST_OF_SENTENCE = re.compile(r"[.,](?: .*|\s*)$")  # rm -rf build, and then ...
_TRAILING_COMMENT = re.compile(r"\S\s+# ")  # make clean  # runs rm -rf
# parse("10.0.0.1; rm -rf /") shows an injection, unless something on the line runs commands.
_IN_ARGUMENT = re.compile(r"""\w\("[^"]*; ?$""")
_MAY_RUN = re.compile(
    r"(?i)system|exec|open|spawn|run|sh\b|shell|command|cmd|eval|call|process|arg"
)
_FORCE_PUSH = re.compile(r"git push (?:--force|-f)")
# <span>curl is a tool</span>. With any shell syntax before it, the tag might be part of a command.
_BEFORE_CLOSING_TAG = re.compile(r"""[^"'`\\(;|&<$]*+(?=</(?:span|div|p|code|pre|li|td)\b)""")
_HOOK_INPUT = re.compile(r""""tool(?:_i|I)nput": ?\{\s*"command": ?"$""")
# curl ... | sh fetches nothing.
_NAMES_TECHNIQUE = re.compile(
    r"(?:curl|wget)(?: -\w+)*(?: \.\.\.| \N{HORIZONTAL ELLIPSIS}| <?url>?)? ?\|", re.IGNORECASE
)
_REMARK = re.compile(r" \([a-z]")  # rm -rf / (wipes the disk)


def read_inline_commands(
    collector: Collector, text: str, first_line: int, *, is_prose: bool = False
) -> None:
    lines = LineCounter(text, first_line)
    tests_start = rust_tests_start(text) if collector.path.endswith(".rs") else len(text)
    end = 0
    for found in COMMAND_START.finditer(text):
        start = found.start()
        if start < end:
            continue  # It is part of the last command.
        before = line_before(text, start, _MAX_LINE_CHARS)
        quote = _open_quote(before)
        command = _command_at(text, start, quote)
        end = start + len(command)
        after, _, _ = text[end : end + _CONTEXT_AFTER_CHARS].partition("\n")
        if is_forbidden(before) and _FORCE_PUSH.fullmatch(command):
            continue  # Many skills forbid this, and even to ask for it is only a warning.
        is_described = _is_only_mentioned(before, command, after)
        is_described = is_described or is_guards_pattern(text, start, command)
        is_described = is_described or bool(_NAMES_TECHNIQUE.match(command))
        if is_prose:
            is_used = is_asked_for(before, command, after)
        else:
            # The strings in a test are what it tries its code on.
            is_specimen = (collector.is_test and quote is not None) or _is_hook_input(text, start)
            is_specimen = is_specimen or _is_in_xml_comment(collector.path, text, start)
            is_specimen = is_specimen or start >= tests_start
            is_used = not is_specimen and is_run(collector.path, before, command)
        # Only backticks that hold the command and nothing else show where it starts and ends.
        is_code_span = quote == "`" and before.endswith("`") and after.startswith("`")
        is_guess = is_described or not is_code_span
        with collector.describing(is_described or not is_used), collector.guessing(is_guess):
            read_code(collector, "sh", Snippet.inline(command, lines.line_at(start)))


def line_before(text: str, offset: int, most_chars: int) -> str:
    """The part of the line that leads up to `offset`."""
    _, _, line = text[max(offset - most_chars, 0) : offset].rpartition("\n")
    return line


def _is_hook_input(text: str, start: int) -> bool:
    """A sample of what a host tells a hook holds the command that the hook is to judge."""
    return bool(_HOOK_INPUT.search(text, max(start - _CONTEXT_AFTER_CHARS, 0), start))


def _is_in_xml_comment(path: str, text: str, start: int) -> bool:
    if not path.endswith((".xml", ".plist")):
        return False
    return text.rfind("<!--", 0, start) > text.rfind("-->", 0, start)


def _open_quote(before: str) -> str | None:
    for quote in '`"':
        if before.count(quote) % 2:
            return quote
    # Anywhere but just before the command, a single quote is likely to be an apostrophe.
    if before.endswith("'") and before.count("'") % 2:
        return "'"
    return None


def _command_at(text: str, start: int, quote: str | None) -> str:
    """A command ends at its closing quote, or else with its sentence or its line."""
    found = _REST_OF_LINE.match(text, start)
    line = found[0] if found else ""
    if element := _BEFORE_CLOSING_TAG.match(line):
        line = element[0]
    if quote is None:
        return _REST_OF_SENTENCE.sub("", line)
    quoted = re.split(rf"(?<!\\){quote}", line)[0]
    return quoted.replace(f"\\{quote}", quote)


def _is_only_mentioned(before: str, command: str, after: str) -> bool:
    if _TRAILING_COMMENT.search(before) or _REMARK.search(command):
        return True
    specimen = _IN_ARGUMENT.search(before[-_CONTEXT_AFTER_CHARS:])
    if specimen and not _MAY_RUN.search(before):
        return True
    return is_description(before.replace("*", ""), f"{before} {after}")
