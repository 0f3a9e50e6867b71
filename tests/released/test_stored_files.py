"""Everything that release 0.1.0 stored still opens, and still means the same."""

import json
import os
import shutil

import pytest

from tests.released.record import CONFIGS, CONNECTIONS, REACH
from tests.released.snapshots import STATE, backup_key, lay_out

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the snapshots hold POSIX paths")

TEAM = {
    "review": ".agents/skills/review/SKILL.md",
    "commands/ship.md": ".opencode/commands/ship.md",
    "agents/critic.md": ".opencode/agents/critic.md",
    "plugins/note.js": ".opencode/plugins/note.js",
    "instructions/team": "AGENTS.md",
}


@pytest.mark.parametrize("case", CONFIGS)
def test_enable_gives_back_the_original_bytes(site, case):
    site.host, *options = case.split()
    original = lay_out(site, "rules", case)
    assert site.skills()["deploy"]["effect"] == "deny"
    assert site.json("enable", "deploy", *options)["changed"]
    assert site.contents() == original


def test_the_next_write_replaces_the_backup(site):
    original = lay_out(site, "rules", "opencode-v1")
    config = site.path("~/.config/opencode/opencode.jsonc")
    backup = site.path(f"{STATE}/backups/{backup_key(config)}-opencode.jsonc")
    assert backup.read_bytes() == original[config]
    disabled = config.read_bytes()
    assert site.json("enable", "deploy")["changed"]
    assert backup.read_bytes() == disabled
    assert list(backup.parent.iterdir()) == [backup]


@pytest.mark.parametrize("case", CONNECTIONS)
def test_a_connection_is_recognised_and_can_be_removed(site, case):
    site.host, *options = case.split()
    original = lay_out(site, "connections", case)
    stored = site.contents()
    site.json("connect", *options)
    # The plugin file holds the tools' definitions, which `connect` brings up to date.
    changed = {path.name for path, _ in site.contents().items() ^ stored.items()}
    assert (site.contents().keys(), changed <= {"skillyard.js"}) == (stored.keys(), True)
    assert site.json("connect", "--remove")["changed"]
    assert site.contents() == original


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2"])
@pytest.mark.parametrize("options", ["", " --search"])
def test_cost_sees_whether_search_replaces_the_catalog(site, host, options):
    site.host = host
    lay_out(site, "connections", host + options)
    tokens = {skill["id"]: skill["tokens"] for skill in site.json("cost")["skills"]}
    assert (tokens["deploy"] == 0) == bool(options)


# Trust in these hosts' servers and hooks now covers the scripts that they name.
COVERING_MORE = ("claude-code", "codex", "gemini")


@pytest.mark.parametrize("host", COVERING_MORE)
def test_trust_asks_once_more_only_where_it_covers_more(site, host):
    site.host = host
    lay_out(site, "trust", host)
    assert [reach.kind for reach in site.workspace().trust.unapproved()] == ["MCP server"]
    assert site.json("trust")["trusted"]


@pytest.mark.parametrize("host", [host for host in REACH if host not in COVERING_MORE])
def test_the_project_is_still_trusted(site, host):
    site.host = host
    lay_out(site, "trust", host)
    answer = site.json("trust", "--dry-run")
    stored = json.loads(site.path(f"{STATE}/trust.json").read_text())
    assert answer["trusted"]
    assert answer["reach"]
    digests = sorted(item["digest"] for item in answer["reach"])
    assert digests == stored["projects"][str(site.cwd)][host]


def test_install_finds_no_drift(site):
    lay_out(site, "sharing", "updated")
    answer = site.json("install", "--check")
    assert answer["ok"]
    actions = {step["name"]: step["action"] for step in answer["items"]}
    assert actions == dict.fromkeys(TEAM, "unchanged")


@pytest.mark.parametrize("name", TEAM)
def test_rollback_works_without_the_source(site, name):
    lay_out(site, "sharing", "updated")
    shutil.rmtree(site.path("/team"))
    path = site.path(TEAM[name])
    expected = path.read_text().replace("second edition", "first edition")
    assert site.json("rollback", name, "--offline", "--yes")["changed"]
    assert path.read_text() == expected


def test_a_global_skill_from_git_rolls_back(site):
    lay_out(site, "sharing", "global")
    assert site.json("rollback", "review", "--global", "--offline", "--yes")["changed"]
    assert "first edition" in site.path("~/.agents/skills/review/SKILL.md").read_text()
    assert site.json("install", "--global", "--check")["ok"]


def test_a_source_that_the_user_added_needs_no_trust(site):
    lay_out(site, "sharing", "updated")
    assert site.json("update", "--yes")["ok"]
    site.path(f"{STATE}/sources.json").unlink()
    assert site.json("update", "--yes")["error"]["code"] == "untrusted"


def test_remove_leaves_only_the_users_own_files(site):
    original = lay_out(site, "sharing", "updated")
    assert site.json("remove", *TEAM, "--yes")["changed"]
    left = site.contents("/repo")
    left.pop(site.path("skillyard.lock"), None)
    assert left == {site.path("AGENTS.md"): original[site.path("AGENTS.md")]}


def test_the_next_change_finishes_a_killed_update(site):
    lay_out(site, "sharing", "killed")
    assert not site.path("skillyard.lock").exists()
    assert "second edition" in site.path(TEAM["review"]).read_text()
    assert site.json("install", "--yes")["ok"]
    for name in TEAM.values():
        assert "second edition" in site.path(name).read_text()
    assert not site.path(f"{STATE}/transaction.json").exists()
    assert not list(site.cwd.glob(".skillyard-*"))
    assert site.json("install", "--check")["ok"]


@pytest.mark.parametrize(
    ("case", "words", "copy"),
    [
        ("synced", ["sync"], ".claude/skills/review"),
        (
            "published",
            ["publish", ".agents/skills", "--out", "site"],
            "site/.well-known/skills/review",
        ),
    ],
)
def test_sync_and_publish_replace_their_own_files(site, case, words, copy):
    lay_out(site, "sharing", case)
    assert site.path(f"{copy}/old.txt").exists()
    source = site.skill("review", body="Review, second edition.")
    source.with_name("old.txt").unlink()
    assert site.json(*words, "--yes")["changed"]
    assert site.contents(copy) == {site.path(f"{copy}/SKILL.md"): source.read_bytes()}
