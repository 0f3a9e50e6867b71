"""The files of a published site: both index formats, each skill's files and archive, and a page."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from skillyard.features.publish.page import page
from skillyard.features.share.discovery import Item, fields_of
from skillyard.formats.bundle import ANY_READER, Bundle, File, digest_of, pack, short_version
from skillyard.formats.index import FOLDERS, SCHEMA
from skillyard.records.skills import SKILL_FILE

ARCHIVES_FOLDER, LOOSE_FOLDER = FOLDERS
_DESCRIPTION_UTF16_BYTES = 2 * 1024


def site_files(skills: Sequence[Item], title: str) -> Bundle:
    # Without it, GitHub Pages leaves out folders that start with a dot.
    files = {".nojekyll": File(b"")}
    loose_entries = []
    archive_entries = []
    for skill in skills:
        archive = _archive(skill)
        url = f"{skill.key}.tar.gz"
        files[f"{ARCHIVES_FOLDER}/{url}"] = archive
        files.update(_loose_files(skill))
        entry = _entry(skill)
        loose_entries.append(entry)
        digest = digest_of(archive.data)
        archive_entries.append({**entry, "type": "archive", "url": url, "digest": digest})
    texts = {
        f"{ARCHIVES_FOLDER}/index.json": _json({"$schema": SCHEMA, "skills": archive_entries}),
        f"{LOOSE_FOLDER}/index.json": _json({"skills": loose_entries}),
        "index.html": page(title, loose_entries),
    }
    # Each of these quotes every skill's description.
    mask = _common_mask(skill.files[SKILL_FILE] for skill in skills)
    for name, text in texts.items():
        files[name] = File(text.encode(), mask=mask)
    return files


def description_of(skill: Item) -> str:
    description = fields_of(skill.files).get("description")
    return description.strip() if isinstance(description, str) else ""


def _loose_files(skill: Item) -> Bundle:
    return {
        f"{folder}/{skill.key}/{name}": file
        for folder in FOLDERS
        for name, file in skill.files.items()
    }


def _archive(skill: Item) -> File:
    # The publisher's umask must not change the archive's bytes.
    members = {name: file._replace(mask=ANY_READER) for name, file in skill.files.items()}
    return File(pack(members), mask=_common_mask(skill.files.values()))


def _entry(skill: Item) -> dict[str, Any]:
    # The index's limit counts UTF-16 units.
    units = description_of(skill).encode("utf-16-le", "replace")
    return {
        "name": skill.key,
        "description": units[:_DESCRIPTION_UTF16_BYTES].decode("utf-16-le", "ignore"),
        "files": sorted(skill.files),
        "version": short_version(skill.files),
    }


def _common_mask(files: Iterable[File]) -> int:
    mask = ANY_READER
    for file in files:
        mask &= file.mask
    return mask


def _json(index: dict[str, Any]) -> str:
    return f"{json.dumps(index, indent=2)}\n"
