"""What programs read of a site: both index formats, and each skill's files and archive."""

import json
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from skillyard.features.publish.gathering import Skill
from skillyard.formats.bundle import ANY_READER, Bundle, File, pack, short_version
from skillyard.formats.index import ARCHIVES_FOLDER, FOLDERS, LOOSE_FOLDER, SCHEMA
from skillyard.records.skills import SKILL_FILE

_DESCRIPTION_UTF16_BYTES = 2 * 1024


def index_files(skills: Sequence[Skill], hashes: Mapping[str, str]) -> Bundle:
    """`hashes` has that of each archive, by its path on the site."""
    # Without it, GitHub Pages leaves out folders that start with a dot.
    files = {".nojekyll": File(b"")}
    loose_entries = list(map(_entry, skills))
    archive_entries = []
    for skill, entry in zip(skills, loose_entries, strict=True):
        download = {"url": f"{skill.name}.tar.gz", "digest": hashes[archive_path(skill.name)]}
        archive_entries.append({**entry, "type": "archive", **download})
    # An index quotes every skill's description.
    mask = common_mask(skill.files[SKILL_FILE] for skill in skills)
    files[f"{ARCHIVES_FOLDER}/index.json"] = _json(
        {"$schema": SCHEMA, "skills": archive_entries}, mask
    )
    files[f"{LOOSE_FOLDER}/index.json"] = _json({"skills": loose_entries}, mask)
    return files


def archive_of(skill: Skill) -> File:
    # The publisher's umask must not change the archive's bytes.
    members = {name: file._replace(mask=ANY_READER) for name, file in skill.files.items()}
    return File(pack(members), mask=common_mask(skill.files.values()))


def archive_path(name: str) -> str:
    return f"{ARCHIVES_FOLDER}/{name}.tar.gz"


def archived_names(paths: Iterable[str]) -> set[str]:
    """The skills that have an archive among these paths of a site."""
    places = map(posixpath.split, paths)
    archives = (name for folder, name in places if folder == ARCHIVES_FOLDER)
    return {name.removesuffix(".tar.gz") for name in archives if name.endswith(".tar.gz")}


def common_mask(files: Iterable[File]) -> int:
    """For a file that quotes all of these, and so may have no reader that one of them lacks."""
    mask = ANY_READER
    for file in files:
        mask &= file.mask
    return mask


def loose_files(skill: Skill) -> Bundle:
    return {
        f"{folder}/{skill.name}/{name}": file
        for folder in FOLDERS
        for name, file in skill.files.items()
    }


def _entry(skill: Skill) -> dict[str, Any]:
    # The index's limit counts UTF-16 units.
    units = skill.description.encode("utf-16-le", "replace")
    return {
        "name": skill.name,
        "description": units[:_DESCRIPTION_UTF16_BYTES].decode("utf-16-le", "ignore"),
        "files": sorted(skill.files),
        "version": short_version(skill.files),
    }


def _json(index: dict[str, Any], mask: int) -> File:
    return File(f"{json.dumps(index, indent=2)}\n".encode(), mask=mask)
