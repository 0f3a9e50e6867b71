"""The type that js-yaml 3 gives an unquoted value. It is neither YAML 1.1's nor YAML 1.2's."""

import re
from typing import Any

from skillyard.formats.tree import Opaque

_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMERIC = r"""(?ax)
    (?P<binary>[-+]?0b[01_]*[01]) | (?P<hex>[-+]?0x[0-9a-fA-F_]*[0-9a-fA-F])
  | (?P<octal>[-+]?0[0-7_]*[0-7])
  | (?P<sexagesimal>[-+]?(?:[1-9][\d_]*(?::[0-5]?\d)+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*))(?<!_)
  | (?P<decimal>(?:[-+]?(?:0|[1-9][\d_]*)(?:\.[\d_]*)?|\.[\d_]+)(?:[eE][-+]?\d+)?)(?<!_)
  | (?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))
  | (?P<date>\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?
             (?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)
"""
_BASES = {"binary": 2, "octal": 8, "hex": 16}


def typed(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-." or not (match := re.fullmatch(_NUMERIC, text)):
        return text
    if match.lastgroup == "date":
        return Opaque("a date", text)
    try:
        return _number(match.lastgroup or "", text.replace("_", ""))
    except (ValueError, OverflowError):
        return float("nan")


def as_key(value: object) -> str:
    """A mapping key, which JavaScript always turns into a string."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return value.text if isinstance(value, Opaque) else str(value)


def _number(form: str, digits: str) -> float:
    if form in _BASES:
        number = float(int(digits, _BASES[form]))
    elif form == "special":
        number = float(digits.replace(".", ""))
    else:
        parts = reversed(digits.lstrip("+-").split(":"))
        size = sum(float(part) * 60.0**power for power, part in enumerate(parts))
        number = -size if digits.startswith("-") else size
    return int(number) if number.is_integer() else number
