"""`check` and `audit`, beside agnix and Cisco's skill-scanner where they are on PATH."""

import shutil
from functools import partial

from bench.measure import Job, forget_cache, in_process, run_once, side_by_side
from skillyard import check, run_audit

MOST_FOR_RIVAL = 1_000


def measure(site, server, names, runs):
    folder = site.path(".agents/skills")
    runs = min(runs, 3 if len(names) < 10_000 else 1)
    forget = partial(forget_cache, site)
    jobs = {
        "check, first run": Job(site.command("check"), forget, statuses=(0, 1)),
        "check": Job(site.command("check"), statuses=(0, 1)),
        "audit, first run": Job(site.command("audit", folder), forget, statuses=(0, 1)),
        "audit": Job(site.command("audit", folder), statuses=(0, 1)),
    }
    if (linter := shutil.which("agnix")) and len(names) <= MOST_FOR_RIVAL:
        jobs["rival: agnix"] = Job([linter, site.path(".")], statuses=(0, 1))
    yield from side_by_side(jobs, site, site.env, runs).items()
    if (scanner := shutil.which("skill-scanner")) and len(names) <= MOST_FOR_RIVAL:
        rival = Job([scanner, "scan-all", folder, "--format", "json"], statuses=(0, 1))
        yield "rival: skill-scanner scan-all", run_once(rival, site, site.env)
    workspace = site.workspace()
    one = folder / names[0]
    yield "library: check one skill", in_process(lambda: check(workspace, one), runs)
    yield "library: audit one skill", in_process(lambda: run_audit(workspace, one), runs)
