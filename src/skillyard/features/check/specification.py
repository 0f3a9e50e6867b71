"""Holds a skill's frontmatter against the SKILL.md specification."""

import os
import re
import unicodedata
from collections.abc import Iterator

from skillyard.errors import Diagnostic, Place
from skillyard.formats.skill_names import tidy_name, wrong_form
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE

_MOST_CHARS = {"description": 1024, "compatibility": 500}
_TEXT_KEYS = ("license", "compatibility", "allowed-tools")
_KEYS = ("name", "description", "metadata", *_TEXT_KEYS)
_NAME_IN_ANY_SCRIPT = r"(?=.{1,64}$)[^\W_]+(?:-[^\W_]+)*"


def check_specification(path: str, fields: Map, *, is_strict: bool) -> Iterator[Diagnostic]:
    """Hosts have fields of their own, so an unknown one is a fault only if `is_strict`."""
    unknown = _unknown_fields(fields) if is_strict else ()
    for code, key, problem, help in (*_name_faults(path, fields), *_field_faults(fields), *unknown):
        yield Diagnostic(code, "warning", problem, *fields.places.get(key, Place(path, 1)), help)


def _name_faults(path: str, fields: Map) -> Iterator[tuple[str, str, str, str]]:
    name = fields.get("name")
    folder = os.path.basename(os.path.dirname(path))
    if not name:
        yield "name_form", "name", "there is no `name`", f"set `name: {tidy_name(folder)}`"
        return
    if not (isinstance(name, str) and _is_name(_normal(name))):
        yield "name_form", "name", wrong_form(name), f"set `name: {tidy_name(str(name))}`"
    if _normal(str(name)) != _normal(folder) and os.path.basename(path) == SKILL_FILE:
        problem = f"`{name}` differs from its folder, `{folder}`"
        yield "name_mismatch", "name", problem, f"rename the folder, or set `name: {folder}`"


def _is_name(name: str) -> bool:
    """As the specification's own validator has it: the letters may be of any script."""
    return name == name.lower() and bool(re.fullmatch(_NAME_IN_ANY_SCRIPT, name))


def _normal(name: str) -> str:
    return unicodedata.normalize("NFKC", name.strip())


def _unknown_fields(fields: Map) -> Iterator[tuple[str, str, str, str]]:
    for key in fields:
        if key not in _KEYS:
            problem = f"the specification has no field `{key}`"
            yield "field_unknown", key, problem, "move it under `metadata`, unless a host needs it"


def _field_faults(fields: Map) -> Iterator[tuple[str, str, str, str]]:
    if not str(fields.get("description") or "").strip():
        problem = "without a description no model will pick it"
        yield "description_missing", "description", problem, "say when to use it"
    for key, most in _MOST_CHARS.items():
        length = len(str(fields.get(key, "")))
        if length > most:
            yield "field_length", key, f"`{key}` has {length:,} characters", f"keep it to {most:,}"
    for key in _TEXT_KEYS:
        if not isinstance(fields.get(key, ""), str):
            problem = f"the specification asks for `{key}` as text"
            yield "field_form", key, problem, "write it as one string"
    metadata = fields.get("metadata", {})
    if isinstance(metadata, dict) and metadata.get("internal") is True:
        # Installers hide such a skill, and would publish one that said "true" in quotes.
        metadata = {**metadata, "internal": ""}
    if not (isinstance(metadata, dict) and all(isinstance(v, str) for v in metadata.values())):
        problem = "`metadata` should map keys to text"
        others = "other " if isinstance(metadata, dict) and "internal" in metadata else ""
        yield "field_form", "metadata", problem, f"put each {others}value in quotes"
