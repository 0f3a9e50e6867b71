"""One change serves every host in use, and says what each then gets."""

import pytest

from skillyard import add
from tests.features.share.conftest import announced, clone, commit, refused
from tests.support.site import codes, skill_text

COPY = ".claude/skills/a/SKILL.md"


def gains(answer, field="gained"):
    return {host["host"]: [item["id"] for item in host[field]] for host in answer["hosts"]}


def install_programs(site, *names):
    for name in names:
        site.write(f"/programs/{name}", "#!/bin/sh\n").chmod(0o755)
    site.env["PATH"] += f":{site.path('/programs')}"
    site.host = None


@pytest.mark.parametrize("options", [[], ["--global"]])
def test_claude_code_has_it_at_once_and_loses_it_without_a_trace(site, upstream, options):
    site.host = "claude-code"
    before = site.contents()
    answer = site.json("add", upstream.url, "--yes", *options)
    assert (gains(answer), codes(answer)) == ({"claude-code": ["a", "b"]}, [])
    assert answer["hosts"][0]["tokens"] == site.json("list")["tokens"]
    assert site.json("sync", "--check", *options)["ok"]
    assert gains(site.json("remove", "a", "b", *options), "lost") == {"claude-code": ["a", "b"]}
    assert {path.name for path in site.contents().keys() - before} == {"skillyard.lock"}


def test_it_ends_with_each_hosts_gain_and_cost(site, upstream):
    lines = site.run("add", upstream.url, "-y", "--host", "claude-code").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines[-2:]] == [
        "Claude Code gains 2 skills",
        "OpenCode v1 gains 2 skills",
    ]


@pytest.mark.parametrize(
    ("files", "hosts"),
    [
        ({}, {"claude-code"}),
        ({".codex/config.toml": ""}, {"codex"}),
        (
            {".codex/config.toml": "", "CLAUDE.md": "x", "opencode.json": "{}"},
            {"claude-code", "codex"},
        ),
        (
            {"CLAUDE.md": "x", "skillyard.toml": 'hosts = ["codex", "opencode-v2"]'},
            {"codex", "opencode-v2"},
        ),
    ],
)
def test_the_hosts_in_use(site, upstream, files, hosts):
    install_programs(site, "claude", "codex")
    for name, text in files.items():
        site.write(name, text)
    assert set(gains(site.json("add", upstream.url, "--yes"))) == hosts
    assert site.path(COPY).exists() == ("claude-code" in hosts)


def test_the_users_own_skills_go_to_every_installed_host(site, upstream):
    install_programs(site, "claude", "codex")
    site.write(".codex/config.toml")
    assert set(gains(site.json("add", upstream.url, "-gy"))) == {"claude-code", "codex"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('hosts = ["claude"]', "skillyard.toml:1"),
        ('hosts = "codex"', "a list"),
        ("hosts = [", "toml"),
    ],
)
def test_a_bad_list_of_hosts_is_named(site, upstream, text, words):
    site.host = None
    site.write("skillyard.toml", text)
    assert words in site.run("add", upstream.url, "--yes").stderr
    assert not site.path(".agents").exists()


def test_copies_follow_an_update_and_a_rollback_whichever_host_is_chosen(site, upstream):
    add(site.workspace(host=["claude-code", "codex"]), upstream.url, yes=True)
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    assert "newer" in site.path(COPY).read_text()
    site.json("rollback", "a")
    assert "newer" not in site.path(COPY).read_text()


def test_a_clone_gets_the_copies_that_git_ignores(site, upstream):
    site.host = "claude-code"
    site.write(".gitignore", ".claude/skills/\n*.sh\n")
    site.json("add", upstream.url, "--yes")
    commit(site)
    colleague = clone(site)
    colleague.host = "claude-code"
    colleague.json("install")
    assert colleague.path(".claude/skills/a/run.sh").exists()
    assert not colleague.json("sync")["changed"]
    colleague.write(COPY, "Edited.")
    assert not colleague.json("install", "--check")["ok"]


def test_a_file_of_the_users_that_git_ignores_is_not_copied(site, upstream):
    site.host = "claude-code"
    site.write(".gitignore", "notes.txt\n")
    site.json("add", upstream.url, "--yes")
    site.write(".agents/skills/a/notes.txt", "private")
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    assert "newer" in site.path(COPY).read_text()
    assert not site.path(".claude/skills/a/notes.txt").exists()


def test_a_linked_folder_needs_no_copies(site, upstream):
    site.host = "claude-code"
    site.link(".claude/skills", "../.agents/skills")
    assert codes(site.json("add", upstream.url, "--yes")) == []
    assert list(site.skills()) == ["a", "b"]


def test_the_hosts_own_skill_of_that_name_stays_and_is_named(site, upstream):
    site.host = "claude-code"
    own = site.skill("a", ".claude/skills", body="Mine.")
    answer = site.json("add", upstream.url, "--yes")
    assert (answer["ok"], "Mine." in own.read_text()) == (False, True)
    assert gains(answer) == {"claude-code": ["b"]}


def test_a_collision_with_the_users_skill_is_named(site, upstream):
    site.host = "claude-code"
    site.skill("a", "~/.claude/skills", body="Mine.")
    assert codes(site.json("add", upstream.url, "--yes")) == ["collision"]


def test_a_host_that_will_not_get_it_says_why(site, upstream):
    site.host = "gemini"
    assert "trust" in site.run("add", upstream.url, "--yes").stderr


def test_each_host_that_can_holds_an_unreviewed_finding_back(site, upstream):
    upstream.commit({"skills/a/SKILL.md": skill_text("a"), "skills/a/run.sh": "git reset --hard"})
    answer = site.json("add", upstream.url, "-y", "--host", "claude-code", "--host", "codex")
    assert site.skills()["a"]["effect"] == "ask"
    assert gains(answer, "off") == {"claude-code": ["a"], "codex": [], "opencode-v1": []}
    assert "not_guarded" in codes(answer)


def test_new_serves_every_host_in_use(site):
    answer = site.json("new", "a", "--host", "claude-code")
    assert gains(answer) == {"claude-code": ["a"], "opencode-v1": ["a"]}
    assert site.json("sync", "--check")["ok"]
    assert refused(site, "new", "a", "--host", "claude-code") == "name_taken"
    answer = site.json("new", "go", "--command", "--host", "codex", "--host", "claude-code")
    assert gains(answer) == {"claude-code": ["go"], "codex": [], "opencode-v1": ["go"]}


def test_remove_keeps_only_an_edited_copy_in_the_trash(site, upstream):
    site.host = "claude-code"
    site.json("add", upstream.url, "--yes")
    site.write(COPY, "Mine.")
    answer = site.json("remove", upstream.url)
    assert (answer["ok"], announced(answer), site.skills()) == (True, "Mine.", {})
