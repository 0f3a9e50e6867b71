"""Text for a terminal, with every control character spelt out."""

_UNSAFE = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_IN_LINES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}
_IN_BLOCKS = {code: text for code, text in _IN_LINES.items() if chr(code) not in "\t\n"}


def printable(text: str) -> str:
    return text if text.isprintable() else text.translate(_IN_LINES)


def printable_block(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_IN_BLOCKS)
