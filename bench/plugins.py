"""`list` and `cost` with 50 installed plugins, beside `claude plugin list`."""

import subprocess
import tempfile
from random import Random

from bench.library import invented_skills
from bench.measure import Job, in_process, side_by_side
from skillyard import overview
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.install import installed
from tests.support.parts import hooks, server_entry, subagent_text, write_marketplace, write_plugin
from tests.support.site import Site

PLUGINS = 50


def write_plugins(site, skills):
    """The skills are dealt out. Each plugin has two subagents and two commands; some run code."""
    names = [f"kit-{number}" for number in range(PLUGINS)]
    for number, name in enumerate(names):
        folder = write_plugin(site, f"/market/plugins/{name}", name)
        for part in ("first", "second"):
            site.write(folder / f"agents/{part}.md", subagent_text(part, extra="tools: Read\n"))
            site.write(folder / f"commands/{part}.md", f"---\ndescription: {part}\n---\nDo it.\n")
        if number % 4 == 0:
            site.write(folder / "hooks/hooks.json", hooks())
        if number % 5 == 0:
            site.write(folder / ".mcp.json", {"mcpServers": {name: server_entry(name)}})
    for number, skill in enumerate(invented_skills(skills, Random(0))):
        folder = f"/market/plugins/{names[number % PLUGINS]}/skills/skill-{number}"
        site.write(f"{folder}/SKILL.md", skill["text"])
    return names


def measure(_, server, names, runs):
    if not installed("claude-code").exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        site = Site(f"{folder}/site", host="claude-code")
        site.repository("/repo")
        claude = ClaudeCode(site, server).offer().program
        plugins = write_plugins(site, len(names))
        market = write_marketplace(site, "/market", "bench", plugins)
        steps = [["marketplace", "add", market], *(["install", f"{p}@bench"] for p in plugins)]
        for step in steps:
            command = [claude, "plugin", *step]
            subprocess.run(command, cwd=site.cwd, env=site.env, check=True, capture_output=True)
        jobs = {
            "list, 50 plugins": Job(site.command("list")),
            "list --json, 50 plugins": Job(site.command("list", "--json")),
            "inspect, 50 plugins": Job(site.command("inspect", plugins[0])),
            "cost, 50 plugins": Job(site.command("cost")),
            "rival: claude plugin list": Job([installed("claude-code"), "plugin", "list"]),
        }
        yield from side_by_side(jobs, site, site.env, runs + 1).items()
        yield "library: overview, 50 plugins", in_process(lambda: overview(site.workspace()), runs)
