"""Runs the last step of `action.yml` as a runner would, with this installation of Skillyard."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.features.diff.changes import RISKY, acceptances, commit

TOP = Path(__file__).parents[2]
ACTION = yaml.safe_load((TOP / "action.yml").read_text(encoding="utf-8"))
STEPS = ACTION["runs"]["steps"]


def review(site, **inputs):
    """The exit status, the job's summary and the log."""
    if not site.path("/runner/skillyard").exists():
        site.link("/runner/skillyard", sys.prefix)
    summary = site.write("/runner/summary.md")
    values = {name: each["default"] for name, each in ACTION["inputs"].items()}
    values |= {"base": "HEAD", **inputs}
    expressions = {f"${{{{ inputs.{name} }}}}": value for name, value in values.items()}
    env = {name: expressions[value] for name, value in STEPS[-1]["env"].items()}
    env |= {"RUNNER_TEMP": str(site.path("/runner")), "GITHUB_STEP_SUMMARY": str(summary)}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[-1]["run"]]
    done = subprocess.run(command, cwd=site.cwd, env=site.env | env, capture_output=True, text=True)
    assert done.stderr == ""
    return done.returncode, summary.read_text(encoding="utf-8"), done.stdout


def test_no_expression_reaches_a_shell():
    assert [step for step in STEPS if "${{" in step.get("run", "")] == []


def test_a_sound_change_passes_and_is_shown(site):
    site.skill("deploy", description="Use when the user asks to deploy the service.")
    site.write("skillyard/__init__.py", "raise SystemExit(9)")
    status, summary, _ = review(site, budget="5000")
    assert status == 0
    assert "| added | skill | `deploy` |" in summary
    assert [name in summary for name in ("`audit` | passed", "`budget` | passed")] == [True, True]
    assert "install --check" not in summary


def test_a_change_cannot_accept_its_own_finding(site):
    site.skill("deploy", body=RISKY)
    site.write("skillyard.toml", acceptances(site))
    site.env["SKILLYARD_TRUST"] = "1"
    status, summary, log = review(site)
    assert (status, "`audit` | **failed**" in summary) == (1, True)
    assert "::error file=.agents/skills/deploy/SKILL.md,line=" in log
    assert review(site, trust="true")[0] == 0
    commit(site)
    status, summary, _ = review(site)
    assert (status, "1 accepted" in summary) == (0, True)
    assert review(site, base="")[0] == 0


def test_a_change_cannot_raise_its_own_budget(site):
    site.write("skillyard.toml", "budget = 1000\n")
    commit(site)
    site.write("AGENTS.md", "Be brief. " * 1000)
    site.write("skillyard.toml", "budget = 100000\n")
    status, summary, _ = review(site)
    assert (status, "over the budget of 1,000" in summary) == (1, True)


def test_drift_from_the_lock_fails(site):
    site.skill("deploy", "/source")
    assert site.run("add", site.path("/source"), "--yes").returncode == 0
    commit(site)
    assert "`install --check` | passed" in review(site)[1]
    site.skill("deploy", body="Edited.")
    status, summary, _ = review(site)
    assert (status, "`install --check` | **failed**" in summary) == (1, True)


def test_a_host_that_would_not_start_fails(site):
    site.write("opencode.json", "{")
    status, summary, _ = review(site, budget="5000")
    assert (status, "OpenCode v1 would no longer start" in summary) == (1, True)


@pytest.mark.parametrize("name", ["hosts", "base", "budget", "directory"])
def test_a_bad_input_is_an_error_and_stays_text(site, name):
    status, _, log = review(site, **{name: "$(touch ran)\n::notice::x"})
    assert status == 2
    assert [line[:7] for line in log.splitlines()] == ["::error"]
    assert not site.path("ran").exists()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_it(site):
    """It reads an action's inputs through a workflow, and steps only inside one."""
    shutil.copy(TOP / "action.yml", site.cwd)
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    use = {"uses": "./", "with": dict.fromkeys(inputs, "x")}
    job = {"runs-on": "ubuntu-latest", "steps": [use, *STEPS]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"review": job}}
    site.write(".github/workflows/review.yml", yaml.safe_dump(workflow))
    env = site.env | {"PATH": os.environ["PATH"]}
    subprocess.run(["actionlint"], cwd=site.cwd, env=env, check=True)


def test_an_attack_in_the_instructions_fails_the_job(site):
    commit(site)
    site.write("AGENTS.md", RISKY)
    status, summary, _ = review(site)
    assert (status, "`audit` | **failed**" in summary) == (1, True)
