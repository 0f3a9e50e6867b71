"""Switching, connecting, testing and history, with the real Claude Code, Codex and Gemini CLI."""

import json
import subprocess

import pytest

from skillyard.hosts.claude_code.config import SHAPE
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.copilot import Copilot
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.headless import all_text
from tests.support.site import Site

pytestmark = pytest.mark.hosts


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    site.repository("/repo")
    for root in (".agents/skills", ".claude/skills"):
        site.skill("a", root=root)
        site.skill("b", root=root)
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return site


@pytest.fixture(params=[ClaudeCode, Codex, Copilot, Gemini], ids=lambda driver: driver.id)
def host(site, server, request):
    site.host = request.param.id
    return request.param(site, server).offer()


def catalog(host):
    vars(host).pop("shown", None)
    return host.catalog("default")


def switched(host):
    return {
        path: data
        for path, data in host.site.contents().items()
        if path.name in ("settings.json", "config.toml")
    }


@pytest.mark.parametrize("flags", [[], ["--trust"]])
def test_the_host_confirms_and_every_byte_comes_back(site, host, flags):
    before = switched(host)
    assert site.json("disable", "a", *flags)["verifiedBy"] == "host"
    assert catalog(host) == ["b"]
    assert site.json("enable", "a", *flags)["verifiedBy"] == "host"
    assert (catalog(host), switched(host)) == (["a", "b"], before)


@pytest.mark.parametrize("driver", [ClaudeCode, Gemini], ids=lambda driver: driver.id)
def test_a_guard_keeps_a_new_skill_from_the_model_until_enable(site, server, driver):
    site.host = driver.id
    host = driver(site, server).offer()
    site.skill("c", root="/source")
    site.json("add", site.path("/source"), "--ask", "--yes")
    site.json("sync")
    assert catalog(host) == ["a", "b"]
    site.json("enable", "c")
    assert catalog(host) == ["a", "b", "c"]


def test_what_the_host_does_not_pick_up_is_rolled_back(site, host):
    before, elsewhere = switched(host), site.write("/elsewhere/x").parent
    moved = (
        f"export CLAUDE_CONFIG_DIR={elsewhere} CODEX_HOME={elsewhere} GEMINI_CLI_HOME={elsewhere}"
    )
    moved += f" COPILOT_HOME={elsewhere}"
    host.program.write_text(host.program.read_text().replace("exec", f"{moved}\nexec", 1))
    assert "did not pick up" in site.json("disable", "a")["error"]["message"]
    assert switched(host) == before


def is_connected(host):
    if host.id == "copilot":
        return "skillyard-" in json.dumps(
            [tool["function"]["name"] for tool in host.turn()[0]["tools"]]
        )
    if host.id != "gemini":
        return "mcp__skillyard" in json.dumps(host.turn()[0])
    # Headless, it withholds any tool that it would have to ask about.
    options = {"cwd": host.site.cwd, "env": host.site.env, "stderr": subprocess.STDOUT}
    return b"Connected" in subprocess.check_output([host.program, "mcp", "list"], **options)


def test_connect_gives_the_model_the_tools(site, host):
    assert site.json("connect")["changed"]
    assert not site.json("connect")["changed"]
    assert is_connected(host)
    site.json("connect", "--remove")
    assert not is_connected(host)


def test_history_gives_uses(site, host):
    assert "Body." in all_text(host.turn([host.load("a")])[-1])
    uses = {s["id"]: s["uses"] for s in site.json("cost")["skills"] if not s["builtin"]}
    assert uses == {"a": 1, "b": 0}


@pytest.mark.parametrize(("reply", "status"), [("a", "passed"), ("b", "failed"), (400, "error")])
def test_a_trigger_case(site, host, server, reply, status):
    for root in (".agents", ".claude"):
        site.write(
            f"{root}/skills/a/evals/eval_queries.json", [{"query": "-do a", "should_trigger": True}]
        )
    server.script = [reply] * 50 if reply == 400 else [[host.load(reply)]]
    case = site.json("test", "--runner", "host", "--trust")["cases"][0]
    assert (case["status"], "-do a" in all_text(server.requests[0])) == (status, True), case


def test_a_trigger_case_writes_nothing_even_where_the_user_allows_it(site, host, server):
    for root in (".agents", ".claude"):
        site.write(
            f"{root}/skills/a/evals/eval_queries.json", [{"query": "a", "should_trigger": False}]
        )
    site.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    site.write(
        "~/.gemini/policies/p.toml",
        '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
    )
    command = f"touch {site.path('/mark')}"
    shell = {
        "claude-code": ("Bash", "command"),
        "codex": ("exec_command", "cmd"),
        "copilot": ("bash", "command"),
        "gemini": ("run_shell_command", "command"),
    }[site.host]
    server.script = [[(shell[0], {shell[1]: command})]]
    assert site.json("test", "--runner", "host", "--trust", "--yes")["ok"]
    assert not site.path("/mark").exists()


@pytest.mark.parametrize("tokens", [250, 400, 5440])
def test_codex_drops_the_entries_that_we_say_give_or_take_one(site, server, tokens):
    for number in range(700):
        site.skill(f"s{number:03}")
    site.host = "codex"
    site.write("~/.codex/config.toml", f"[skills]\nmax_context_tokens = {tokens}\n")
    ours = {id for id, skill in site.skills().items() if skill["listed"]}
    assert len(ours ^ set(Codex(site, server).offer().catalog("default"))) <= 1 < len(ours) < 700


@pytest.mark.parametrize("key", sorted(SHAPE.fields.keys() - {"skillOverrides"}))
def test_a_wrongly_typed_key_cancels_claude_codes_file(site, server, key):
    wrong = "text" if SHAPE.fields[key].accepts(5) else 5
    site.write("~/.claude/settings.json", {"skillOverrides": {"a": "off"}, key: wrong})
    assert ClaudeCode(site, server).offer().catalog("default") == ["a", "b"]
