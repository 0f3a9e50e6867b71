"""How many of a terminal's columns a text takes. Some characters take two, and some none."""

_ELLIPSIS = "..."


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)


def cut_to(text: str, width: int) -> str:
    """The text, with its end replaced by an ellipsis if it is too wide."""
    if width_of(text) <= width:
        return text
    room = width - len(_ELLIPSIS)
    text = text[:room]
    while width_of(text) > room:
        text = text[:-1]
    return text + _ELLIPSIS
