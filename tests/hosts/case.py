"""A case is a set-up with a real host's answer. docs/hosts.md describes the format."""

import base64
import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.loopback import Loopback
from tests.support.site import Site

FOLDER = Path(__file__).with_name("cases")
HOST_IDS = {"v1": "opencode-v1", "v2": "opencode-v2"}


def recorded_cases():
    return [json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("*/*.json"))]


def name_of(case):
    return f"{case['host']}/{case['id']}"


def replaced(value, pairs):
    text = json.dumps(value)
    for old, new in pairs.items():
        text = text.replace(old, new)
    return json.loads(text)


@contextmanager
def laid_out(case):
    """The case on disk, as `(site, server, case with its placeholders filled in)`."""
    with tempfile.TemporaryDirectory(prefix="case-", ignore_cleanup_errors=True) as folder:
        host = HOST_IDS.get(case["host"], case["host"])
        site = Site(Path(folder, "root"), case.get("cwd", "."), host)
        with Loopback(site.root / "www") as server:
            case = replaced(case, {"{root}": site.root.as_posix(), "{url}": server.url})
            for name, text in case.get("files", {}).items():
                site.write(f"/{name}", text)
            for name, data in case.get("bytes", {}).items():
                site.write(f"/{name}", base64.b64decode(data))
            for name, target in case.get("symlinks", {}).items():
                site.link(f"/{name}", target)
            site.cwd.mkdir(parents=True, exist_ok=True)
            for name in case.get("git", []):
                site.repository(f"/{name}")
            site.env |= case.get("env", {})
            yield site, server, case
