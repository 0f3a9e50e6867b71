"""Spares a later audit each file whose path and content are the same."""

import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from skillyard.errors import Diagnostic
from skillyard.features.audit.collector import Collector, InventoryKind
from skillyard.features.audit.contents import read_contents

# One file's findings and inventory, in the built-in types that the cache takes.
Reading = tuple[tuple[tuple[Any, ...], ...], tuple[tuple[InventoryKind, str], ...]]


class Readings:
    """`earlier` and `made` are by a digest of all that a reading depends on.

    Every file is read from the disk each time, so no edit can go unnoticed. What is ignored or
    accepted is decided afterwards, and is not kept.
    """

    def __init__(self, earlier: Mapping[str, Reading]) -> None:
        self._earlier = earlier
        self.made: dict[str, Reading] = {}

    def add_to(self, collector: Collector, root: str, path: str, data: bytes) -> None:
        """Does what `read_contents` does."""
        key = sha256(b"\0".join([os.fsencode(root), os.fsencode(path), data])).hexdigest()
        self.made[key] = self._earlier.get(key) or _read(root, path, data)
        findings, inventory = self.made[key]
        for fields in findings:
            collector.add(Diagnostic._make(fields))
        for kind, value in inventory:
            collector.inventory[kind].add(value)


def _read(root: str, path: str, data: bytes) -> Reading:
    collector = Collector()
    read_contents(collector, root, path, data)
    findings = tuple(map(tuple, collector.findings.values()))
    noted = collector.inventory.items()
    return findings, tuple((kind, value) for kind, values in noted for value in values)
