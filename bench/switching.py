"""`disable`, `enable`, and the tools through the MCP server and the host plugin's command."""

import statistics
import time

import anyio

from bench.measure import Figure, Job, side_by_side
from tests.support.mcp_client import connected


async def timed_calls(site, transport, calls, runs):
    figures = {}
    async with connected(site, transport) as client:
        for name, (tool, arguments) in calls.items():
            times = []
            for _ in range(runs * 10):
                started = time.perf_counter()
                assert not (await client.call_tool(tool, arguments)).is_error
                times.append((time.perf_counter() - started) * 1000)
            figures[f"MCP over {transport}: {name}"] = Figure(statistics.median(times))
    return figures.items()


def measure(site, server, names, runs):
    jobs = {
        "disable --no-verify": Job(site.command("disable", names[0], "--no-verify")),
        "enable --no-verify": Job(site.command("enable", names[0], "--no-verify")),
        "plugin: skill_management list": Job(
            site.command("call", "skill_management", '{"action": "list"}')
        ),
    }
    yield from side_by_side(jobs, site, site.env, runs).items()
    for transport in ("stdio", "http"):
        yield from anyio.run(
            timed_calls, site, transport, {"skill": ("skill", {"name": names[0]})}, runs
        )
