import os
import signal
import subprocess
import time

import pytest

from skillyard import run
from tests.support.site import codes


def calling(site, model, *calls, **options):
    """The tool events of a run in which the model makes these calls."""
    model.script[:] = [list(calls)]
    transcript = run(site.workspace(**options), "go")
    return [event for event in transcript.events if event.type == "tool"]


def errors(site, model, *calls, **options):
    return [event.error for event in calling(site, model, *calls, **options)]


def bash(command):
    return "bash", {"command": command}


def test_text_is_streamed_and_calls_are_shown(either, model):
    either.skill("notes")
    either.write("AGENTS.md", "Be brief.")
    model.script = [
        [("skill", {"name": "notes"}), ("read", {"filePath": "AGENTS.md"})],
        "All done.",
    ]
    done = either.run("run", "Take", "notes")
    assert (done.stdout, done.stderr) == ("All done.\n", "> skill notes\n> read AGENTS.md\n")
    assert either.workspace().prompt() in model.sent("system")[0]
    assert model.sent("user") == ["Take notes"]
    assert model.headers["Authorization"] == "Bearer a-secret-key"


def test_it_needs_trust(site, model):
    del site.env["SKILLYARD_TRUST"]
    assert site.json("run", "go")["error"]["code"] == "untrusted"
    assert model.requests == []


def test_a_write_or_shell_command_that_no_rule_allows_asks(either, model):
    calls = [bash("touch a"), ("write", {"filePath": "b", "content": "x"})]
    model.script = [calls, "done", calls]
    assert either.json("run", "go")["error"]["code"] == "approval_required"
    assert os.listdir(either.cwd) == [".git"]
    assert either.json("run", "go", "--yes")["commands"] == ["touch a"]
    assert sorted(os.listdir(either.cwd)) == [".git", "a", "b"]


def test_a_compound_command_is_checked_part_by_part(either, model):
    either.write("opencode.json", {"permission": {"bash": {"echo *": "allow", "rm *": "deny"}}})
    denied = ["echo a; rm x", "echo $(rm x)", "sudo /bin/rm x", "X=1 'rm' x", "bash -c 'rm x'"]
    asked = ["echo a | cat", "echo a > file", "PATH=. ; echo a", "$X x", 'echo "a']
    calls = [bash(script) for script in ("echo a && echo b 2>&1", *denied, *asked)]
    expected = [None] + ["denied"] * len(denied) + ["approval_required"] * len(asked)
    assert errors(either, model, *calls) == expected
    assert errors(either, model, bash("rm x"), approve=lambda request: True) == ["denied"]


def test_paths_are_resolved_before_they_are_checked(either, model):
    either.write("opencode.json", {"permission": {"edit": {"*": "allow", "locked/*": "deny"}}})
    either.link("innocent", either.write("locked/a"))
    either.link("out", either.write("~/private", "PRIVATE"))
    writes = [
        ("write", {"filePath": path, "content": ""})
        for path in ("innocent", "x/../locked/b", "out")
    ]
    found = errors(either, model, *writes, ("read", {"filePath": "out"}))
    assert found == ["denied", "denied", "approval_required", "approval_required"]


def test_a_model_cannot_write_itself_looser_rules(site, model):
    site.write(
        "opencode.json",
        {"permission": {"edit": "allow", "bash": {"*": "allow", "touch *": "deny"}}},
    )
    loosen = ("write", {"filePath": "opencode.json", "content": '{"permission": "allow"}'})
    assert errors(site, model, loosen, bash("touch a")) == [None, "denied"]


def test_no_file_tool_shows_a_denied_skill_or_an_env_file(site, model):
    site.skill("secret", body="needle")
    site.write(".env", "needle")
    found = site.write("src/a.py", "a needle")
    site.write("opencode.json", {"permission": {"skill": {"secret": "deny"}}})
    read = ("read", {"filePath": ".agents/skills/secret/SKILL.md"})
    refused, grep, glob = calling(
        site, model, read, ("grep", {"pattern": r"ne+dle\b"}), ("glob", {"pattern": "*.{md,py}"})
    )
    assert (refused.error, grep.text, glob.text) == ("denied", f"{found}:1: a needle", str(found))


def test_edit_keeps_line_ends_and_needs_one_match(site, model):
    path = site.write("a.txt", b"one\r\ntwo\r\ntwo \xff\r\n")
    edits = [
        ("edit", {"filePath": "a.txt", "oldString": old, "newString": "1\n2"})
        for old in ("two", "one\ntwo")
    ]
    assert errors(site, model, *edits, approve=lambda request: True) == ["no_match", None]
    assert path.read_bytes() == b"1\r\n2\r\ntwo \xff\r\n"


def test_nested_instructions_arrive_once(either, model):
    either.write("api/AGENTS.md", "Use the envelope.")
    either.write("api/deep/a.py")
    first, second = calling(either, model, *[("read", {"filePath": "api/deep/a.py"})] * 2)
    assert "Use the envelope." in first.text and "Use the envelope." not in second.text


def test_a_commands_agent_model_and_subtask_are_honoured(either, model):
    either.write(
        ".opencode/agent/scout.md",
        "---\nmode: subagent\npermission:\n  bash: deny\n---\nYou scout.",
    )
    either.write(".opencode/command/find.md", "---\nagent: scout\nmodel: local/other\n---\nFind $1")
    model.script = ["It is here.", "Summary."]
    answer = either.json("run", "/find", "it")
    child, parent = model.requests
    assert [event["agent"] for event in answer["events"]] == ["scout", "build"]
    assert (child["model"], parent["model"]) == ("other", "m")
    assert model.sent("system", 0)[0].startswith("You scout.")
    assert model.sent("user", 0) == ["Find it"]
    assert "bash" not in [tool["function"]["name"] for tool in child["tools"]]
    assert "It is here." in model.sent("user")[0]


@pytest.mark.parametrize(
    ("status", "code"), [(401, "key_refused"), (429, "rate_limited"), (400, "model_failed")]
)
def test_a_refused_request_is_explained_without_the_key(site, model, status, code):
    model.script = [status] * 9
    error = site.json("run", "go")["error"]
    assert error["code"] == code
    assert str(status) in error["message"]
    assert "a-secret-key" not in error["message"]


def test_a_missing_model_key_or_server_is_explained(site, model):
    assert site.json("run", "go", "--model", "openai/x")["error"]["help"] == "set OPENAI_API_KEY"
    assert site.json("run", "go", "--model", "x")["error"]["code"] == "model_missing"
    site.env["OPENAI_API_KEY"] = "k"
    assert site.json("run", "go", "--model", "openai/x", "--offline")["error"]["code"] == "offline"
    model.shutdown()
    model.server_close()
    assert site.json("run", "go")["error"]["code"] == "model_failed"


def test_the_limits_on_steps_and_time(site, model):
    model.script = [[("glob", {"pattern": "*"})]] * 3
    answer = site.json("run", "go", "--max-steps", "2")
    assert (answer["error"]["code"], len(answer["events"]), codes(answer)) == ("step_limit", 2, [])
    model.script = [[bash("sleep 100")]]
    answer = site.json("run", "go", "--yes", "--timeout", "6", timeout=60)
    assert answer["error"]["code"] == "time_limit"


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_child(site, model, signal_number):
    site.offer("node")
    site.write(
        ".opencode/plugin/p.js",
        "export const P = async ({ $ }) => { await $`echo ${process.pid} > js` }",
    )
    model.script = [[bash("sleep 100 & echo $! > sh; wait")]]
    with subprocess.Popen(
        site.command("run", "go", "--yes"), cwd=site.cwd, env=site.env
    ) as process:
        while not (site.path("sh").exists() and site.path("sh").read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal_number)
    assert process.returncode == 130
    for name in ("js", "sh"):
        state = subprocess.run(
            ["ps", "-o", "stat=", "-p", site.path(name).read_text().strip()], capture_output=True
        )
        assert state.stdout.strip()[:1] in (b"", b"Z")
