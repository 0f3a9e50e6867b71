"""`@path` imports in instruction files."""

import re


def outside_code(text: str) -> str:
    """Markdown without its code spans and blocks, in which `@name` imports nothing."""
    return re.sub(r"(?s)(`++).*?\1", " ", text)
