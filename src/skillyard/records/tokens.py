"""How text is sized in tokens."""


def estimate_tokens(text: str) -> int:
    """A quarter of the UTF-8 bytes, rounded up."""
    return (len(text if text.isascii() else text.encode(errors="replace")) + 3) // 4
