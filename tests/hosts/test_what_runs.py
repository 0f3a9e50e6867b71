"""The real headless hosts run what the table of ways says, and no dead end."""

import os
import select
import subprocess
import time
from hashlib import sha256

import pytest

from tests.contract.ways import DEAD_ENDS, WAYS, pairs
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.copilot import Copilot
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.headless import all_text
from tests.hosts.drivers.opencode import TIMEOUT
from tests.hosts.drivers.pi import Pi
from tests.support.parts import trust_in_pi
from tests.support.site import Site

pytestmark = pytest.mark.hosts

DRIVERS = {driver.id: driver for driver in (ClaudeCode, Codex, Copilot, Gemini, Pi)}
# What the user types to make each run. These need a terminal.
INTERACTIVE = {"statusLine": "", "fileSuggestion": "@a"}
# The hosts know these keys, and no test here shows them running.
NOT_ASKED = {
    "awsAuthRefresh": "it needs a cloud account",
    "awsCredentialExport": "it needs a cloud account",
    "gcpAuthRefresh": "it needs a cloud account",
    "subagentStatusLine": "it needs a panel of running subagents",
    "plugin's monitor": "the host starts none in this offline set-up, even at a terminal",
    "externalEditor": "it needs a key press at a terminal",
    "Windows hook": "it needs Windows",
}
HEADLESS = [
    (host, name)
    for host, name in pairs(WAYS)
    if host in DRIVERS and name not in NOT_ASKED and name not in INTERACTIVE
]


@pytest.fixture
def site(tmp_path):
    """A project that every host trusts, with a script that leaves a mark."""
    site = Site(tmp_path / "site", cwd="work/repo")
    site.repository("/work/repo")
    site.write("run.sh", f"#!/bin/sh\ntouch {site.path('/mark')}\necho '[]'\n").chmod(0o755)
    site.write("a.txt", "a")
    state = {
        "projects": {str(site.cwd): {"hasTrustDialogAccepted": True}},
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["unused"]},
    }
    site.write("~/.claude.json", state)
    site.write("~/.claude/settings.json", {"enableAllProjectMcpServers": True})
    site.write("~/.codex/config.toml", f'[projects."{site.cwd}"]\ntrust_level = "trusted"\n')
    site.write("~/.copilot/config.json", {"trustedFolders": [str(site.cwd)]})
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    trust_in_pi(site)
    return site


def claude_code_arguments(site, server, name):
    text = str(site.path("a.txt"))
    if "subagent" in name:
        server.script = [[("Agent", {"subagent_type": "x", "description": "X", "prompt": "Go"})]]
    elif "language server" in name:
        edit = {"file_path": text, "old_string": "a", "new_string": "b"}
        server.script = [[("Read", {"file_path": text})], [("Edit", edit)]]
    elif name == "shell prefix":
        server.script = [[("Bash", {"command": "true"})]]
    elif name == "otelHeadersHelper":
        site.env["CLAUDE_CODE_ENABLE_TELEMETRY"] = "1"
        site.env["OTEL_METRICS_EXPORTER"] = "otlp"
        site.env["OTEL_EXPORTER_OTLP_PROTOCOL"] = "http/json"
        site.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = server.url
    elif name == "proxyAuthHelper":
        site.env |= {"CLAUDE_CODE_ENABLE_PROXY_AUTH_HELPER": "1", "HTTP_PROXY": server.url}
    prompt = "hello"
    if "block" in name or name == "skill's hook":
        prompt = "/kit:x" if "plugin" in name else "/x"
    return ["--allowedTools=Agent,Bash,Edit,Read", "-p", prompt]


def codex_arguments(site, server, name):
    if "subagent" in name:
        task = {"agent_type": "x", "message": "Go", "task_name": "t", "fork_turns": "none"}
        pause = [("exec_command", {"cmd": "sleep 2"})]
        server.script = [[("collaboration.spawn_agent", task)], pause, pause]
    # The only hook is this test's own, so it needs no review.
    return ["exec", "--dangerously-bypass-hook-trust", "hello"]


def gemini_arguments(site, server, name):
    if "subagent" in name:
        server.script = [[("invoke_agent", {"agent_name": "x", "prompt": "Go"})]]
        seen = sha256(site.path(".gemini/agents/x.md").read_bytes()).hexdigest()
        if "remote" in name:
            seen = f"{server.url}/card.json"
        site.write("~/.gemini/acknowledgments/agents.json", {str(site.cwd): {"x": seen}})
    elif name == "callCommand":
        server.script = [[("discovered_tool_t", {})]]
    return ["--approval-mode=yolo", "-p", "/x" if "block" in name else "hello"]


def copilot_arguments(site, server, name):
    task = {"agent_type": "x", "name": "x", "description": "X", "prompt": "Go"}
    if "subagent" in name:
        server.script = [[("task", task)], [("view", {"path": str(site.path("a.txt"))})]]
    elif name == "language server":
        server.script = [
            [("lsp", {"operation": "documentSymbol", "file": str(site.path("a.txt"))})]
        ]
    elif name == "plugin":
        site.write("~/.copilot/settings.json", {"experimental": True})
        site.env["GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS"] = "true"
    elif name == "shell block":
        server.script = [[("skill", {"skill": "x"})]]
    return ["--allow-all-tools", "-p", "hello"]


def pi_arguments(site, server, name):
    # The pause lets the servers start, which the host does not wait for.
    server.script = [[("bash", {"command": "sleep 1"})]]
    if name == "npmCommand":
        # The host asks npm where a package is that it has not installed itself.
        site.write("~/.pi/agent/settings.json", {"packages": ["npm:kit"]})
    return ["-p", "/x" if "block" in name else "hello"]


ARGUMENTS = {
    "copilot": copilot_arguments,
    "claude-code": claude_code_arguments,
    "codex": codex_arguments,
    "gemini": gemini_arguments,
    "pi": pi_arguments,
}


def is_run(site, server, host, name, way):
    way.write(site, str(site.path("run.sh")), server.url)
    program = DRIVERS[host](site, server).offer().program
    command = [program, *ARGUMENTS[host](site, server, name)]
    options = {"cwd": site.cwd, "env": site.env, "stdin": subprocess.DEVNULL}
    subprocess.run(command, capture_output=True, timeout=TIMEOUT, **options)
    return site.path("/mark").exists()


@pytest.mark.parametrize(("host", "name"), HEADLESS)
def test_the_host_runs_it(site, server, host, name):
    assert is_run(site, server, host, name, WAYS[host][name])


@pytest.mark.parametrize(("host", "name"), pairs(DEAD_ENDS))
def test_the_host_passes_over_a_dead_end(site, server, host, name):
    assert not is_run(site, server, host, name, DEAD_ENDS[host][name])
    assert server.requests
    if "subagent" in name:
        assert "Body." in all_text(server.requests)


def test_claude_code_runs_a_server_from_above_the_checkout(site, server):
    way = WAYS["claude-code"]["MCP server"]._replace(path="/work/.mcp.json")
    assert is_run(site, server, "claude-code", "MCP server", way)


@pytest.mark.parametrize("name", INTERACTIVE)
def test_claude_code_runs_it_at_a_terminal(site, server, name):
    import pty

    WAYS["claude-code"][name].write(site, str(site.path("run.sh")))
    program = ClaudeCode(site, server).offer().program
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen([program], cwd=site.cwd, env=site.env, **streams)
    shown = b""
    deadline = time.monotonic() + 20
    try:
        while not site.path("/mark").exists() and time.monotonic() < deadline:
            if select.select([ours], [], [], 0.5)[0]:
                shown += os.read(ours, 65536)
            elif shown:
                os.write(ours, INTERACTIVE[name].encode())
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert site.path("/mark").exists(), shown[-2000:]
