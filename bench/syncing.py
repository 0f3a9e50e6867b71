"""`sync --kind all` from Claude Code to three other hosts, beside `rulesync convert`."""

import os
import shutil

from bench.measure import Job, in_process, side_by_side
from skillyard import sync
from tests.features.sync.set_ups import markdown
from tests.support.parts import server_entry
from tests.support.site import Site

TARGETS = {"opencode-v1": "opencode", "codex": "codexcli", "copilot": "copilotcli"}
MOST_SKILLS = 1_000
TEXT = "Read the change, run the tests, and say what you would do otherwise.\n" * 30


def write_set_up(site, library, names):
    """For every ten skills there are two commands, a subagent and a rule. It has three servers."""
    site.write("CLAUDE.md", f"# Guide\n\n{TEXT}")
    site.write(".mcp.json", {"mcpServers": {name: server_entry(name) for name in "abc"}})
    shutil.copytree(library.path(".agents/skills"), site.path(".claude/skills"))
    for number in range(len(names) // 5):
        command = markdown(f"{TEXT}Job {number}: $ARGUMENTS", description=f"Job {number}")
        site.write(f".claude/commands/job-{number}.md", command)
    for number in range(len(names) // 10):
        fields = {"name": f"aide-{number}", "description": "Reviews", "tools": "Read, Grep"}
        site.write(f".claude/agents/aide-{number}.md", markdown(TEXT, **fields))
        rule = markdown(f"Rule {number}.", paths=f'["part-{number}/**"]')
        site.write(f".claude/rules/rule-{number}.md", rule)
    site.git("add", "-A")
    site.git("commit", "-qm", "set-up")


def measure(library, server, names, runs):
    if len(names) > MOST_SKILLS:
        return
    site = Site(library.root / "syncing", host="claude-code")
    site.repository("/repo")
    write_set_up(site, library, names)

    def start_afresh():
        site.git("checkout", "-q", ".")
        site.git("clean", "-fdxq")
        os.sync()

    hosts = [word for host in TARGETS for word in ("--host", host)]
    own = site.command("sync", "--kind", "all", "--trust", *hosts)
    jobs = {}
    if rival := shutil.which("rulesync"):
        words = ["convert", "--from", "claudecode", "--to", ",".join(TARGETS.values())]
        features = "rules,mcp,subagents,commands,skills"
        command = [shutil.which("node"), rival, *words, "--features", features]
        jobs["rival: rulesync convert"] = Job(command, start_afresh)
    jobs["sync --kind all"] = Job(own, start_afresh)
    jobs["sync --kind all --check"] = Job([*own, "--check"])
    yield from side_by_side(jobs, site, site.env, runs).items()
    workspace = site.workspace(host=[*TARGETS, site.host], trust=True)
    check = in_process(lambda: sync(workspace, kinds=["all"], check=True), runs)
    yield "library: sync(kinds, check=True)", check
