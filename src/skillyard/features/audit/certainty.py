"""Keeps guesses out of the inventory.

The readers follow values loosely, which suits the search for findings. A command or a path goes
into the inventory only if the source spells it out.
"""

import re
from collections.abc import Sequence

from skillyard.features.audit.collector import Collector
from skillyard.formats.regex import any_of

# The shell's own grammar, and the built-ins that touch nothing outside the script.
_SHELL_WORDS = frozenset(
    """
    if then elif else fi for in do done while until case esac select function coproc
    break continue exit return shift set shopt test true false local read wait disown umask
    alias clear setopt trap type
    """.split()  # noqa: SIM905
)
_ENGLISH = frozenset({"the", "an", "is", "are", "was", "and", "or", "of", "that", "not", "import"})
_PROGRAM = re.compile(
    any_of(
        r"[a-z][a-z\d+-]+(?:\.\d+)*",  # git, python3.12. With `_`, it is likely a function.
        r"\w[\w.-]*\.(?:sh|bash|py|[cm]?js|rb|pl|ps1|exe|cmd|bat)",  # Build.sh
    )
)
_BEFORE_INLINE_PROGRAM = any_of(
    r"""[(\[]\s*f?["']""",  # run(["git", ...
    r"""(?:-\w*c|eval)\s+["']""",  # sh -c "git ...
    r"[`|;&]\s*",  # `git status` in prose, or further down a pipeline
)
_PATH = re.compile(r"(?:[\w~./@%+:-]|\$\{\w+\}|\$[\w$])+")
_SAYS_NOTHING = re.compile(
    any_of(
        r"^[^./~]*$",  # $OUT, or a word after the `>` of a sentence
        r"^\$\{?\w+\}?(?:/?$|\.)",  # $OUT/, $OUT.bak
        r"^[-./]+$|^-|^/dev/",
        r"XXX|\.\.\.|\b(?:your|path/to)\b",  # a template or a placeholder
    )
)
_LINES_OF_A_CALL = 3


def note_command(collector: Collector, program: str, *, is_inline: bool) -> None:
    """An inline command was cut out of prose or of another language's string."""
    if not collector.is_sure or program in collector.inventory["commands"]:
        return
    if program in _SHELL_WORDS or _is_slash_command(collector, program):
        return
    if not _PROGRAM.fullmatch(program) or program in collector.functions or _is_typed(collector):
        return
    spelled = rf"{_BEFORE_INLINE_PROGRAM}(?:sudo )?(?:[\w./-]*/)?{re.escape(program)}(?![\w-])"
    if not is_inline or re.search(spelled, collector.lines_ahead(_LINES_OF_A_CALL)):
        collector.note("commands", program)


def reads_as_prose(words: Sequence[str]) -> bool:
    """A block that is labelled as shell may hold sentences, or what a command printed."""
    return not _ENGLISH.isdisjoint(words) and words[0] not in ("echo", "printf")


def note_write(collector: Collector, path: str) -> None:
    if not collector.is_sure or path in collector.inventory["writes"]:
        return
    if not _PATH.fullmatch(path) or _SAYS_NOTHING.search(path):
        return
    if collector.shell_depth:
        spelled = rf"""[\s>=]["']?{re.escape(path)}["']?(?:[\s;)|&`]|$)"""  # date > out.txt
    else:
        spelled = rf"""(?<!join)\(\s*["'`]{re.escape(path)}["'`]\s*[,)]"""  # open("out.txt", "w")
    # A script may give the path to a variable first, so all of its text counts.
    if path in collector.text and re.search(spelled, collector.text) and not _is_typed(collector):
        collector.note("writes", path)


def _is_typed(collector: Collector) -> bool:
    """Docs write `> /review main` for what someone types at an agent's prompt."""
    return collector.lines_ahead(1).lstrip().startswith(">")


def _is_slash_command(collector: Collector, program: str) -> bool:
    return collector.lines_ahead(1).split()[:1] == [f"/{program}"]
