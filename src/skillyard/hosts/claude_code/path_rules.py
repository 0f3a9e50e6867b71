"""The `paths` field, with which Claude Code holds a rule or a skill back."""

from collections.abc import Iterator

from skillyard.formats.tree import Map


def patterns(fields: Map) -> tuple[str, ...]:
    """The patterns, as in a .gitignore file. There are none if nothing is held back."""
    found = tuple(_patterns_in(fields.get("paths")))
    if all(pattern.removesuffix("/**") in ("", "**") for pattern in found):
        return ()
    return found


def why_unmatchable(pattern: str) -> str | None:
    """Why no ordinary file matches this pattern, though its writer must have meant some to."""
    if pattern.startswith(("./", "../")):
        return "starts with a dot and a slash"
    if pattern.startswith("[*"):
        return "is read as one pattern, brackets and all"
    if " #" in pattern:
        return "includes the comment"
    if "\n" in pattern:
        return "is read as one pattern, over all its lines"
    return None


def _patterns_in(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for entry in value:
            yield from _patterns_in(entry)
    elif isinstance(value, str):
        yield from filter(None, map(str.strip, _between_commas(value)))


def _between_commas(text: str) -> Iterator[str]:
    """A comma inside braces belongs to its pattern."""
    depth = 0
    start = 0
    for index, character in enumerate(text):
        if character == "{":
            depth += 1
        elif character == "}":
            depth -= 1
        elif character == "," and depth == 0:
            yield text[start:index]
            start = index + 1
    yield text[start:]
