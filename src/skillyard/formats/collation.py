"""The order of JavaScript's `localeCompare`, which hosts sort their catalogs by."""

_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_ALPHABET = _PUNCTUATION + "0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS = bytes.maketrans(_ALPHABET.encode(), bytes(range(1, len(_ALPHABET) + 1)))


def locale_key(text: str) -> tuple[bytes, str]:
    """Letters first without case or accents; on a tie, lower case comes first."""
    base = text.lower()
    if not base.isascii():
        from unicodedata import combining, normalize

        base = "".join(char for char in normalize("NFKD", base) if not combining(char))
    return base.encode(errors="replace").translate(_RANKS), text.swapcase()
