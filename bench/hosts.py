"""`list` for each host, and for all at once."""

import shutil

from bench.measure import Job, side_by_side
from skillyard.hosts import CHECKED_HOSTS
from tests.support.parts import trust_in_pi
from tests.support.site import COMMAND


def measure(site, server, names, runs):
    mirror = shutil.copytree(site.path(".agents/skills"), site.path(".claude/skills"))
    trust_in_pi(site)
    env = {**site.env, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    jobs = {"list --host claude-code": Job([COMMAND, "list", "--host", "claude-code"])}
    yield from side_by_side(jobs, site, env, runs + 1).items()
    # OpenCode would read the mirror too, and have twice the work.
    shutil.rmtree(mirror)
    others = (host for host in CHECKED_HOSTS if host != "claude-code")
    jobs = {f"list --host {host}": Job([COMMAND, "list", "--host", host]) for host in others}
    jobs["list --all-hosts"] = Job([COMMAND, "list", "--all-hosts"])
    yield from side_by_side(jobs, site, env, runs + 1).items()
