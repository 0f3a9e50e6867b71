"""URLs in settings."""

import re

from skillyard.formats.tree import shown


def is_url(entry: str) -> bool:
    return entry[:8].lower().startswith(("http://", "https://"))


def without_secrets(entry: str) -> str:
    """A path or URL that is safe to print: no user, password or query, and nothing substituted."""
    text = shown(entry)
    return (
        re.sub(r"(?<=://)[^/]*@|(?<=\?).+", lambda m: "..." + "@" * m[0].endswith("@"), text)
        if "://" in text
        else text
    )
