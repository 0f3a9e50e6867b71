"""`cost` and `search`, beside `list`."""

import shutil

import anyio

from bench.measure import Job, in_process, side_by_side
from bench.switching import timed_calls
from skillyard import search

QUERY = "Review the schema migration in this branch, then deploy the container and report any alert"


def measure(site, server, names, runs):
    def forget():
        shutil.rmtree(site.path("~/.cache/skillyard/search"), ignore_errors=True)

    first = {"search, first index": Job(site.command("search", QUERY), forget)}
    yield from side_by_side(first, site, site.env, 1).items()
    jobs = {
        "list, beside search": Job(site.command("list")),
        "search": Job(site.command("search", QUERY)),
        "plugin: offer for a message": Job(site.command("search", QUERY, "--offer", "--json")),
        "cost": Job(site.command("cost")),
    }
    yield from side_by_side(jobs, site, site.env, runs).items()
    workspace = site.workspace()
    yield "library: search, warm", in_process(lambda: search(workspace, QUERY), runs)
    calls = {"skill_search": ("skill_search", {"query": QUERY})}
    yield from anyio.run(timed_calls, site, "stdio", calls, runs)
