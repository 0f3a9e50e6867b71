"""Seeded set-ups that the real Claude Code installs, against its first request."""

import json

import pytest

from tests.hosts.claude_code.agreement import ours, sizes, theirs
from tests.hosts.claude_code.generator import random_setup
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.support.site import Site

pytestmark = pytest.mark.hosts


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", host="claude-code")
    site.repository("/repo")
    return site


@pytest.fixture
def host(site, server):
    return ClaudeCode(site, server).offer()


@pytest.mark.parametrize("seed", range(3))
def test_the_ids_of_every_kind_are_the_hosts(site, host, seed):
    random_setup(site, host, seed, with_running_parts=True)
    plugins = site.json("list", "--kind", "plugin")["items"]
    assert {item["id"]: item["effect"] == "allow" for item in plugins} == host.plugins()
    assert ours(site) == theirs(host)


@pytest.mark.parametrize("seed", range(100, 103))
def test_the_cost_grows_as_the_request_does(site, host, seed):
    before = sizes(site, host)
    random_setup(site, host, seed, with_running_parts=False)
    growth = [now - then for now, then in zip(sizes(site, host), before, strict=True)]
    assert site.json("list")["complete"]
    assert growth[:2] == pytest.approx(growth[2:], rel=0.03)


@pytest.mark.parametrize("seed", range(200, 202))
def test_a_narrow_window_cuts_the_descriptions_that_we_say(site, host, seed):
    random_setup(site, host, seed, with_running_parts=False)
    settings = json.loads(site.path("~/.claude/settings.json").read_text())
    site.write("~/.claude/settings.json", settings | {"model": "claude-sonnet-4-5"})
    assert ours(site) == theirs(host)
    assert any(skill["cut"] for skill in site.skills().values())
