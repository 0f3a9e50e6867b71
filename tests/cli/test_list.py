import os
import subprocess
import sys
import time

import pytest

from tests.support.site import codes, skill_text


def test_the_whole_text(site):
    site.skill("deploy")
    site.skill("deploy", ".opencode/skills", body="Other.")
    site.skill("windows-shell", "~/.config/opencode/skills")
    site.write(".agents/skills/triage/SKILL.md", "---\nname: triage\ndescription:\n---\n")
    site.write("~/.config/opencode/opencode.json", {"permission": {"skill": {"win*": "deny"}}})
    tokens = site.skills()["deploy"]["tokens"]
    answer = site.json("list")
    assert site.run("list").stdout == (
        f"OpenCode v1, agent build: about {answer['tokens']} tokens on every request,"
        " without the host's own prompt\n\n"
        "FROM                         SKILLS  TOKENS\n"
        f"this project                      1  {tokens:6}\n"
        "built into the host               1     130\n"
        f"the host's text around them          {answer['frames']['skill']:6}\n\n"
        "1 of 2 skills reaches the model.\n\n"
        "SKILL          STATE  SCOPE    TOKENS  NOTE\n"
        f"deploy         allow  project  {tokens:6}  "
        "2 copies differ, and the host picks one in a race\n"
        "windows-shell  deny   user          -  ~/.config/opencode/opencode.json:4\n\n"
        "Built into the host: customize-opencode\n"
        "Not loaded: .agents/skills/triage/SKILL.md:3:1: `description:` has no value\n"
        "  help: write the description after the colon\n"
        "warning: .opencode/skills/deploy/SKILL.md: `deploy` differs from its copy at"
        " .agents/skills/deploy/SKILL.md; the host reads them in a race, so either may win\n"
        "  help: keep one copy, or rename one\n"
        "`skillyard inspect ID` gives the reasons, and `list --kind all` every item.\n"
    )


def test_tokens_are_a_quarter_of_the_hosts_own_entry(site):
    path = site.skill("a", description="Some words.")
    assert site.skills()["a"]["tokens"] == (97 + len(f"aSome words.{path}") + 3) // 4


def test_identical_mirrors_are_no_conflict(either):
    either.skill("a")
    mirror = either.write(".claude/skills/a/SKILL.md", skill_text("a").replace("\n", "\r\n"))
    either.link("~/.claude/skills/a", mirror.parent)
    answer = either.json("list")
    assert (answer["skills"][0]["copies"], len(answer["skills"][0]["rivals"])) == ("identical", 2)
    assert answer["diagnostics"] == []


def test_copies_that_differ_only_in_a_script_are_a_conflict(either):
    for root in (".agents/skills", ".claude/skills"):
        either.skill("a", root)
        either.write(f"{root}/a/run.sh", root)
    is_v1 = either.host == "opencode-v1"
    assert codes(either.json("list")) == ["collision_race" if is_v1 else "collision"]


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("Just text.", "frontmatter_missing", 1),
        ("\n" + skill_text("a"), "frontmatter_fence", 1),
        (skill_text("a").encode("utf-16"), "encoding", 1),
        (skill_text("a").replace("\n", "\r"), "encoding", 1),
        ("---name: adescription: b---\nBody\n", "frontmatter_fence", 1),
        ("---\ndescription: d\n---\n", "name_missing", 1),
        ("---\nname: a\ndescription: 12\n---\n", "field_type", 3),
        ('---\nname: a\ndescription: "open\nx: y\n---\n', "yaml_invalid", 3),
        ("---js\n{name: 'a'}\n---\n", "frontmatter_javascript", 1),
    ],
)
def test_a_dropped_file_gets_its_cause_line_and_fix(site, content, code, line):
    site.skill("good")
    path = site.write(".agents/skills/a/SKILL.md", content)
    answer = site.json("list")
    [found] = answer["diagnostics"]
    assert (found["code"], found["path"], found["line"]) == (code, str(path), line)
    assert answer["ok"] and found["help"]
    assert list(site.skills()) == ["good"]


def test_a_stray_file_that_hides_a_whole_root_is_named(site):
    site.host = "opencode-v2"
    site.skill("a")
    site.write(".agents/skills/SKILL.md", skill_text("stray"))
    assert codes(site.json("list")) == ["folder_skipped"]
    assert "the stray .agents/skills/SKILL.md" in site.run("list").stdout


def test_every_fault_that_stops_v1_is_reported_with_line_and_column(site):
    site.write("opencode.json", '{\n  "permission": {"skill": {"a": "Deny"}}\n}')
    site.write(".opencode/agent/x.md", "---\ndescription: d\ntools: Read, Grep\n---\n")
    answer = site.json("list")
    assert answer["error"]["code"] == "config_invalid"
    assert [(d["line"], d["column"]) for d in answer["diagnostics"]] == [(2, 28), (3, 1)]
    assert "OpenCode v1 would not start: opencode.json:2:28" in site.run("list").stderr


def test_a_config_that_v2_drops_is_reported_as_that(site):
    site.host = "opencode-v2"
    site.skill("a")
    site.write("opencode.json", '{"permission": "deny"\n "x": 1}')
    [found] = site.json("list")["diagnostics"]
    assert (found["code"], found["line"], found["column"]) == ("config_dropped", 2, 2)
    assert site.skills()["a"]["effect"] == "allow"


def test_what_files_cannot_tell_is_named(either):
    either.write(".opencode/plugin/p.js", "export const P = async () => ({})")
    either.write("~/.local/share/opencode/auth.json", {"https://x": {"type": "wellknown"}})
    assert codes(either.json("list")) == ["not_evaluated", "not_evaluated"]


def test_substituted_values_are_never_printed(either):
    either.env["KEY"] = "hunter2"
    either.skill("a")
    either.write("~/secret", "hunter2")
    entries = ["{env:KEY}", "{file:~/secret}", "http://127.0.0.1:9/{env:KEY}"]
    config = {"instructions": entries, "skills": entries, "plugin": entries}
    either.write(
        "opencode.json", config | {"agent": {"{env:KEY}": {}}, "default_agent": "x{env:KEY}"}
    )
    commands = [["list"], ["inspect", "a"], ["instructions"], ["prompt"], ["trust", "--dry-run"]]
    for broken in (False, True):
        if broken:
            either.write(".opencode/opencode.json", '{"permission": {"{env:KEY}": "{env:KEY}"}}')
            either.write(".opencode/opencode.jsonc", '{"a": {env:KEY}}')
        for command in commands:
            done = either.run(*command, "--json")
            assert "schemaVersion" in done.stdout
            assert "hunter2" not in done.stdout + done.stderr


def test_reading_writes_nothing_but_our_own_cache(either):
    either.skill("a")
    either.write("opencode.json", "{}")
    before = either.contents()
    for command in (["list"], ["inspect", "a"], ["load", "a"], ["prompt"], ["instructions"]):
        assert either.run(*command).returncode == 0
    assert either.contents() == before
    assert os.listdir(either.home) == [".cache"]


@pytest.mark.unmeasured
def test_a_warm_list_imports_no_heavy_module(site):
    site.skill("a", extra="metadata:\n  x: y\n")
    site.write("opencode.json", {"permission": "ask"})
    time.sleep(0.05)  # A file this young is never trusted to the cache.
    site.run("list")
    command = [sys.executable, "-X", "importtime", "-m", "skillyard", "list", "--json"]
    log = subprocess.run(command, cwd=site.cwd, env=site.env, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "skillyard.workspace" in imported
    assert not imported & {"yaml", "shutil", "subprocess", "dataclasses", "hashlib", "difflib"}


@pytest.mark.unmeasured
def test_a_warm_list_of_plugins_imports_no_parser_of_ours(everything):
    everything.path("CLAUDE.md").unlink()  # Instructions are read every time.
    time.sleep(0.05)
    everything.run("list")
    everything.run("list")  # The second run stamps the folders.
    everything.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {line.split("|")[-1].strip() for line in everything.run("list").stderr.splitlines()}
    assert "skillyard.hosts.claude_code.plugin_items" in imported
    assert not imported & {"skillyard.formats.jsonc", "skillyard.formats.loose_yaml"}


@pytest.mark.parametrize("name", [".old/a/SKILL.md", "a/a.md", "a/Skill.md"])
def test_a_file_that_the_host_passes_over_is_named(either, name):
    path = either.write(f".opencode/skills/{name}", skill_text("a"))
    assert [found["path"] for found in either.json("list")["diagnostics"]] == [str(path)]


def test_a_url_is_printed_without_its_secrets(either):
    either.write("opencode.json", {"instructions": ["http://me:hunter2@127.0.0.1:9/x?key=hunter2"]})
    shown = either.run("instructions").stdout + either.run("trust", "--dry-run").stdout
    assert "127.0.0.1:9/x" in shown and "hunter2" not in shown
