"""`test --baseline`, through the built-in runner and each real host."""

import json
import re

import pytest

from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.copilot import Copilot
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.drivers.pi import Pi
from tests.hosts.install import installed
from tests.support.parts import install_in_claude, trust_in_pi

LOAD = [("skill", {"name": "notes"})]
CHECKS = [{"output": "Gains"}, {"output": "Hello"}, {"output": "Sorry", "found": False}]
DRIVERS = {driver.id: driver for driver in (ClaudeCode, Codex, Copilot, Gemini, Pi)}
BASELINE = ("test", "notes", "--baseline", "--jobs", "1", "--trust")


def furnish(site, root=".agents/skills", **case):
    site.skill("notes", root)
    site.skill("rival", root)
    case = {"prompt": "Write notes", "checks": CHECKS, **case}
    site.write(f"{root}/notes/evals/evals.json", {"evals": [case]})


def catalogs(server):
    """The skills that each request lists."""
    sent = map(json.dumps, server.requests)
    return [
        [id for id in ("notes", "rival") if re.search(rf"About {id}\.|- {id}: ", text)]
        for text in sent
    ]


def test_the_text_shows_what_is_gained_and_lost(site, model):
    furnish(site, checks=[*CHECKS[:2], {"output": "Risks"}])
    model.script = [LOAD, "Gains. Risks.", "Hello."]
    assert site.run(*BASELINE).stdout.splitlines()[2:] == [
        "         baseline: 2 of 3 hold with the skill, and 1 without it",
        "         + the output matches `Gains`",
        "         + the output matches `Risks`",
        "         - the output matches `Hello`",
        "OpenCode v1, agent build: 1 failed",
        "With the skill: 1 better",
    ]


def test_the_json_counts_over_all_runs(site, model):
    furnish(site)
    model.script = [LOAD, "Hello. Gains.", LOAD, "Hello. Gains.", "Hello. Gains.", "Hello."]
    answer = site.json(*BASELINE, "--runs", "2")
    baseline = answer["cases"][0]["baseline"]
    assert answer["ok"]
    assert (baseline["withSkill"], baseline["withoutSkill"], baseline["adds"]) == (1, 5 / 6, 1 / 6)
    gained = {"text": "the output matches `Gains`", "withSkill": 2, "withoutSkill": 1}
    assert (baseline["gained"], baseline["lost"], len(baseline["runs"])) == ([gained], [], 2)


@pytest.mark.parametrize("root", [".agents/skills", "~/.agents/skills"])
def test_only_the_skill_is_missing(site, model, root):
    furnish(site, root, files=["evals/in.txt"], checks=[{"file": "in.txt"}])
    site.write(f"{root}/notes/evals/in.txt")
    site.skill("notes", "~/.claude/skills")
    site.write("~/.claude/skills/notes/evals/in.txt")
    cases = site.path(f"{root}/notes/evals/evals.json").read_text()
    site.write("~/.claude/skills/notes/evals/evals.json", cases)
    before = site.contents()
    model.script = [LOAD, "done", LOAD, "done"]
    baseline = site.json(*BASELINE)["cases"][0]["baseline"]
    assert catalogs(model) == [["notes", "rival"]] * 2 + [["rival"]] * 2
    assert (baseline["adds"], baseline["runs"][0]["loaded"]) == (0, False)
    assert site.contents() == before


def test_the_skills_files_are_not_in_the_project_either(site, model):
    furnish(site, checks=[{"file": ".agents/skills/notes/guide.md"}])
    site.write(".agents/skills/notes/guide.md")
    model.script = [LOAD]
    assert site.json(*BASELINE)["cases"][0]["baseline"]["withoutSkill"] == 0


def test_a_plugins_skill_can_be_left_out(site, server):
    install_in_claude(site, "kit", ["notes", "rival"])
    (location,) = site.root.rglob("notes/SKILL.md")
    site.write(location.parent / "evals/evals.json", {"evals": [{"prompt": "a", "checks": CHECKS}]})
    site.env["OLLAMA_BASE_URL"] = server.url
    site.json("test", "kit", "--baseline", "--jobs=1", "--trust", "--model=ollama/m")
    assert catalogs(server) == [["notes", "rival"], ["rival"]]


def test_rules_still_follow_a_link_that_is_made_without_the_skill(site, model):
    furnish(site, "~/.agents/skills", checks=[{"file": "locked/a", "exists": False}])
    site.write("opencode.json", {"permission": {"edit": {"*": "allow", "locked/*": "deny"}}})
    write = ("write", {"filePath": "door/a", "content": ""})
    link = ("bash", {"command": "rm -r door && mkdir locked && ln -s locked door"})
    model.script = [LOAD, "done", [write, link, write]]
    baseline = site.json(*BASELINE, "--yes")["cases"][0]["baseline"]
    assert (baseline["withoutSkill"], len(baseline["runs"][0]["commands"])) == (1, 1)


def test_a_failed_baseline_is_an_error_and_no_gain(site, model):
    furnish(site)
    model.script = [LOAD, "Hello. Gains.", 400]
    answer = site.json(*BASELINE, "--junit", "out.xml")
    (case,) = answer["cases"]
    assert (answer["ok"], case["status"], case["baseline"]["adds"]) == (False, "passed", None)
    assert "without the skill" in site.path("out.xml").read_text()


@pytest.mark.parametrize(
    ("case", "script", "reason"),
    [
        ({}, ["Hello. Gains."], "never loaded"),
        ({}, [400], "with the skill failed"),
        ({"checks": [], "expectations": ["Polite"]}, [LOAD], "nothing was judged"),
    ],
)
def test_no_gain_is_claimed_without_grounds(site, model, case, script, reason):
    furnish(site, **case)
    model.script = script
    baseline = site.json(*BASELINE)["cases"][0]["baseline"]
    assert (baseline["adds"], reason in baseline["reason"]) == (None, True)


def test_a_graded_gain_is_labelled(site, model):
    furnish(site, checks=[], expectations=["Polite"])
    model.script = [LOAD, "done", '{"passed": true}', "done", '{"passed": false}']
    assert "+ model-graded: Polite" in site.run(*BASELINE, "--grade").stdout


def test_a_trigger_case_has_no_baseline(site, model):
    site.skill("notes")
    cases = [{"query": "Hi", "should_trigger": False}]
    site.write(".agents/skills/notes/evals/eval_queries.json", cases)
    assert "No baseline was run" in site.run(*BASELINE).stdout
    assert len(model.requests) == 1


@pytest.mark.hosts
@pytest.mark.parametrize("top", ["", "~/"], ids=["project", "user"])
@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2", *DRIVERS])
def test_the_real_host_runs_without_the_skill(site, server, host, top):
    site.host = host
    furnish(site, top + (".claude/skills" if host == "claude-code" else ".agents/skills"))
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    trust_in_pi(site)
    if host in DRIVERS:
        DRIVERS[host](site, server).offer()
    else:
        site.env = host_environment(site, server)
        site.env["PATH"] += f":{installed(host).parent}"
    before = site.json("list", "--trust")["skills"]
    case = site.json(*BASELINE, "--runner", "host")["cases"][0]
    if (host, top) == ("copilot", "~/"):
        assert "cannot be run without `notes`" in case["baseline"]["error"]
        return
    assert case["baseline"]["error"] is None
    assert [ids for ids in catalogs(server) if ids] == [["notes", "rival"], ["rival"]]
    assert site.json("list", "--trust")["skills"] == before
