"""`test`, through the built-in runner and each real OpenCode."""

from xml.etree import ElementTree

import pytest

from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed

REAL = [pytest.param(host, marks=pytest.mark.hosts) for host in ("opencode-v1", "opencode-v2")]


class Bench:
    def __init__(self, site, model, runner):
        self.site = site
        self.model = model
        self.runner = runner
        self.is_v2 = site.host == "opencode-v2"
        site.skill("notes")
        site.skill("rival")

    def load(self, id):
        return [("skill", {"id" if self.is_v2 else "name": id})]

    def shell(self, command):
        return [("shell" if self.is_v2 else "bash", {"command": command, "description": "Run"})]

    def run(self, name, cases, script, *flags):
        self.site.write(f".agents/skills/notes/evals/{name}.json", cases)
        self.model.script = script
        return self.site.json("test", "--runner", self.runner, "--jobs", "1", *flags)

    def trigger(self, should, script, *flags):
        cases = [{"query": "--write notes", "should_trigger": should}]
        return self.run("eval_queries", cases, script, *flags)["cases"][0]

    def execute(self, case, script, *flags):
        cases = {"evals": [{"prompt": "Write notes", **case}]}
        return self.run("evals", cases, [self.load("notes"), *script], *flags)["cases"][0]


@pytest.fixture(params=["builtin", *REAL])
def bench(site, model, request):
    if request.param == "builtin":
        return Bench(site, model, "builtin")
    site.host = request.param
    site.env = host_environment(site, model)
    site.env["PATH"] += f":{installed(request.param).parent}"
    return Bench(site, model, "host")


@pytest.fixture
def builtin(site, model):
    return Bench(site, model, "builtin")


def test_a_trigger_passes_with_the_rivals_in_the_catalog(bench):
    case = bench.trigger(True, [bench.load("notes")])
    assert (case["status"], case["triggerRate"]) == ("passed", 1)
    assert "About rival." in "".join(bench.model.sent("system", 0))
    assert "--write notes" in "".join(bench.model.sent("user", 0))


def test_a_trigger_fails_when_a_rival_is_chosen(bench):
    case = bench.trigger(True, [bench.load("rival")])
    assert (case["status"], "chose rival" in case["reason"]) == ("failed", True)


def test_a_failed_model_call_is_an_error_and_not_quiet(bench):
    case = bench.trigger(False, [400] * 5)
    assert (case["status"], case["triggerRate"]) == ("error", None)


def test_a_trigger_case_runs_no_shell_even_with_yes(bench):
    mark = bench.site.path("/mark")
    assert bench.trigger(False, [bench.shell(f"touch {mark}")], "--yes")["status"] == "passed"
    assert not mark.exists()


def test_checks_judge_the_disposable_project(bench):
    checks = [
        {"file": "out.txt", "contains": "hi"},
        {"command": "test -s out.txt"},
        {"output": "^done"},
        {"tool": "write", "called": False},
    ]
    case = bench.execute({"checks": checks}, [bench.shell("echo hi > out.txt")], "--yes")
    assert (case["status"], case["runs"][0]["commands"]) == ("passed", ["echo hi > out.txt"])
    assert not bench.site.path("out.txt").exists()


def test_a_shell_command_needs_approval(bench):
    mark = bench.site.path("/mark")
    case = bench.execute({"checks": [{"output": ""}]}, [bench.shell(f"touch {mark}")])
    assert (case["status"], "approval" in case["reason"], mark.exists()) == ("error", True, False)


def test_runs_give_a_rate(builtin):
    script = [builtin.load("notes"), "no", "no", "no"]
    case = builtin.trigger(True, script, "--runs", "4")
    assert (case["status"], case["triggerRate"]) == ("failed", 0.25)


@pytest.mark.parametrize(
    ("flags", "verdict", "status"),
    [
        ([], "", "ungraded"),
        (["--grade"], '{"passed": true}', "passed"),
        (["--grade"], '{"passed": false}', "failed"),
        (["--grade"], "Looks fine!", "error"),
    ],
)
def test_an_expectation_is_graded_only_on_request(builtin, flags, verdict, status):
    case = builtin.execute({"expectations": ["It is polite"]}, ["done", verdict], *flags)
    assert case["status"] == status


def test_junit_holds_the_failure(builtin):
    builtin.execute({"checks": [{"file": "<gone>"}]}, [], "--junit", "out.xml")
    failure = ElementTree.parse(builtin.site.path("out.xml")).find(".//failure")
    assert "<gone>" in failure.get("message")


@pytest.mark.parametrize("cases", [[], [{"query": "a"}], "[{"])
def test_no_usable_case_is_not_a_pass(builtin, cases):
    assert builtin.run("eval_queries", cases, [])["error"]["code"] == "no_cases"


def test_a_misspelt_check_is_refused(builtin):
    cases = {"evals": [{"prompt": "a", "checks": [{"file": "a", "contain": "x"}]}]}
    assert builtin.run("evals", cases, [])["diagnostics"][0]["code"] == "evals_invalid"


def test_an_untrusted_projects_checks_do_not_run(builtin):
    del builtin.site.env["SKILLYARD_TRUST"]
    cases = {"evals": [{"prompt": "a", "checks": [{"command": "true"}]}]}
    assert builtin.run("evals", cases, [])["error"]["code"] == "untrusted"
