"""Measuring, with a script in the host's place. tests/hosts/measuring has the real hosts."""

import os
import signal
import subprocess
import sys

import pytest

from skillyard.errors import SkillyardError
from skillyard.features.cost.measure import measure
from skillyard.features.overview import overview
from skillyard.hosts.claude_code import layout
from skillyard.hosts.shared.measuring.launch import wait_up_to
from tests.support.parts import hooks, server_entry

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in for the host is a script")

# A child in a session of its own, as a host starts its servers. It holds the pipe `alive` open.
LEAVES_A_CHILD = """
alive = os.open(os.path.expanduser("~/alive"), os.O_WRONLY)
subprocess.Popen(["sleep", "600"], stdout=alive, start_new_session=True)
open(os.path.expanduser("~/started"), "w").close()
time.sleep(600)
"""
ASKS = """
servers = [{"name": "up", "status": "connected"}, {"name": "late", "status": "pending"}]
print(json.dumps({"subtype": "init", "mcp_servers": servers}))
hook = {"subtype": "hook_response", "hook_event": "SessionStart", "outcome": "success"}
print(json.dumps(hook | {"stdout": "Be brief."}), flush=True)
with open(sys.argv[-1].removeprefix("--debug-file="), "w") as log:
    log.write("[API REQUEST]")
notes = "SessionStart:startup hook success: Be brief.\\n\\nmcp__up__find\\n"
body = {"system": "x" * 1000, "messages": [sys.argv[2], notes], "tools": [{}]}
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"], json.dumps(body).encode())
"""


@pytest.fixture
def site(site):
    site.host = "claude-code"
    site.env["SKILLYARD_TRUST"] = "1"
    site.env["PATH"] = f"{site.path('/bin')}{os.pathsep}{site.env['PATH']}"
    site.write("~/.claude/settings.json", hooks())
    site.write("~/.claude.json", {"mcpServers": {"up": server_entry("up")}})
    return site


def install(site, script, name="claude"):
    imports = "import json, os, subprocess, sys, time, urllib.request"
    site.write(f"/bin/{name}", f"#!{sys.executable}\n{imports}\n{script}").chmod(0o755)


def measured(site, **options):
    workspace = site.workspace()
    return measure(workspace, overview(workspace), **options)


def failure(site, **options):
    with pytest.raises(SkillyardError) as raised:
        measured(site, **options)
    return raised.value


def test_the_items_are_sized_and_the_answer_becomes_whole(site):
    install(site, ASKS)
    before = overview(site.workspace())
    result = measured(site)
    after = result.overview
    sizes = {item.kind: item.characters for item in after.items if item.kind in ("hook", "mcp")}
    assert sizes == {"hook": 46, "mcp": 14}
    assert after.characters - before.characters == 60
    assert after.tokens - before.tokens == 16
    assert (before.complete, after.complete) == (False, True)
    assert (result.characters, result.tokens) == (1076, 269)


def test_the_command_gives_the_whole_request_beside_the_total(site):
    install(site, ASKS)
    plain = site.json("cost")
    answer = site.json("cost", "--measure")
    assert plain["measured"] is None
    assert answer["measured"] == {"tokens": 269, "characters": 1076}
    assert answer["characters"] == plain["characters"] + 60
    assert answer["complete"]


def test_the_command_says_which_items_share_their_text(site):
    install(site, ASKS)
    site.write(".claude/settings.json", hooks(context="Another."))
    printed = " ".join(site.run("cost", "--measure").stdout.split())
    assert "real first request has about 269 tokens" in printed
    assert "split evenly among: SessionStart." in printed


def test_a_late_server_leaves_the_answer_incomplete(site):
    install(site, ASKS)
    site.write(".mcp.json", {"mcpServers": {"late": server_entry("late")}})
    after = measured(site).overview
    [gap] = [found for found in after.diagnostics if found.code == "not_evaluated"]
    assert "`late` was not sized, because it did not start in time" in gap.message
    assert [item.id for item in after.items if item.tokens is None] == ["late"]
    assert not after.complete


def test_nothing_starts_without_trust(site):
    install(site, "open(os.path.expanduser('~/started'), 'w')")
    del site.env["SKILLYARD_TRUST"]
    assert failure(site).code == "untrusted"
    assert not site.path("~/started").exists()


def test_a_missing_host_is_named(site):
    site.env["PATH"] = str(site.path("/bin"))
    assert failure(site).message == "measuring starts Claude Code, which is not on PATH"


def test_a_failing_host_is_not_quoted(site):
    install(site, "sys.exit('bad config: a-secret')")
    assert failure(site).message == "the host exited with status 1 before it asked the model"


def test_a_managed_route_is_refused(site, monkeypatch):
    install(site, ASKS)
    monkeypatch.setitem(layout._MANAGED_FOLDERS, sys.platform, str(site.path("/managed")))
    site.write("/managed/managed-settings.json", {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}})
    assert "managed-settings.json:3:5 sets CLAUDE_CODE_USE_BEDROCK" in failure(site).message


def test_a_projects_way_to_sign_in_to_gemini_is_refused(site):
    site.host = "gemini"
    install(site, "", "gemini")
    site.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "oauth-personal"}}})
    assert "could reach your real model" in failure(site).message


def test_no_turn_begins_if_codex_keeps_another_provider(site):
    site.host = "codex"
    script = """
for row in map(json.loads, sys.stdin):
    print(row["method"], file=open(os.path.expanduser("~/asked"), "a"), flush=True)
    answer = {"id": row["id"], "result": {"config": {"model_provider": "managed"}}}
    print(json.dumps(answer), flush=True)
"""
    install(site, script, "codex")
    assert failure(site).code == "cannot_measure"
    assert site.path("~/asked").read_text().split() == ["initialize", "config/read"]


def test_a_host_that_hangs_reaches_the_time_limit(site):
    install(site, "time.sleep(600)")
    assert failure(site, seconds=0.2).code == "time_limit"


def test_an_interrupt_ends_the_host_and_its_children(site):
    install(site, LEAVES_A_CHILD)
    os.mkfifo(site.path("~/alive"))
    site.path("/scratch").mkdir()
    options = {"cwd": site.cwd, "env": site.env | {"TMPDIR": str(site.path("/scratch"))}}
    with (
        subprocess.Popen(site.command("cost", "--measure"), **options) as process,
        open(site.path("~/alive")) as alive,
    ):
        wait_up_to(60, site.path("~/started").exists)
        process.send_signal(signal.SIGINT)
        # This returns only once no process holds the pipe.
        assert alive.read() == ""
    assert process.returncode in (130, -signal.SIGINT)
    assert list(site.path("/scratch").iterdir()) == []
