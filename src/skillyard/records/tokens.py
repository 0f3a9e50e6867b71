"""How text is sized in tokens."""

BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """A quarter of the UTF-8 bytes, rounded up."""
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return (size + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN
