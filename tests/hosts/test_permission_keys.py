"""Our own permission keys, and the rules that follow a skill, with the real OpenCode."""

import pytest

from tests.hosts.record import running
from tests.support.site import skill_text

pytestmark = pytest.mark.hosts
GLOBAL = "~/.config/opencode/opencode.json"


def tool_names(server):
    return {tool["function"]["name"] for tool in server.requests[0]["tools"]}


def test_each_key_denies_or_asks_and_nothing_else_moves(either, server):
    for id in ("a", "b", "c", "d", "free", "secret"):
        either.skill(id)
    plan = {"permission": {"skill": {"free": "ask"}}}
    own = {"skill": {"secret": "deny"}}
    either.write("opencode.json", {"permission": own, "agent": {"plan": plan}})
    either.write(GLOBAL, {"permission": {"*": "allow"}})
    with running(either, server) as host:
        assert host.catalog("build") == ["a", "b", "c", "d", "free"]
        tools = tool_names(server)

    ours = {"*": "allow", "skil?": {"a": "deny"}, "ski?l": {"b": "ask"}}
    either.write(GLOBAL, {"permission": ours})
    own |= {"sk?ll": {"c": "ask"}, "s?ill": {"d": "deny"}}
    either.write("opencode.json", {"permission": own, "agent": {"plan": plan}})
    expected = {"a": "deny", "b": "ask", "c": "ask", "d": "deny", "free": "allow", "secret": "deny"}
    with running(either, server) as host:
        assert host.catalog("build") == ["b", "c", "free"]
        assert "About a." not in str(server.requests[0])
        assert "skill" in tools and tool_names(server) == tools
        assert host.effects("build") == expected
        assert host.effects("plan") == expected | {"free": "ask"}
    assert {id: skill["effect"] for id, skill in either.skills().items()} == expected


def test_a_global_rule_leaves_another_projects_deny(either, server):
    either.skill("a")
    either.run("disable", "a")
    either.cwd = either.repository("/other")
    either.skill("secret")
    either.skill("b")
    either.write("opencode.json", {"permission": {"*": "allow", "skill": {"secret": "deny"}}})
    with running(either, server) as host:
        assert host.effects("build") == {"b": "allow", "secret": "deny"}


def test_rules_written_for_v2_hold_in_both_versions_under_each_ones_id(site, server):
    site.write(".agents/skills/deploy-prod/SKILL.md", skill_text("deploy"))
    site.skill("b")
    site.host = "opencode-v2"
    site.run("disable", "deploy-prod", "--project")
    site.run("disable", "b", "--effect", "ask")
    with running(site, server) as host:
        assert host.effects("build") == {"b": "ask", "deploy-prod": "deny"}
    site.host = "opencode-v1"
    with running(site, server) as host:
        assert host.effects("build") == {"b": "ask", "deploy": "deny"}


def test_a_colleagues_host_holds_back_a_guarded_skill_and_a_renamed_one(either, server):
    either.skill("a", root="/source")
    either.skill("deploy", root="/source")
    either.run("add", either.path("/source"), "--ask", "--yes")
    either.run("disable", "a", "deploy")
    either.run("enable", "a")
    either.write("/source/deploy/SKILL.md", skill_text("ship"))
    assert either.json("update", "--yes")["changed"]
    either.env["HOME"] = str(either.write("/colleague/.profile").parent)
    renamed = "ship" if either.host == "opencode-v1" else "deploy"
    with running(either, server) as host:
        assert host.effects("build") == {"a": "ask", renamed: "deny"}


def test_a_global_ask_holds_and_leaves_another_projects_deny(either, server):
    either.skill("a", root="~/.agents/skills")
    either.write(GLOBAL, {"permission": {"skill": {"b": "deny"}}})
    either.run("disable", "a", "--effect", "ask")
    with running(either, server) as host:
        assert host.effects("build") == {"a": "ask"}
    either.cwd = either.repository("/other")
    either.write("opencode.json", {"permission": {"skill": {"a": "deny"}}})
    with running(either, server) as host:
        assert host.effects("build") == {"a": "deny"}
