"""Builds a long regular expression from parts that can each have a line and a comment."""


def any_of(*patterns: str) -> str:
    """A group that matches any one of the patterns. They are tried in this order."""
    return f"(?:{'|'.join(patterns)})"
