"""An overlay answers as the disk does once the change is made."""

import os
from random import Random

import pytest

from skillyard.errors import FileError
from skillyard.system.files import DISK
from skillyard.system.overlay import Overlay
from skillyard.system.walk import files_below

FOLDERS = ["", "a", "a/b", "c", "new", "new/deep"]
FILES = [f"{folder}/{name}".lstrip("/") for folder in FOLDERS for name in ("x", "y")]
LINKS = {"to-a": "a", "to-new": "new", "c/to-x": "../a/x", "to-planned": "new/y"}


def answers(files, root):
    def read(path):
        try:
            return files.read(path, limit=5)
        except FileError as error:
            return error.code, error.message

    names = [*FOLDERS, *FILES, *LINKS, "to-a/x", "to-a/b/../y", "to-new/deep/x"]
    paths = [os.path.join(root, name) for name in names]
    return files_below(root, files), [
        (read(path), files.stat(path), files.is_link(path), files.realpath(path), files.names(path))
        for path in paths
    ]


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_the_disk_after_the_change(site, seed):
    random = Random(seed)
    root = str(site.path("/tree"))
    site.write("/tree/a/b/keep")
    for name in random.sample(FILES[:8], 4):
        site.write(f"/tree/{name}", "old")
    for name, target in LINKS.items():
        site.link(f"/tree/{name}", target)
    planned = {
        os.path.join(root, name): random.choice([None, b"", b"new", b"too large"])
        for name in random.sample(FILES, 5)
    }
    foreseen = answers(Overlay(DISK, planned), root)
    for path, data in planned.items():
        if data is None:
            site.path(path).unlink(missing_ok=True)
        else:
            site.write(path, data)
    assert foreseen == answers(DISK, root)


def test_only_what_leads_to_a_planned_file_differs_from_the_disk(site):
    site.link("/link", site.path("/a"))
    overlay = Overlay(DISK, {str(site.path("/a/b/c")): b""})
    names = ["/a", "/link", "/link/b/c", "/a/other", "/z"]
    differing = [name for name in names if overlay.differs_from_disk(str(site.path(name)))]
    assert differing == ["/a", "/link", "/link/b/c"]
