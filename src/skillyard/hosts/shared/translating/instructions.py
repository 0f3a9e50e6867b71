"""What the hosts do alike to get an instruction file that they lack."""

import os
import re
from collections.abc import Iterator, Sequence

from skillyard.hosts.shared.translating.documents import new_file
from skillyard.records.portable import PortableText
from skillyard.records.translating import NewFile, UntranslatableError, Way
from skillyard.system.paths import relative

SHARED_FILE = "AGENTS.md"
# Only the hosts that read one file in each folder know this name, and they try it first.
OVERRIDE_FILE = "AGENTS.override.md"
_ENDINGS = r"(?:\.instructions)?\.\w+$"


def require_unscoped(texts: Sequence[PortableText]) -> None:
    if texts[0].patterns:
        raise UntranslatableError("the host cannot hold a text back until a path matches")


def importing(path: str, texts: Sequence[PortableText]) -> NewFile:
    return new_file(path, f"{import_lines(path, texts)}\n")


def import_lines(path: str, texts: Sequence[PortableText]) -> str:
    """For the file at `path`. Not every host takes `@.github/x` or `@_x` for a path."""
    names = (relative(text.path, os.path.dirname(path)) for text in texts)
    return "\n".join(
        f"@{name}" if re.match(r"[A-Za-z]|\.\./", name) else f"@./{name}" for name in names
    )


def joining(path: str, texts: Sequence[PortableText]) -> NewFile:
    """One text stays as it is, so that a host that reads both files can tell that they are one."""
    if len(texts) == 1:
        return new_file(path, texts[0].body)
    names = ", ".join(relative(text.path, os.path.dirname(path)) for text in texts)
    notice = f"<!-- `skillyard sync` makes this file from {names}. Edit those. -->"
    bodies = (_without_imports(text, texts).strip() for text in texts)
    return new_file(path, "\n\n".join([notice, *bodies]) + "\n")


def _without_imports(text: PortableText, joined: Sequence[PortableText]) -> str:
    """What it imports is in the same file now, and some hosts would still follow the import."""
    folder = os.path.dirname(text.path)
    paths = {each.path for each in joined}

    def disarmed(found: re.Match[str]) -> str:
        name = found[1].rstrip(".,;:!?)")
        is_joined = os.path.normpath(os.path.join(folder, name)) in paths
        return f"<!-- {name}, which is in this file too -->" if is_joined else found[0]

    return re.sub(r"(?<!\S)@(\S+)", disarmed, text.body)


def in_one_file(folder: str, texts: Sequence[PortableText]) -> Iterator[Way]:
    """For a host that imports nothing. The new file hides any other, so it holds every text."""
    require_unscoped(texts)
    for name in (SHARED_FILE, OVERRIDE_FILE):
        yield [joining(os.path.join(folder, name), texts)]


def rule_name(text: PortableText, top: str) -> str:
    """A file name for a rule, with no ending."""
    name = re.sub(_ENDINGS, "", os.path.basename(text.path))
    if text.folder != top:
        name = f"{relative(text.folder, top)}-{name}"
    return re.sub(r"\W+", "-", name.lower()).strip("-")


def globs_of(text: PortableText, top: str) -> list[str]:
    """The files that a text holds for. There are none if it holds for all."""
    if text.patterns or text.folder == top:
        return list(text.patterns)
    return [f"{relative(text.folder, top)}/**"]
