"""The names in a lock. Each says where its item goes: `NAME`, `SORT/NAME` or `HOST/SORT/NAME`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from skillyard.formats.bundle import require_safe
from skillyard.records.items import Kind
from skillyard.records.skills import SKILL_FILE

INSTRUCTIONS = "AGENTS.md"
# The one file of an item that is a value in a config.
VALUE = "value.json"
KINDS: dict[str, Kind] = {
    "skills": "skill",
    "instructions": "instruction",
    "commands": "command",
    "agents": "agent",
    "plugins": "plugin",
    "tools": "plugin",
    # What another part imports or reads.
    "files": "setting",
    "mcp": "mcp",
    "rules": "setting",
    "packages": "setting",
}
_VALUE_SORTS = ("mcp", "rules", "packages")


class Key(NamedTuple):
    """Without a `host`, a skill is every host's, and any other item is the lock's own host's."""

    host: str | None
    sort: str
    name: str

    @classmethod
    def of(cls, key: str) -> "Key":
        first, slash, rest = key.partition("/")
        if not slash:
            return cls(None, "skills", key)
        if first in KINDS:
            return cls(None, first, rest)
        sort, _, name = rest.partition("/")
        return cls(first, sort, name)

    def __str__(self) -> str:
        if self.host:
            return "/".join([self.host, self.sort, self.name])
        return self.name if self.sort == "skills" else f"{self.sort}/{self.name}"

    @property
    def without_host(self) -> str:
        return str(self._replace(host=None))

    @property
    def is_plugin(self) -> bool:
        """Whether it is a plugin that is installed whole, as opposed to one file of code."""
        return self.sort == "plugins" and self.host is not None

    @property
    def is_folder(self) -> bool:
        return self.sort == "skills" or self.is_plugin

    @property
    def is_value(self) -> bool:
        return self.sort in _VALUE_SORTS

    @property
    def main_file(self) -> str | None:
        """The file without which the item is nothing. For a whole plugin, its host says."""
        if self.is_folder:
            return SKILL_FILE if self.sort == "skills" else None
        if self.is_value:
            return VALUE
        return INSTRUCTIONS if self.sort == "instructions" else self.name.rpartition("/")[2]


def kind_of(key: str) -> Kind:
    return KINDS[Key.of(key).sort]


def require_safe_keys(files: Mapping[str, Iterable[str]]) -> None:
    """Each key with the names of its files. A value's key is never a path, so any text will do."""
    paths = (f"{key}/{name}" for key in files if not Key.of(key).is_value for name in files[key])
    require_safe(paths)


def key_of(host: str | None, sort: str, name: str) -> str:
    return str(Key(host, sort, name))
