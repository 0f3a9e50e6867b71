"""The value of an unquoted YAML scalar, under each schema that a caller may choose.

- `js-yaml` gives the types of js-yaml 3, which are neither YAML 1.1's nor YAML 1.2's.
- `as-written` leaves numbers, booleans and dates as text, as serde_yaml does for a string field.
- `core` is YAML 1.2 as the `yaml` package for JavaScript reads it. It has no dates.
- `serde` gives the types that serde_yaml finds where any type may stand.
"""

import re
from collections.abc import Callable
from typing import Any, Literal

from skillyard.formats.tree import Opaque

Schema = Literal["js-yaml", "as-written", "core", "serde"]

# Under `as-written`, the value of a key that is given twice. The caller decides if that matters.
REPEATED = Opaque("given twice", "")
# Under `as-written`, what stands for a key that is itself a list or a mapping.
COMPLEX_KEY = "? ..."

NULL_WORDS = ("~", "null", "Null", "NULL")
_WORDS = {
    **dict.fromkeys(["", *NULL_WORDS], None),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}

_SIGN = r"[-+]?"
_SIXTIETHS = r"(?::[0-5]?\d)+"  # :30:05
_MANTISSA = rf"(?:{_SIGN}(?:0|[1-9][\d_]*)(?:\.[\d_]*)?|\.[\d_]+)"  # -1_000.5 or .5
_TIME = r"\d\d?:\d\d:\d\d(?:\.\d*)?"  # 3:04:05.6
_ZONE = r"[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?)"  # Z or +01:00
_NO_LAST_UNDERSCORE = r"(?<!_)"
# The first form that fits decides.
_FORMS = {
    # 0b11
    "binary": rf"{_SIGN}0b[01_]*[01]",
    # 0x1f
    "hex": rf"{_SIGN}0x[0-9a-fA-F_]*[0-9a-fA-F]",
    # 017
    "octal": rf"{_SIGN}0[0-7_]*[0-7]",
    # 1:30 or 0:30.5
    "sexagesimal": (
        rf"{_SIGN}(?:[1-9][\d_]*{_SIXTIETHS}|\d[\d_]*{_SIXTIETHS}\.[\d_]*){_NO_LAST_UNDERSCORE}"
    ),
    # 12, 1.5 or 1e3
    "decimal": rf"{_MANTISSA}(?:[eE]{_SIGN}\d+)?{_NO_LAST_UNDERSCORE}",
    # -.inf or .nan
    "special": rf"{_SIGN}\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)",
    # 2026-01-02 or 2026-1-2 3:04:05Z
    "date": rf"\d{{4}}-\d\d-\d\d|\d{{4}}-\d\d?-\d\d?(?:[Tt]|[ \t]+){_TIME}(?:{_ZONE})?",
}
# It is compiled on first use, because most frontmatter holds no number.
_NUMBER_OR_DATE = "(?a)" + "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
_CORE_NUMBER = (
    r"(?a)(?P<octal>0o[0-7]+)|(?P<hex>0x[0-9a-fA-F]+)"
    rf"|(?P<decimal>{_SIGN}(?:\.\d+|\d+(?:\.\d*)?)(?:[eE]{_SIGN}\d+)?)"
    rf"|(?P<special>{_FORMS['special']})"
)
_BASES = {"binary": 2, "octal": 8, "hex": 16}


def typed(text: str) -> Any:
    """The value that js-yaml 3 gives an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    match = re.fullmatch(_NUMBER_OR_DATE, text)
    if not match:
        return text
    if match.lastgroup == "date":
        return Opaque("a date", text)
    try:
        return _number(match.lastgroup or "", text.replace("_", ""))
    except (ValueError, OverflowError):
        return float("nan")


def as_written(text: str) -> str | Opaque | None:
    """The text itself. No text at all is None, and a word for null is an Opaque."""
    if text in NULL_WORDS:
        return Opaque("null", text)
    return text or None


def core_typed(text: str) -> Any:
    """The value that the core schema of YAML 1.2 gives an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    match = text[0] in "0123456789+-." and re.fullmatch(_CORE_NUMBER, text)
    if not match:
        return text
    try:
        return _number(match.lastgroup or "", text)
    except (ValueError, OverflowError):
        return float("nan")


def serde_typed(text: str) -> Any:
    """Like `core_typed`, but digits after a leading 0 are text, and there is binary."""
    if text[:1] in "+-0":
        if re.fullmatch(rf"{_SIGN}0[0-9]+", text):
            return text
        if re.fullmatch(rf"{_SIGN}0(?:b[01]+|o[0-7]+|x[0-9a-fA-F]+)", text):
            return int(text, 0)
    return core_typed(text)


UNQUOTED_VALUE: dict[Schema, Callable[[str], Any]] = {
    "js-yaml": typed,
    "as-written": as_written,
    "core": core_typed,
    "serde": serde_typed,
}


def as_key(value: object) -> str:
    """A mapping key, which JavaScript always turns into a string."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.text if isinstance(value, Opaque) else str(value)


def _number(form: str, digits: str) -> float:
    """JavaScript has only floats, so a large integer loses precision here too."""
    if form in _BASES:
        number = float(int(digits, _BASES[form]))
    elif form == "special":
        number = float(digits.replace(".", ""))
    else:
        # A decimal is a number in base 60 with one part.
        parts = reversed(digits.lstrip("+-").split(":"))
        size = sum(float(part) * 60.0**power for power, part in enumerate(parts))
        number = -size if digits.startswith("-") else size
    return int(number) if number.is_integer() else number
