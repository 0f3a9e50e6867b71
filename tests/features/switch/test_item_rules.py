"""A rule follows its skill: under each host's id, through a rename, and when the project moves."""

import pytest

from tests.features.switch.team import clone_for_colleague, effects, publish
from tests.support.site import codes, skill_text

IDS = {"opencode-v1": "deploy", "opencode-v2": "deploy-prod"}
SCOPES = [[], ["--project"]]


@pytest.fixture
def site(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return site


@pytest.fixture
def two_ids(either):
    either.write(".agents/skills/deploy-prod/SKILL.md", skill_text("deploy"))
    return either


def effect_in(site, host, id):
    return next(skill.effect for skill in site.workspace(host=host).skills() if skill.id == id)


def in_both_versions(site):
    return [effect_in(site, host, id) for host, id in IDS.items()]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("enabler", IDS)
def test_it_holds_in_both_versions_and_either_can_end_it(two_ids, scope, enabler):
    before = two_ids.contents()
    two_ids.run("disable", IDS[two_ids.host], *scope)
    assert in_both_versions(two_ids) == ["deny", "deny"]
    two_ids.host = enabler
    two_ids.run("enable", IDS[enabler], *scope)
    assert two_ids.contents() == before


@pytest.mark.parametrize("scope", SCOPES)
def test_ask_comes_back_under_both_ids(two_ids, scope):
    id = IDS[two_ids.host]
    two_ids.run("disable", id, "--effect", "ask", *scope)
    two_ids.run("disable", id, *scope)
    two_ids.run("enable", id, *scope)
    assert in_both_versions(two_ids) == ["ask", "ask"]


def test_a_colleague_ends_it_under_both_ids(two_ids):
    two_ids.run("disable", IDS[two_ids.host], "--project")
    colleague = clone_for_colleague(two_ids)
    assert in_both_versions(colleague) == ["deny", "deny"]
    colleague.run("enable", IDS[two_ids.host], "--project")
    assert in_both_versions(colleague) == ["allow", "allow"]
    assert "?" not in colleague.path("opencode.json").read_text()


def test_another_skill_that_has_the_other_id_keeps_its_verdict(site):
    site.write(".agents/skills/deploy-prod/SKILL.md", skill_text("deploy"))
    site.write(".agents/skills/other/SKILL.md", skill_text("deploy-prod"))
    assert "id_differs" in codes(site.json("disable", "deploy"))
    assert effects(site)["deploy-prod"] == "allow"


@pytest.mark.parametrize(
    ("host", "scope", "new_id"),
    [
        ("opencode-v1", [], "ship"),
        ("opencode-v1", ["--project"], "ship"),
        ("opencode-v2", [], "deploy"),
        ("codex", [], "ship"),
        ("gemini", [], "ship"),
        ("gemini", ["--project"], "ship"),
    ],
)
def test_it_follows_an_update_that_renames_the_skill(site, host, scope, new_id):
    site.host = host
    site.run("add", publish(site, "deploy"), "--yes")
    site.run("disable", "deploy", *scope)
    publish(site, "deploy", name="ship")
    assert site.json("update", "--yes")["changed"]
    assert effects(site)[new_id] == "deny"
    assert site.json("rollback", "deploy", "--yes")["changed"]
    assert effects(site)["deploy"] == "deny"
    site.run("update", "--yes")
    assert site.json("enable", new_id, *scope)["changed"]
    assert effects(site)[new_id] == "allow"
    site.run("rollback", "deploy", "--yes")
    assert effects(site)["deploy"] == "allow"


@pytest.mark.parametrize("host", ["opencode-v1", "codex", "gemini"])
def test_it_follows_a_rename_that_was_made_for_another_host(site, host):
    site.run("add", publish(site, "deploy"), "--yes")
    site.host = host
    site.run("disable", "deploy")
    publish(site, "deploy", name="ship")
    site.host = "opencode-v2"
    assert site.json("update", "--yes")["changed"]
    site.host = host
    assert effects(site)["ship"] == "deny"


def test_the_users_own_deny_follows_too(site):
    site.write("opencode.json", {"permission": {"skill": {"dep*": "deny"}}})
    site.run("add", publish(site, "deploy"), "--yes")
    publish(site, "deploy", name="ship")
    assert "rule_followed" in codes(site.json("update", "--yes"))
    assert effects(site)["ship"] == "deny"


def test_a_rename_that_would_escape_an_agents_rule_is_refused(site):
    site.write("opencode.json", {"agent": {"plan": {"permission": {"skill": {"deploy": "deny"}}}}})
    site.run("add", publish(site, "deploy"), "--yes")
    publish(site, "deploy", name="ship")
    before = site.contents()
    assert site.json("update", "--yes")["error"]["code"] == "side_effect"
    assert site.contents() == before


def test_a_renamed_skills_guard_leaves_whole(either):
    either.run("add", publish(either, "deploy"), "--ask", "--yes")
    publish(either, "deploy", name="ship")
    either.run("update", "--yes")
    assert effect_in(either, "opencode-v1", "ship") == "ask"
    colleague = clone_for_colleague(either)
    colleague.run("remove", "deploy", "--yes")
    assert "ask" not in colleague.path("opencode.json").read_text()
    either.run("remove", "deploy", "--yes")
    assert not either.path("opencode.json").exists()


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2", "claude-code", "gemini"])
def test_a_moved_project_can_enable(site, host):
    site.host = host
    site.skill("a", root=".claude/skills")
    before = site.contents("/repo")
    assert site.json("disable", "a", "--project")["changed"]
    site.cwd = site.cwd.rename(site.path("/moved"))
    assert site.json("enable", "a", "--project")["changed"]
    site.cwd.rename(site.path("/repo"))
    assert site.contents("/repo") == before


def test_a_moved_project_gets_its_ask_back(either):
    either.run("disable", "a", "--project", "--effect", "ask")
    either.run("disable", "a", "--project")
    either.cwd = either.cwd.rename(either.path("/moved"))
    either.run("enable", "a", "--project")
    assert effects(either)["a"] == "ask"


def test_a_global_rule_follows_a_rename_made_in_a_project_that_overrules_it(site):
    site.run("add", publish(site, "deploy"), "--global", "--yes")
    site.run("disable", "deploy")
    config = site.write("opencode.json", {"permission": {"skill": "allow"}})
    publish(site, "deploy", name="ship")
    assert site.json("update", "--global", "--yes")["changed"]
    config.unlink()
    assert effects(site)["ship"] == "deny"


def test_check_accepts_the_rule_for_the_other_versions_id(either):
    either.write(".agents/skills/deploy-prod/SKILL.md", skill_text("deploy"))
    id = "deploy" if either.host == "opencode-v1" else "deploy-prod"
    assert either.json("disable", id)["changed"]
    assert "rule_unmatched" not in codes(either.json("check"))
