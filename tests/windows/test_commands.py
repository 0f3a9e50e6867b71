"""A day's work with `skillyard.exe`, each command in a process of its own."""

import json
import subprocess

import pytest

from tests.features.share.conftest import actions

INSTALLED = ".agents/skills/a/SKILL.md"


@pytest.fixture
def site(site):
    site.starts_processes = True
    del site.env["XDG_CACHE_HOME"], site.env["XDG_STATE_HOME"]
    site.cwd = site.cwd.rename(site.root / "Zoë's project")
    return site


def test_look_and_switch(site):
    site.skill("a", description="Naïve 日本語 text.")
    assert "Naïve 日本語 text." in site.run("inspect", "a").stdout
    assert site.json("disable", "a")["changed"]
    assert site.skills()["a"]["effect"] == "deny"
    assert site.json("enable", "a")["changed"]
    assert site.json("audit")["ok"]
    assert site.json("check")["ok"]


@pytest.mark.parametrize("source", ["folder", "index"])
def test_add_update_roll_back_and_remove(site, server, source):
    def release(body):
        site.skill("a", root="/source", body=body)
        site.write("/source/a/scripts/run.bat", "echo hi\r\n")
        if source == "index":
            assert site.json("publish", site.path("/source"), "--out", site.path("/www"))["ok"]

    release("One.")
    address = server.url if source == "index" else site.path("/source")
    assert actions(site.json("add", address, "--yes")) == {"a": "added"}
    # A colleague on Linux reads the lock too.
    assert "\\" not in site.path("skillyard.lock").read_text()
    assert "executable" not in site.path("skillyard.lock").read_text()
    release("Two.")
    assert actions(site.json("update", "--yes")) == {"a": "updated"}
    assert "Two." in site.path(INSTALLED).read_text()
    assert site.json("rollback", "a")["ok"]
    assert "One." in site.path(INSTALLED).read_text()
    assert site.json("install", "--check")["ok"]
    assert site.json("remove", "a")["ok"]
    assert not site.path(INSTALLED).parent.exists()


def test_nul_is_no_terminal(site):
    site.skill("a", root="/source")
    nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    assert subprocess.call(site.command("list"), cwd=site.cwd, env=site.env, **nowhere) == 0
    command = site.command("add", site.path("/source"), "--json")
    nowhere["stdout"] = subprocess.PIPE
    done = subprocess.run(command, cwd=site.cwd, env=site.env, **nowhere)
    assert json.loads(done.stdout)["error"] == site.json("add", site.path("/source"))["error"]


def test_search_follows_an_edit(site):
    site.skill("b")
    for word in ("apples", "bananas"):
        site.skill("a", description=f"Peels {word}.")
        assert [found["id"] for found in site.json("search", word)["results"]] == ["a"]
    assert list(site.home.rglob("stamps")), "the index has left the disk"


def test_sync_reaches_another_host(site):
    site.skill("a")
    site.host = "claude-code"
    assert site.json("sync")["ok"]
    assert list(site.skills()) == ["a"]


def test_the_connected_server_answers(site):
    site.skill("a")
    site.host = "gemini"
    assert site.json("connect")["ok"]
    [entry] = json.loads(site.path("~/.gemini/settings.json").read_text())["mcpServers"].values()
    client = {"name": "test", "version": "1"}
    parameters = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": parameters}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [entry["command"], *entry["args"]]
    with subprocess.Popen(command, cwd=site.cwd, env=site.env, text=True, **pipes) as process:
        print(json.dumps(request), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
    assert answer["result"]["serverInfo"]["name"] == "skillyard"
    assert process.returncode == 0
