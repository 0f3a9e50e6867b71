"""Records the real hosts' answers: `python -m tests.hosts.commands.record [HOST...]`."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.hosts.commands.answers import theirs
from tests.hosts.commands.set_ups import SET_UPS
from tests.support.loopback import Loopback
from tests.support.site import Site


def recording(host):
    return Path(__file__).with_name(f"{host}.json")


def record(host):
    with TemporaryDirectory() as folder, Loopback(folder) as server:
        site = Site(Path(folder, "site"), host=host)
        site.repository("/repo")
        answers = theirs(site, server, SET_UPS[host](site))
    recording(host).write_text(json.dumps(answers, indent=2) + "\n")


if __name__ == "__main__":
    for host in sys.argv[1:] or SET_UPS:
        record(host)
