"""A skill index, in the first format, in 0.2.0, or in both at once."""

import json
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from skillyard import limits
from skillyard.errors import NOWHERE, SkillyardError
from skillyard.formats.bundle import require_names, require_safe, require_size
from skillyard.formats.shapes import OBJECT, TEXT, TEXTS, Shape, faults, list_of, record
from skillyard.formats.tree import from_plain

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
FOLDERS = (".well-known/agent-skills", ".well-known/skills")
LOOSE = record("name", "files", name=TEXT, files=TEXTS, version=TEXT)
PACKED = record("name", "type", "url", "digest", name=TEXT, type=TEXT, url=TEXT, digest=TEXT)


class Listed(NamedTuple):
    """One skill. It is in loose `files`, or at `url` as the given `type`."""

    name: str
    files: tuple[str, ...]
    version: str | None
    type: str | None
    url: str | None
    digest: str | None

    def require_safe(self) -> None:
        require_names([self.name])
        require_size(f"`{self.name}`", len(self.files), 0)
        require_safe(self.files)

    def address(self, index: str, file: str = "") -> str:
        try:
            return urljoin(index, self.url or quote(f"{self.name}/{file}"))
        except ValueError:
            raise _invalid(f"the `url` of `{self.name}` is not a URL") from None


def parse_index(data: bytes, entry: Shape | None = None) -> list[Listed]:
    """`entry` is the form that every entry must have. By default the `$schema` decides."""
    try:
        index = from_plain(json.loads(data), NOWHERE)
    except (ValueError, RecursionError) as error:
        raise _invalid(f"it is not JSON: {error}") from None
    schema = index.get("$schema") if OBJECT.accepts(index) else None
    if not entry and schema not in (None, SCHEMA):
        raise _invalid(f"its `$schema` is unknown: {schema}")
    entry = entry or (PACKED if schema else LOOSE)
    for fault in faults(index, record("skills", skills=list_of(entry)), NOWHERE):
        raise _invalid(fault.message)
    if len(index["skills"]) > limits.SOURCE_ITEMS:
        raise _invalid(f"it lists more than {limits.SOURCE_ITEMS:,} skills")
    return [_listed(fields, is_packed=entry is PACKED) for fields in index["skills"]]


def _listed(fields: dict[str, Any], *, is_packed: bool) -> Listed:
    if is_packed:
        return Listed(fields["name"], (), None, fields["type"], fields["url"], fields["digest"])
    files = tuple(name.removeprefix("./") for name in fields["files"])
    return Listed(fields["name"], files, fields.get("version"), None, None, None)


def _invalid(reason: str) -> SkillyardError:
    return SkillyardError(f"the index cannot be used: {reason}", code="index_invalid")
