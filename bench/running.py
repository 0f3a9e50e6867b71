"""`commands`, `expand`, a JavaScript hook, and `run` beside `opencode run`."""

import statistics
import subprocess
import time

from bench.measure import Figure, Job, in_process, side_by_side
from skillyard import running_plugins
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed

PLUGIN = 'export const P = async () => ({ "tool.execute.before": async () => {} })'


def to_first_request(command, site, env, server):
    server.arrivals.clear()
    started = time.perf_counter()
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(command, cwd=site.cwd, env=env, check=True, **quiet)
    return (server.arrivals[0] - started) * 1000


def measure(site, server, names, runs):
    site.write(".opencode/command/plain.md", "---\ndescription: A command.\n---\nDo $1 with $2.")
    site.write(".opencode/command/shell.md", "Look at !`echo hello`.")
    jobs = {
        "commands": Job(site.command("commands")),
        "expand": Job(site.command("expand", "plain", "a", "b")),
        "expand, with a shell block": Job(site.command("expand", "shell", "--trust")),
    }
    yield from side_by_side(jobs, site, site.env, runs).items()
    env = host_environment(site, server) | {
        "OPENCODE_CONFIG": str(site.write("/provider.json", server.provider))
    }
    commands = {"run, to its first request": site.command("run", "hi", "--trust")}
    if (opencode := installed("opencode-v1")).exists():
        commands["rival: opencode run"] = [opencode, "run", "--title", "t", "hi"]
    rounds = [[to_first_request(c, site, env, server) for c in commands.values()] for _ in range(4)]
    for name, times in zip(commands, zip(*rounds[1:], strict=True), strict=True):
        yield name, Figure(statistics.median(times))
    server.requests.clear()
    plugin = site.write(".opencode/plugin/p.js", PLUGIN)
    site.offer("node")
    with running_plugins(site.workspace(trust=True)) as chain:
        yield (
            "one JavaScript hook call",
            in_process(lambda: chain.guard({"tool": "bash"}, {"command": "ls"}), 200),
        )
    plugin.unlink()
