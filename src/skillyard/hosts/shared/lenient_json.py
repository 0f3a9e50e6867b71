"""JSON that a host writes for itself. It may be broken or half written, and is then passed over."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from skillyard.core.skills.policy import Companions


def json_object(data: bytes | None) -> dict[str, Any]:
    """Empty if there is no data, or it is not a JSON object."""
    try:
        return as_object(json.loads(data or "{}"))
    except (ValueError, RecursionError):
        return {}


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def json_rows(path: str, *signs: bytes) -> Iterator[dict[str, Any]]:
    """The rows of a JSON-lines file that hold one of these signs. The rest are never parsed."""
    with open(path, "rb") as file:
        for line in file:
            if any(sign in line for sign in signs) and (row := json_object(line)):
                yield row


def plugin_name(folder: str, manifest_folders: Iterable[str], found: Companions) -> str | None:
    """The name in the first `plugin.json` that has one, if `folder` is a plugin."""
    for manifest_folder in manifest_folders:
        manifest = json_object(found.read(os.path.join(folder, manifest_folder, "plugin.json")))
        if isinstance(manifest.get("name"), str):
            return str(manifest["name"] or os.path.basename(folder))
    return None
