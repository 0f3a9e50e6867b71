"""Text for a terminal, with every control character spelt out."""

_UNSAFE_CODES = [
    *range(0x20),  # ASCII controls
    *range(0x7F, 0xA0),  # Delete, and the Latin-1 controls
    *range(0x2028, 0x202F),  # Line and paragraph separators, and direction overrides
    *range(0x2066, 0x206A),  # Direction isolates
]
_LINE_ESCAPES = {code: ascii(chr(code)).strip("'") for code in _UNSAFE_CODES}
_BLOCK_ESCAPES = {code: text for code, text in _LINE_ESCAPES.items() if chr(code) not in "\t\n"}


def printable(text: str) -> str:
    """`text` on one line."""
    return text if text.isprintable() else text.translate(_LINE_ESCAPES)


def printable_block(text: str) -> str:
    """`text` with its tabs and line breaks kept."""
    return text.replace("\r\n", "\n").translate(_BLOCK_ESCAPES)
