"""Times commands side by side."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process does the starting.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
output = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=output)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""
_KILOBYTES = 1024 if sys.platform == "darwin" else 1


class Figure(NamedTuple):
    milliseconds: float
    megabytes: float | None = None


class Job(NamedTuple):
    """`before` runs ahead of each timing. `statuses` are the exit statuses that count as done."""

    command: list
    before: Callable[[], object] = lambda: None
    statuses: tuple[int, ...] = (0,)


def forget_cache(site):
    shutil.rmtree(site.path("~/.cache/skillyard"), ignore_errors=True)


def run_once(job, site, env):
    job.before()
    launcher = [sys.executable, "-SIc", _LAUNCHER, *map(os.fspath, job.command)]
    printed = subprocess.check_output(launcher, cwd=site.cwd, env=env, stdin=subprocess.DEVNULL)
    seconds, memory, status = printed.split()
    if int(status) not in job.statuses:
        raise RuntimeError(f"{job.command} exited with {int(status)}")
    return Figure(float(seconds) * 1000, int(memory) / _KILOBYTES / 1024)


def side_by_side(jobs, site, env, runs):
    """Medians. The jobs take turns, after one warm-up round, so they share any noise."""
    rounds = [[run_once(job, site, env) for job in jobs.values()] for _ in range(runs + 1)][1:]
    return {
        name: Figure(*map(statistics.median, zip(*figures, strict=True)))
        for name, figures in zip(jobs, zip(*rounds, strict=True), strict=True)
    }


def in_process(action, runs):
    def once():
        started = time.perf_counter()
        action()
        return (time.perf_counter() - started) * 1000

    once()
    return Figure(statistics.median(once() for _ in range(runs)))
