"""The files that release 0.1.0 left behind, kept in `data/` and laid out again under a new root.

A snapshot has the user's own files under "before", and under "after" the files that the release
then wrote, with null for one that it took away. `record.py` makes them.
"""

import json
import os
import re
import sys
import zlib
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

DATA = Path(__file__).with_name("data")
STATE = "~/.local/state/skillyard"
ROOT = "<root>"
PYTHON = "<python>"


def backup_key(path):
    """A file in `backups/` starts with the CRC-32 of the path that it is a copy of."""
    return f"{zlib.crc32(os.fsencode(path)):08x}"


def lock_key(path):
    """A file in `installed/` is named for the SHA-256 of its lock's path, as a JSON string."""
    return sha256(json.dumps(str(path)).encode()).hexdigest()[:32]


# In a snapshot such a name is written as, for example, `installed/<lock repo/skillyard.lock>.json`.
KEYS = {"backup": backup_key, "lock": lock_key}


def lay_out(site, topic, case):
    """Write one snapshot into the site. Returns the bytes of the user's own files, by path."""
    snapshot = json.loads((DATA / f"{topic}.json").read_text(encoding="utf-8"))[case]
    site.env["XDG_STATE_HOME"] = str(site.path(STATE).parent)
    for name, file in (snapshot["before"] | snapshot["after"]).items():
        if file is not None:
            path = site.write(_path(site, name), _content(site, file))
            path.chmod(int(file["mode"], 8))
    return {_path(site, name): _content(site, file) for name, file in snapshot["before"].items()}


def _path(site, name):
    def key(match):
        return KEYS[match["rule"]](site.root / match["path"])

    return site.root / re.sub(r"<(?P<rule>\w+) (?P<path>[^>]+)>", key, name)


def _content(site, file):
    if "deflated" in file:
        return zlib.decompress(b64decode(file["deflated"]))
    text = "\n".join(file["lines"])
    return text.replace(ROOT, str(site.root)).replace(PYTHON, sys.executable).encode()
