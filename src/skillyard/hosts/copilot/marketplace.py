"""The form of a marketplace.json. For one fault, Copilot CLI loads none of its plugins."""

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    OBJECT,
    TEXT,
    TEXTS,
    either,
    faults,
    list_of,
    matching,
    one_of,
    record,
)
from skillyard.formats.tree import Map, shown

_NAME = matching(r"[A-Za-z0-9.-]{1,64}", "up to 64 letters, digits, hyphens and dots")
_URL = matching(r"(?s)[A-Za-z][A-Za-z0-9+.-]*:.*", "a URL")
_EMAIL = matching(r"([^@\s]+@[^@\s]+)?", "an email address")
_PATHS = either(TEXT, TEXTS, record("paths"))
_SOURCE = either(
    TEXT,
    record("source", "repo", source=one_of("github")),
    record("source", "url", source=one_of("url")),
    record("source", "url", "path", source=one_of("git-subdir")),
)
_ENTRY = record(
    "name",
    "source",
    name=_NAME,
    source=_SOURCE,
    author=record("name", name=TEXT, email=_EMAIL, url=_URL),
    strict=BOOLEAN,
    **dict.fromkeys(["description", "version", "category", "license"], TEXT),
    **dict.fromkeys(["homepage", "repository"], _URL),
    **dict.fromkeys(["keywords", "tags"], TEXTS),
    **dict.fromkeys(["skills", "agents", "commands"], _PATHS),
    **dict.fromkeys(["hooks", "mcpServers", "lspServers"], either(TEXT, OBJECT)),
)
_LISTING = record(
    "name",
    "owner",
    "plugins",
    name=_NAME,
    owner=record("name", name=TEXT, email=_EMAIL),
    metadata=record(version=TEXT),
    plugins=list_of(_ENTRY),
)


def first_fault(listing: Map, path: str) -> FileError | None:
    if found := faults(listing, _LISTING, Place(path, 1)):
        return found[0]
    names = set()
    for entry, place in listing.listed("plugins"):
        if entry["name"] in names:
            problem = f"two plugins have the name `{shown(entry['name'])}`"
            return FileError("field_type", problem, place, "rename one")
        names.add(entry["name"])
    return None
