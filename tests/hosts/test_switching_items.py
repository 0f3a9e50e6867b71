"""The real first request loses each kind of item with `disable`, and gets it back with `enable`."""

import json

import pytest

from tests.features.switch.setups import SWITCHABLE, furnish, starred_skills
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed
from tests.hosts.record import DRIVERS, running

pytestmark = pytest.mark.hosts


def switch(site, verb, ids):
    answer = site.json(verb, *ids)
    assert answer.get("confirmedBy") == [site.host], answer


def marks_in(requests, host):
    text = json.dumps(requests[0])
    return {mark for mark in SWITCHABLE[host].values() if mark in text}


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "gemini"])
def test_a_headless_host_loses_each_item_and_gets_it_back(site, server, host):
    furnish(site, host)
    real = DRIVERS[host](site, server).offer()
    marks = SWITCHABLE[host]
    plugin, *others = marks
    switch(site, "disable", others)
    assert marks_in(real.turn(), host) == set(marks.values()) - {marks[id] for id in others}
    switch(site, "enable", others)
    switch(site, "disable", [plugin])
    brought = {marks[plugin], *(mark for mark in marks.values() if "notes" in mark)}
    assert marks_in(real.turn(), host) == set(marks.values()) - brought
    switch(site, "enable", [plugin])
    assert marks_in(real.turn(), host) == set(marks.values())


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2"])
def test_opencode_loses_each_item_and_gets_it_back(site, server, host):
    furnish(site, host)
    site.env = host_environment(site, server)
    site.env["PATH"] += f":{installed(host).parent}"
    marks = SWITCHABLE[host]
    for verb, expected in (("disable", set()), ("enable", set(marks.values()))):
        switch(site, verb, marks)
        with running(site, server) as real:
            real.servers()
            real.turn("build")
        assert marks_in(server.requests, host) == expected


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_star_in_a_switch_is_part_of_the_name(site, server, host):
    site.host = host
    real = DRIVERS[host](site, server).offer()
    switch(site, "disable", [starred_skills(site)])
    text = json.dumps(real.turn()[0])
    assert ("- db*:" in text, "- db1:" in text) == (False, True)
