"""`add` from git and from a slow index, beside `skills add`; then the other sharing commands."""

import shutil
import subprocess

from bench.measure import Job, in_process, side_by_side
from skillyard import install
from tests.hosts.install import installed
from tests.support.site import Site

LATENCY_SECONDS = 0.05
MOST_FOR_RIVAL = 1_000


def measure(library, server, names, runs):
    site = Site(library.root / "sharing")
    runs = min(runs, 5 if len(names) <= 100 else 1)
    site.env |= {"DISABLE_TELEMETRY": "1"}
    upstream = site.repository("/upstream.git")
    shutil.copytree(library.path(".agents/skills"), upstream / "skills")
    site.git("add", "-A", cwd=upstream)
    site.git("commit", "-qm", "skills", cwd=upstream)

    def start_afresh():
        for folder in (site.cwd, site.home):
            shutil.rmtree(folder, ignore_errors=True)
        site.home.mkdir()
        site.repository("/repo")

    start_afresh()
    publishing = ["publish", upstream, "--out", library.root / "www", "--accept-risk"]
    assert site.json(*publishing, timeout=None)["ok"]
    probe = [shutil.which("node"), installed("skills"), "--version"]  # It needs Node 22.
    has_rival = probe[0] and not subprocess.run(probe, env=site.env, capture_output=True).returncode
    jobs = {}
    server.latency = LATENCY_SECONDS
    for kind, source in {"git": upstream.as_uri(), "an index": server.url}.items():
        if has_rival and len(names) <= MOST_FOR_RIVAL:
            rival = [
                shutil.which("node"),
                installed("skills"),
                "add",
                source,
                "-y",
                "-a",
                "opencode",
            ]
            jobs[f"rival: skills add from {kind}"] = Job(rival, start_afresh)
        own = site.command("add", source, "--yes", "--accept-risk")
        jobs[f"add from {kind}"] = Job(own, start_afresh)
    yield from side_by_side(jobs, site, site.env, runs).items()
    jobs = {
        "update, unchanged index": Job(site.command("update")),
        "install --check": Job(site.command("install", "--check")),
        "sync": Job(site.command("sync"), lambda: shutil.rmtree(site.path(".claude"), True)),
    }
    yield from side_by_side(jobs, site, site.env, runs).items()
    server.latency = 0
    yield (
        "library: install(check=True)",
        in_process(lambda: install(site.workspace(), check=True), runs),
    )
