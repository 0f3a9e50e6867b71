import json
import subprocess
import time

import pytest

from skillyard.cli.table import SUMMARIES
from tests.support.site import COMMAND
from tests.support.terminal import at_terminal


def bare(site, *words, **variables):
    env = site.env | variables
    return subprocess.run([COMMAND, *words], cwd=site.cwd, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("words", "suggestion"),
    [
        (["lst"], "list"),
        (["list", "--jsno"], "--json"),
        (["--host", "opencode-2"], "opencode-v2"),
        (["--agent", "plna", "list"], "plan"),
    ],
)
def test_wrong_usage_exits_2_with_a_suggestion(site, words, suggestion):
    done = bare(site, *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"did you mean `{suggestion}`" in done.stderr
    assert json.loads(bare(site, *words, "--json").stdout)["ok"] is False


@pytest.mark.parametrize("name", ["--help", *SUMMARIES])
def test_help_fits_80_columns(site, name):
    lines = bare(site, name, "--help").stdout.splitlines()
    assert len(lines) > 5 and max(map(len, lines)) <= 80


def test_colour_needs_a_terminal_and_obeys_no_color(site):
    site.skill("a")
    assert "\x1b[32mallow" in at_terminal(site, "list")[1]
    assert "\x1b" not in site.run("list").stdout
    site.env["NO_COLOR"] = "1"
    assert "\x1b" not in at_terminal(site, "list")[1]


def test_wide_characters_line_up(site):
    site.skill("技能技能")
    site.skill("abcdefgh")
    shown = site.run("list").stdout
    assert "技能技能  allow" in shown and "abcdefgh  allow" in shown


def test_bash_completes_skill_ids(site):
    site.skill("deploy")
    site.env["PATH"] += f":{COMMAND.rpartition('/')[0]}"
    script = """eval "$(skillyard completion bash)"
        COMP_LINE='skillyard inspect de' COMP_POINT=20 _python_argcomplete skillyard
        echo "${COMPREPLY[@]}" """
    assert (
        subprocess.check_output(["bash", "-c", script], cwd=site.cwd, env=site.env) == b"deploy \n"
    )


def program(site, name, script):
    site.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    site.env["PATH"] = str(site.path(name).parent)


def host_chosen(site, **variables):
    return json.loads(bare(site, "--json", **variables).stdout)["host"]


def test_the_host_comes_from_the_variable_then_the_path_then_the_last_resort(site):
    assert host_chosen(site) == "opencode-v1"
    program(site, "/node_modules/@opencode/cli/bin/opencode", "exit 1")
    assert host_chosen(site) == "opencode-v2"
    assert host_chosen(site, SKILLYARD_HOST="v3code") == "v3code"


def test_of_several_hosts_the_one_whose_files_the_project_has_is_chosen(site):
    for name in ("claude", "codex", "gemini"):
        program(site, f"/programs/{name}", "exit 1")
    site.write("~/.gemini/settings.json", {})
    site.write("opencode.json", {})
    assert host_chosen(site) == "claude-code"
    site.write("GEMINI.md", "Rules.")
    assert host_chosen(site) == "gemini"
    site.skill("a")
    site.skill("a", ".claude/skills")
    assert host_chosen(site) == "gemini", "a mirror that `sync` fills is no sign"
    site.write(".codex/config.toml")
    assert host_chosen(site) == "codex"


def test_an_unknown_binary_is_asked_its_version_once(site):
    program(site, "/bin/opencode", f"echo asked >> {site.root}/log; echo opencode v2.2.5")
    time.sleep(0.05)  # A file this young is never trusted to the cache.
    assert [host_chosen(site), host_chosen(site)] == ["opencode-v2"] * 2
    assert site.path("/log").read_text() == "asked\n"


def test_a_projects_own_binary_is_never_run(site):
    program(site, "bin/opencode", f"echo asked >> {site.root}/log; echo 2.2.5")
    assert host_chosen(site) == "opencode-v1"
    assert not site.path("/log").exists()
