"""What the real hosts get after `add`."""

import pytest

from tests.features.share.conftest import Upstream
from tests.features.share.test_plugins import KIT, MARKET, market, trust_in_claude
from tests.hosts.record import running
from tests.support.parts import server_entry
from tests.support.site import Site, skill_text

pytestmark = pytest.mark.hosts
HOSTS = ["claude-code", "codex", "opencode-v1", "opencode-v2"]
EVERY_HOST = [word for host in HOSTS for word in ("--host", host)]
SKILLS = {f"skills/{name}/SKILL.md": skill_text(name) for name in "ab"}
GUARD = """import { refused } from "../lib/policy"
export const Guard = async () => ({
  "tool.execute.before": async (input) => { if (refused(input.tool)) throw new Error("GUARDED") },
})
"""


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    site.repository("/repo")
    return site


def add(site, files, *options):
    upstream = Upstream(site)
    upstream.commit(files)
    answer = site.json("add", upstream.url, "--yes", *options)
    assert answer["ok"], answer


@pytest.mark.parametrize("host", HOSTS)
def test_a_repository_with_a_skill_at_its_top_gives_each_skill_once(site, server, host):
    own = {"AGENTS.md": "MARK-guide", ".claude-plugin/plugin.json": {"name": "top"}}
    fixture = {"test/fixtures/x/SKILL.md": skill_text("fixture")}
    add(site, {"SKILL.md": skill_text("top"), **SKILLS, **own, **fixture}, *EVERY_HOST)
    site.host = host
    with running(site, server) as real:
        assert sorted(real.catalog("build")) == ["a", "b", "top"]
        assert real.instructions() == []


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("options", [[], ["--global"]])
def test_a_plugin_loads_whole_in_its_host_and_as_skills_in_the_others(site, server, host, options):
    trust_in_claude(site)
    add(site, KIT | SKILLS, "--plugin", "kit", *EVERY_HOST, *options)
    site.host = host
    with running(site, server) as real:
        if host == "claude-code":
            assert sorted(real.catalog("build")) == ["kit:a", "kit:b", "kit:go"]
            assert list(real.subagents()) == ["kit:critic"]
            assert "Context from a hook." in real.shown
        else:
            assert sorted(real.catalog("build")) == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "entry", "ids"),
    [
        (SKILLS, {"strict": False, "skills": ["./skills/b"]}, ["kit:b"]),
        (
            KIT | {"more/stop.md": "---\ndescription: Stop\n---\nStop."},
            {"commands": ["./more/stop.md"]},
            ["kit:go", "kit:stop"],
        ),
        ({"SKILL.md": skill_text("kit")}, {}, ["kit"]),
    ],
)
def test_a_marketplaces_entry_loads_without_its_marketplace(site, server, files, entry, ids):
    site.host = "claude-code"
    trust_in_claude(site)
    add(site, files | {MARKET: market({"name": "kit", "source": "./", **entry})}, "--plugin", "kit")
    with running(site, server) as real:
        assert sorted(real.catalog("build")) == ids
    assert sorted(id for id, skill in site.skills().items() if skill["listed"]) == ids


def test_a_teams_guard_server_and_rule_work_in_opencode(site, server):
    entry = server_entry("tracker")
    tracker = {"type": "local", "command": [entry["command"], *entry["args"]]}
    files = {
        ".opencode/plugin/guard.ts": GUARD,
        ".opencode/lib/policy.ts": 'export const refused = (tool: string) => tool === "glob"\n',
        "opencode.json": {"mcp": {"tracker": tracker}, "permission": {"skill": {"b": "deny"}}},
    }
    add(site, files | SKILLS)
    with running(site, server) as real:
        assert real.servers() == {"tracker": "connected"}
        assert real.catalog("build") == ["a"]
        real.turn("build", [("glob", {"pattern": "*"})])
        assert "GUARDED" in "".join(server.sent("tool"))
