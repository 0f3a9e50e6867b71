"""The sort order of JavaScript's `localeCompare`."""

# The characters in ascending order.
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_ALPHABET = _PUNCTUATION + "0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS = bytes.maketrans(_ALPHABET.encode(), bytes(range(1, len(_ALPHABET) + 1)))


def locale_key(text: str) -> tuple[bytes, str]:
    """A sort key that ignores case and accents. On a tie, lower case comes first."""
    base = text.lower()
    if not base.isascii():
        base = _without_accents(base)
    return base.encode(errors="replace").translate(_RANKS), text.swapcase()


def _without_accents(text: str) -> str:
    from unicodedata import combining, normalize

    return "".join(char for char in normalize("NFKD", text) if not combining(char))
