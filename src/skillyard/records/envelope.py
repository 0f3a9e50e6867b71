"""Records as JSON, in the one envelope that commands and tools answer with."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from skillyard.errors import Diagnostic, SkillyardError
from skillyard.records.items import ItemInfo
from skillyard.records.skills import Skill

SCHEMA_VERSION = 1
# These hold no records, and there may be thousands.
_FLAT = (Skill, ItemInfo)


def envelope(
    fields: Mapping[str, Any],
    diagnostics: Iterable[Diagnostic] = (),
    error: SkillyardError | None = None,
) -> dict[str, Any]:
    answer: dict[str, Any] = {"schemaVersion": SCHEMA_VERSION, "ok": error is None}
    if error:
        answer["error"] = {"code": error.code, "message": str(error), "help": error.help}
    for name, value in fields.items():
        answer[_camel_case(name)] = plain(value)
    answer["diagnostics"] = plain(list(diagnostics))
    return answer


def plain(value: Any) -> Any:
    """Records become objects with camelCase keys."""
    if type(value) in _FLAT:
        return dict(zip(_keys(value._fields), value, strict=False))
    if hasattr(value, "_fields"):
        return dict(zip(_keys(value._fields), map(plain, value), strict=True))
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


@cache
def _keys(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_camel_case, fields))


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))
