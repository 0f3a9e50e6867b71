"""Whether the words around a reference say that it need not exist."""

import re
from collections.abc import Sequence

# These are compiled at their first use, since most runs need none and each start would pay.
_PLACEHOLDER = (
    r"(?i:(?<![a-z])(?:foo|bar|baz|xxx+|yyy+|my|your|some|example|sample|path/to|name|new)(?![a-z]))"
    r"|\b(?:[Mm]y|[Yy]our|[Ss]ome|[Nn]ew|Foo|Example)[A-Z]|[a-z]Name\b"  # MyButton, featureName
    r"|YYYY|NNN|XX|(?<![A-Za-z])[NXY](?![A-Za-z])|\.\.\.|…"
)
# The path is gone or forbidden, and the text knows it.
_ABSENT = (
    r"(?i)\b(?:not?|never|n[o']t|don't|doesn't|avoid|instead of|rather than|without|wrong|bad"
    r"|remov\w+|delet\w+|deprecated|legacy|old|former\w*|previous\w*|was|were|used to|retired"
    r"|renamed|moved|replace[sd]|migrat(?:ed|ing)|gone|dropped|supersede\w*|obsolete)\b|❌|~~"
)
# It is yet to be made, may be missing, or lies somewhere else.
_UNCERTAIN = (
    r"(?i)\b(?:creat\w+|writ(?:es?|ten|ing)|generat\w+|sav(?:es?|ed)|outputs?|produc(?:es?|ed)"
    r"|emit\w*|scaffold\w*|add|adds|new|cop(?:y|ied|ies)|stor(?:es?|ed)|put|place|append\w*"
    r"|download\w*|cached?|runtime|temporary|(?:git)?ignored|untracked|uncommitted|artifacts?"
    r"|if|when|unless|optional\w*|may|might|could|will|would|planned|future|todo|proposed|or"
    r"|upstream|external|sibling|repo|repository|branch|defaults?|installed|symlink\w*)\b"
)
_EXAMPLE = r"(?i)\b(?:e\.g|eg|i\.e|examples?|for instance|such as|like|templates?)\b"
# The project may have no such command.
_OPTIONAL = (
    r"(?i)\b(?:if|or|equivalent|optional\w*|planned|future|todo|once|upstream|e\.g|such as)\b"
)
# The words above are English. A text in other letters may say the same in its own.
_OTHER_SCRIPT = r"[^\W\x00-\u024f]{2}"
_CODE_OR_TARGET = r"`[^`]*`|\]\([^)]*\)|(?<!\S)[^\s/]*+/\S*"
_ITEM = r"\s*(?:[-*+|]|\d+[.)])\s"
_MOST_LINES_BACK = 40
# Of a long paragraph, only so many lines bear on the last.
_MOST_LINES = 5


def is_placeholder(name: str) -> bool:
    return bool(re.search(_PLACEHOLDER, name))


class Wording:
    """The paragraph or item at a line, what introduces it, and its heading."""

    def __init__(self, lines: Sequence[str], number: int) -> None:
        start = end = number - 1
        floor = max(0, start - _MOST_LINES_BACK)
        while start > floor and not re.match(_ITEM, lines[start]) and _goes_on(lines[start - 1]):
            start -= 1
        if (
            end + 1 < len(lines)
            and _goes_on(lines[end + 1])
            and not re.match(_ITEM, lines[end + 1])
        ):
            end += 1
        above = [line.rstrip() for line in reversed(lines[floor:start])]
        heading = next((line for line in above if line.startswith("#")), "")
        lead = next((line for line in above if _introduces(line)), "")
        self._own = re.sub(
            _CODE_OR_TARGET, " ", " ".join(lines[max(start, number - _MOST_LINES) : end + 1])
        )
        self._around = re.sub(_CODE_OR_TARGET, " ", f"{heading} {lead}")

    @property
    def says_absent(self) -> bool:
        return self._says(_ABSENT)

    @property
    def says_example(self) -> bool:
        return self._says(_EXAMPLE)

    @property
    def says_optional(self) -> bool:
        return self._says(_OPTIONAL)

    @property
    def leaves_doubt(self) -> bool:
        return self.says_example or self._says(_UNCERTAIN) or self._says(_OTHER_SCRIPT)

    def _says(self, words: str) -> bool:
        return bool(re.search(words, self._own) or re.search(words, self._around))


def _goes_on(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "```"))


def _introduces(line: str) -> bool:
    is_part = bool(re.match(_ITEM, line)) or line.startswith(("```", " ", "\t"))
    return bool(line) and (not is_part or line.rstrip("*").endswith(":"))
