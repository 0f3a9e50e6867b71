"""The `index.json` that lists a site's skills.

The first format lists each skill's loose files. Version 0.2.0 gives one packed download for each.
An index may carry the fields of both.
"""

import json
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from skillyard import limits
from skillyard.errors import NOWHERE, SkillyardError
from skillyard.formats.bundle import require_names, require_safe, require_size
from skillyard.formats.origins import with_credentials
from skillyard.formats.shapes import OBJECT, TEXT, TEXTS, Shape, faults, list_of, record
from skillyard.formats.tree import from_plain

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
ARCHIVES_FOLDER = ".well-known/agent-skills"
LOOSE_FOLDER = ".well-known/skills"
FOLDERS = (ARCHIVES_FOLDER, LOOSE_FOLDER)
LOOSE = record("name", "files", name=TEXT, files=TEXTS, version=TEXT)
PACKED = record("name", "type", "url", "digest", name=TEXT, type=TEXT, url=TEXT, digest=TEXT)
TYPES = ("archive", "skill-md")
# All that can be asked of an entry of a type that is yet to be defined.
_TYPED = record("name", "type", name=TEXT, type=TEXT)


class Listed(NamedTuple):
    """One skill of an index. It has either loose `files`, or a `type`, a `url` and a `digest`."""

    name: str
    files: tuple[str, ...] = ()
    version: str | None = None
    type: str | None = None
    url: str | None = None
    digest: str | None = None
    # The names in `files` before they were tidied.
    as_written: tuple[str, ...] = ()

    def require_safe(self) -> None:
        """Refuse names that could not be written safely, and too many files."""
        require_names([self.name])
        require_size(f"`{self.name}`", len(self.files), 0)
        require_safe(self.files)

    def address(self, index: str, file: str = "", given: str | None = None) -> str:
        """The URL of the packed skill, or of one loose file. `index` is the index's own URL.

        `given` is the address that led there. Its credentials go to its own server alone.
        """
        try:
            url = urljoin(index, self.url or quote(f"{self.name}/{file}"))
            return with_credentials(url, given) if given else url
        except ValueError:
            raise _invalid(f"the `url` of `{self.name}` is not a URL") from None


def parse_index(data: bytes, entry: Shape | None = None) -> list[Listed]:
    """`entry` is the shape that every entry must have. By default the `$schema` decides."""
    try:
        index = from_plain(json.loads(data), NOWHERE)
    except (ValueError, RecursionError) as error:
        raise _invalid(f"it is not JSON: {error}") from None
    entry = entry or _declared_shape(index)
    least = _TYPED if entry is PACKED else entry
    if errors := faults(index, record("skills", skills=list_of(least)), NOWHERE):
        raise _invalid(errors[0].message)
    if len(index["skills"]) > limits.SOURCE_ITEMS:
        raise _invalid(f"it lists more than {limits.SOURCE_ITEMS:,} skills")
    read_entry = _packed_skill if entry is PACKED else _loose_skill
    return [read_entry(fields) for fields in index["skills"]]


def _declared_shape(index: Any) -> Shape:
    schema = index.get("$schema") if OBJECT.accepts(index) else None
    if schema is None:
        return LOOSE
    if schema == SCHEMA:
        return PACKED
    raise _invalid(f"its `$schema` is unknown: {schema}")


def _packed_skill(fields: dict[str, Any]) -> Listed:
    if fields["type"] not in TYPES:
        return Listed(fields["name"], type=fields["type"])
    if errors := faults(fields, PACKED, NOWHERE):
        raise _invalid(f"`{fields['name']}`: {errors[0].message}")
    # This format does not define `version`, so any other value is an unknown key and no fault.
    version = fields.get("version")
    return Listed(
        fields["name"],
        version=version if isinstance(version, str) else None,
        type=fields["type"],
        url=fields["url"],
        digest=fields["digest"],
    )


def _loose_skill(fields: dict[str, Any]) -> Listed:
    written = tuple(fields["files"])
    files = tuple(name.removeprefix("./") for name in written)
    return Listed(fields["name"], files, fields.get("version"), as_written=written)


def _invalid(reason: str) -> SkillyardError:
    return SkillyardError(f"the index cannot be used: {reason}", code="index_invalid")
