"""`disable` and `enable` in pi, from the files and then read back from the real program."""

import json

import pytest

from tests.hosts.drivers.pi import Pi
from tests.hosts.pi.test_items import USER, extension
from tests.support.parts import server_entry


@pytest.fixture
def site(site):
    site.skill("mine", root="~/.agents/skills")
    site.skill("ours")
    site.write(".pi/skills/group/folder/SKILL.md", "---\nname: renamed\ndescription: R.\n---\n")
    site.skill("twice")
    site.skill("twice", root=".pi/skills/other")
    site.skill("packaged", root="~/kit/skills")
    extension(site, f"{USER}/extensions/code.js")
    site.write(f"{USER}/settings.json", '{\r\n\t"packages": ["../../kit"]\r\n}')
    site.write(f"{USER}/mcp.json", {"mcpServers": {"tracker": server_entry("tracker")}})
    return site


USERS = ["mine", "kit", "code", "tracker"]
PROJECTS = ["ours", "renamed", "twice", "kit", "tracker", "--project"]
EVERYTHING = {"mine", "ours", "renamed", "twice", "packaged", "kit", "code", "tracker"}


def ids_on(site):
    items = site.json("list", "--kind", "all")["items"]
    return {item["id"] for item in items if item["effect"] == "allow"}


def settings(site):
    names = ("settings.json", "mcp.json")
    return {path: data for path, data in site.contents().items() if path.name in names}


@pytest.mark.parametrize("words", [USERS, PROJECTS])
def test_every_byte_comes_back(site, words):
    before = settings(site)
    assert site.json("disable", *words)["changed"]
    assert ids_on(site) == EVERYTHING - {*words, "packaged"}
    assert site.json("enable", *words).get("error") is None
    assert (ids_on(site), settings(site)) == (EVERYTHING, before)


@pytest.mark.hosts
@pytest.mark.parametrize("words", [USERS, [*PROJECTS, "--trust"]])
def test_the_real_host_confirms(site, server, words):
    host = Pi(site, server).offer()
    assert site.json("disable", *words)["verifiedBy"] == "host"
    shown = {*host.catalog(None), *host.servers(), *["code"] * len(host.extensions())}
    assert shown == EVERYTHING - {*words, "packaged"}
    assert site.json("enable", *words)["verifiedBy"] == "host"


@pytest.mark.hosts
def test_what_the_host_does_not_pick_up_is_rolled_back(site, server):
    program = Pi(site, server).offer().program
    moved = f"export PI_CODING_AGENT_DIR={site.path('/elsewhere')}\nexec"
    program.write_text(program.read_text().replace("exec", moved, 1))
    before = settings(site)
    assert "did not pick up" in site.json("disable", "mine")["error"]["message"]
    assert settings(site) == before


def test_a_rule_names_each_copy_by_its_file(site):
    site.json("disable", "renamed", "twice", "--project")
    assert json.loads(site.path(".pi/settings.json").read_text())["skills"] == [
        "-skills/group/folder/SKILL.md",
        "!{skills/other/twice/SKILL.md,skills/twice/SKILL.md}",
    ]


@pytest.mark.parametrize("words", [["ours"], ["mine", "--project"]])
def test_a_skill_of_the_other_scope_is_refused_with_the_way_out(site, words):
    before = settings(site)
    error = site.json("disable", *words)["error"]
    assert (error["code"], settings(site)) == ("overridden", before)
    assert "use --project for a project's skill" in error["help"]


def test_a_skill_that_has_gone_loses_its_rule(site):
    site.json("disable", "renamed", "--project")
    site.path(".pi/skills/group/folder/SKILL.md").unlink()
    site.json("enable", "renamed", "--project")
    assert not site.path(".pi/settings.json").exists()


def test_a_rule_does_not_catch_another_skill_at_the_same_path(site):
    site.write(".pi/skills/ours/SKILL.md", "---\nname: neighbour\ndescription: N.\n---\n")
    site.json("disable", "ours", "--project")
    assert ids_on(site) == EVERYTHING - {"ours"} | {"neighbour"}


def test_one_of_two_rules_comes_out_alone(site):
    site.json("disable", "ours", "renamed", "--project")
    assert site.json("enable", "ours", "--project")["ok"]
    assert ids_on(site) == EVERYTHING - {"renamed"}
