"""`list`, `inspect`, `prompt` and `load`, beside `gh skill list` and `opencode debug skill`."""

import shutil
from functools import partial

from bench.measure import Job, forget_cache, in_process, side_by_side
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed


def measure(site, server, names, runs):
    forget = partial(forget_cache, site)
    jobs = {
        "list --json, first run": Job(site.command("list", "--json"), forget),
        "list --json, second run": Job(site.command("list", "--json")),
        "list --json": Job(site.command("list", "--json")),
        "list": Job(site.command("list")),
        "inspect": Job(site.command("inspect", names[0])),
        "prompt": Job(site.command("prompt")),
        "load": Job(site.command("load", names[0])),
    }
    if gh := shutil.which("gh"):
        jobs["rival: gh skill list"] = Job([gh, "skill", "list", "--json", "skillName,path,scope"])
    yield from side_by_side(jobs, site, site.env, runs).items()
    if (opencode := installed("opencode-v1")).exists():
        job = {"rival: opencode debug skill": Job([opencode, "debug", "skill"])}
        yield from side_by_side(job, site, host_environment(site, server), 3).items()
    yield "library: Workspace().skills()", in_process(lambda: site.workspace().skills(), runs)
    workspace = site.workspace()
    yield "library: load, warm", in_process(lambda: workspace.load(names[0]), runs)
