"""How many of a terminal's columns a text takes. Some characters take two, and some none."""

from collections.abc import Sequence

_ELLIPSIS = "..."


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)


def widest(texts: Sequence[str]) -> int:
    return max(map(len if "".join(texts).isascii() else width_of, texts))


def padded(texts: Sequence[str], width: int, *, flush_right: bool) -> list[str]:
    """Each text with the spaces that bring it to this width."""
    pad = str.rjust if flush_right else str.ljust
    if "".join(texts).isascii():
        return [pad(text, width) for text in texts]
    return [pad(text, width + len(text) - width_of(text)) for text in texts]


def cut_to(text: str, width: int) -> str:
    """The text, with its end replaced by an ellipsis if it is too wide."""
    if width_of(text) <= width:
        return text
    room = width - len(_ELLIPSIS)
    text = text[:room]
    while width_of(text) > room:
        text = text[:-1]
    return text + _ELLIPSIS
