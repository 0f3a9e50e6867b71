"""`connect --search`, inside the real hosts."""

import json
import os
import sys

import pytest

from bench.library import write_library
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.record import running

pytestmark = pytest.mark.hosts
LIBRARY_SIZE = int(os.environ.get("LIBRARY_SIZE", "1000"))


def test_a_large_library_is_nearly_free_and_still_loads(either, server):
    either.env = host_environment(either, server)
    with running(either, server) as host:
        host.turn("build", text="feed the zebra")
        bare = len(json.dumps(server.requests[0]))
    names = write_library(either.path(".agents/skills"), LIBRARY_SIZE, seed=1)
    either.skill("zoo", description="Use when feeding a zebra.", body="Hay.")
    either.write("~/.config/skillyard/config.toml", f'pin = ["{names[0]}"]')
    either.json("connect", "--search")
    key = "name" if either.host == "opencode-v1" else "id"
    with running(either, server) as host:
        host.turn("build", text="deploy the cache")
        assert len(json.dumps(server.requests[0])) - bare < 6_000
        system = server.sent("system")
        calls = [("skill_search", {"query": "zebra"}), ("skill", {key: "zoo"})]
        host.turn("build", calls, text="feed the\nzebra")
    found, loaded = server.sent("tool")
    assert ("<name>zoo<" in found, "Hay." in loaded) == (True, True)
    assert "".join(server.sent("user")).count("<name>zoo<") == 1
    catalogs = {
        "".join(s).partition("<available_skills>")[2].partition("</available_skills>")[0]
        for s in (system, server.sent("system"))
    }
    assert [names[0] in catalog for catalog in catalogs] == [True]


def test_the_catalog_stays_if_skillyard_fails(either, server):
    either.env = host_environment(either, server)
    either.skill("zoo")
    plugin = either.path(either.json("connect", "--search")["path"])
    plugin.write_text(plugin.read_text().replace(sys.executable, "/gone"))
    with running(either, server) as host:
        host.turn("build")
    assert "About zoo." in "".join(server.sent("system"))
