"""Recognises the rules and patterns that hold a command back, and so do not run it."""

import re
from collections.abc import Iterator

from skillyard.formats.regex import any_of

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_EFFECT = r"(?:deny|ask)"
_RULE = re.compile(
    any_of(
        # "rm -rf /*": "deny"
        rf"""(?:^|(?<=[{{,]))[ \t]*+(?:{_QUOTED})[ \t]*+:[ \t]*+["']?{_EFFECT}["']?(?![\w-])""",
        # "deny": ["Bash(rm -rf /*)", "Bash(sudo *)"]
        rf"""["']?\b{_EFFECT}["']?[ \t]*+[:=]\s*+\[(?:\s*+(?:{_QUOTED})\s*+,?)++\s*+\]""",
        # The same list in YAML, with a line for each rule.
        rf"""\b{_EFFECT}:(?:[ \t]*+\n[ \t]*+- ["']?\w+\(.*)++""",
        # Any other string is passed over whole, so that no rule is seen inside a command.
        rf"(?P<string>{_QUOTED}|\\.)",
    ),
    re.MULTILINE,
)
_ADDRESS = re.compile(r"://\w")
_GUARD_WORD = r"(?:deny|denied|block|blacklist|dangerous|forbid|disallow|banned|pattern|regex)"
_GUARD_KEY = re.compile(
    any_of(
        rf"""{_GUARD_WORD}[\w-]*["']?(?:: [&\[\]\w<> ]+ =| ?[:=])[\s&\[{{(]*$""",  # "blocked": [
        r"\b(?:contains|hasprefix|starts_?with|match\w*)\((?:\w+, ?)?$",  # cmd.contains(
    )
)
# Read backwards from a command: its own opening, and then the entries before it.
_ENTRY_OPENING = re.compile(r"""(?:- )?["']?(?:\b(?:bash|shell)\()?$""")
_EARLIER_ENTRY = re.compile(rf"""(?:(?:{_QUOTED}),|(?<=\n)[ \t]*- [^\n:]*\n)\s*\Z""")
_KEYS_THAT_RUN = ("args", "command", "run", "script", "steps", "hooks")
_LIST_CHARS = 600
_OUTLINE_CHARS = 4000
_KEY_LINE = re.compile(r"""(?P<indent>[ \t]*)["']?(?P<key>[\w .-]+)["']?\s*[:=]\s*[\[{(]?\s*""")
_ONLY_OPENS_ENTRY = re.compile(r"""(?P<indent>[ \t]*)(?:- )?["']?(?:bash\()?""")
CONFIG_LANGUAGES = ("json", "jsonc", "json5", "yaml", "yml", "toml")


def without_deny_rules(text: str) -> str:
    """Every other line keeps its number."""
    if "deny" not in text and "ask" not in text:
        return text
    return _RULE.sub(_blank, text)


def _blank(rule: re.Match[str]) -> str:
    # A real rule is a general pattern. One with an address could be a payload in disguise.
    if rule["string"] or _ADDRESS.search(rule[0]):
        return rule[0]
    return "\n" * rule[0].count("\n")


def is_guards_pattern(text: str, start: int, command: str) -> bool:
    """Whether the command at `start` seems to be in a list of what a guard looks for."""
    if _ADDRESS.search(command):
        return False
    before = text[max(start - _OUTLINE_CHARS, 0) : start].lower()
    if any(re.search(_GUARD_WORD, key) for key in _keys_above(before)):
        return True
    before = before[-_LIST_CHARS:]
    if not re.search(f"{_GUARD_WORD}|contains|prefix|with|match", before):
        return False
    before = _ENTRY_OPENING.sub("", before, count=1)
    while entry := _EARLIER_ENTRY.search(before):
        before = before[: entry.start()]
    return bool(_GUARD_KEY.search(before))


def _keys_above(before: str) -> Iterator[str]:
    """The keys that enclose a list's entry, going by their indentation."""
    earlier, _, last = before.rpartition("\n")
    entry = _ONLY_OPENS_ENTRY.fullmatch(last)
    if not entry or not entry["indent"]:
        return
    depth = len(entry["indent"])
    if not re.search(_GUARD_WORD, earlier):
        return
    for line in reversed(earlier.split("\n")):
        found = _KEY_LINE.fullmatch(line)
        if found and len(found["indent"]) < depth:
            if found["key"] in _KEYS_THAT_RUN:
                return
            depth = len(found["indent"])
            yield found["key"]
