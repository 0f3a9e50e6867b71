"""Text for people to read: control characters are spelt out, and hashes and lists cut short."""

from collections.abc import Sequence

_UNSAFE_CODES = [
    *range(0x20),  # ASCII controls
    *range(0x7F, 0xA0),  # Delete, and the Latin-1 controls
    *range(0x2028, 0x202F),  # Line and paragraph separators, and direction overrides
    *range(0x2066, 0x206A),  # Direction isolates
]
_LINE_ESCAPES = {code: ascii(chr(code)).strip("'") for code in _UNSAFE_CODES}
_BLOCK_ESCAPES = {code: text for code, text in _LINE_ESCAPES.items() if chr(code) not in "\t\n"}
_HASH_CHARS = 8


def printable(text: str) -> str:
    """`text` on one line."""
    return text if text.isprintable() else text.translate(_LINE_ESCAPES)


def printable_block(text: str) -> str:
    """`text` with its tabs and line breaks kept."""
    return text.replace("\r\n", "\n").translate(_BLOCK_ESCAPES)


def short_hash(text: str) -> str:
    """The start of a commit id or a digest. Other text, such as `1.2.0`, stays whole."""
    digits = text.removeprefix("sha256:")
    is_hash = len(digits) >= 2 * _HASH_CHARS and not digits.strip("0123456789abcdef")
    return digits[:_HASH_CHARS] if is_hash else text


def first_few(names: Sequence[str], most: int) -> str:
    """Names for a sentence, such as `a, b and 3 more`."""
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"
