import json
import os
import shutil
import subprocess

import pytest

from skillyard import SkillyardError, limits, publish
from tests.features.audit.examples import TOKEN
from tests.features.publish.sample import MARKUP, PUBLISH, RISKY
from tests.features.share.conftest import refused
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed
from tests.hosts.record import record
from tests.support.site import codes, skill_text


@pytest.fixture
def published(site):
    site.skill("a", root="skills", description=MARKUP)
    site.skill("b", root="skills", description="Use when filtering.")
    site.write("skills/a/run.sh", "echo hi\n").chmod(0o755)
    assert site.json(*PUBLISH)["changed"]
    return site.path("/www")


def test_the_same_skills_give_the_same_site(site, published):
    before = site.contents("/www")
    shutil.rmtree(published)
    os.utime(site.path("skills/a/run.sh"), (1, 1))
    site.json(*PUBLISH)
    assert (site.contents("/www"), site.json(*PUBLISH)["changed"]) == (before, False)


def test_private_files_are_left_out(site, published):
    site.write(".gitignore", "*.log\n")
    site.write("skills/a/debug.log", TOKEN)
    site.write("skills/a/.env", TOKEN)
    site.link("skills/a/outside", site.write("~/key", TOKEN))
    answer = site.json(*PUBLISH)
    assert (answer["changed"], codes(answer)) == (
        False,
        ["private_left_out", "private_left_out", "link_escapes"],
    )


def test_a_secret_stops_it_whatever_the_options(site, published):
    site.write("skills/a/notes.md", TOKEN)
    assert refused(site, *PUBLISH, "--accept-risk") == "publish_refused"


def test_a_secret_that_the_audit_doubts_stops_it_too(site, published):
    site.write("skills/a/tests/test_x.py", f"assert redact({TOKEN!r})")
    assert refused(site, *PUBLISH) == "publish_refused"


def test_only_its_own_files_are_replaced_or_deleted(site, published):
    site.write("/www/CNAME", "mine")
    shutil.rmtree(site.path("skills/b"))
    site.json(*PUBLISH)
    assert (published / "CNAME").exists()
    assert not (published / ".well-known/skills/b").exists()
    site.write("/www/index.html", "mine")
    assert refused(site, *PUBLISH) == "name_taken"


@pytest.mark.parametrize("tail", ["", "/.well-known/skills/"])
def test_add_reads_both_indexes(site, server, published, tail):
    site.json("add", server.url + tail, "--yes")
    assert site.skills()["a"]["description"] == MARKUP


@pytest.mark.hosts
@pytest.mark.parametrize("folder", ["skills", "agent-skills"])
@pytest.mark.parametrize("host", ["v1", "v2"])
def test_real_opencode_loads_it(site, server, published, host, folder):
    config = json.dumps({"skills": {"urls": [f"{server.url}/.well-known/{folder}/"]}})
    case = {"id": "published", "host": host, "files": {"repo/opencode.json": config}}
    found = record({**case, "git": ["repo"], "cwd": "repo", "expect": {"skills": {}}})["skills"]
    assert (sorted(found), found["a"]["description"]) == (["a", "b"], MARKUP)


@pytest.mark.hosts
@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_the_skills_cli_loads_it_and_its_lock_is_adopted(site, server, published, scope):
    site.env["XDG_STATE_HOME"] = str(site.path("/state"))
    command = [installed("bun"), installed("skills"), "add", server.url, "-y", "-a", "opencode"]
    env = {**host_environment(site, server), **site.env, "DISABLE_TELEMETRY": "1"}
    subprocess.run([*command, *scope], cwd=site.cwd, env=env, check=True, stdin=subprocess.DEVNULL)
    assert set(site.skills()) == {"a", "b"}
    steps = site.json("install", "--trust", *scope)["items"]
    assert [(step["action"], len(step["files"])) for step in steps] == [
        ("adopted", 2),
        ("adopted", 1),
    ]


@pytest.mark.parametrize("link", ["skills", "site"])
def test_an_untrusted_link_is_not_followed(site, link):
    site.skill("a", root="~/elsewhere")
    site.link(link, site.path("~/elsewhere"))
    site.skill("b", root="skills")
    assert refused(site, "publish", "skills", "--out", "site") == "untrusted"


def test_a_finding_that_the_project_accepts_does_not_stop_it(site):
    site.skill("a", root="skills", body=RISKY)
    assert refused(site, *PUBLISH) == "audit_failed"
    site.json("audit", "skills", "--accept-risk", "--trust")
    assert site.json(*PUBLISH, "--trust")["changed"]
    assert "download_and_run" in site.path("/www/catalog/a/index.html").read_text("utf-8")


def test_what_is_no_skill_is_named_as_left_out(site):
    site.skill("a", root="team/.agents/skills")
    site.skill("draft", root="team/.agents/skills", extra="internal: true\n")
    site.write("team/AGENTS.md", "Our unpublished plans.")
    site.write("team/.claude/agents/review.md", skill_text("review"))
    site.write("team/.mcp.json", {"mcpServers": {"tracker": {"command": "tracker"}}})
    site.write("team/plugins/kit/.claude-plugin/plugin.json", {"name": "kit"})
    site.write("team/plugins/kit/commands/ship.md", "Ship.")
    answer = site.json("publish", "team", "--out", "../www")
    assert [left["name"] for left in answer["left"]] == [
        "draft",
        ".claude/agents/review.md",
        "AGENTS.md",
        "mcp/tracker",
        "plugins/kit/commands/ship.md",
    ]
    assert not any(b"unpublished plans" in data for data in site.contents("/www").values())


def test_a_second_skill_of_one_name_is_named_and_a_second_build_is_not(site):
    site.skill("a", root="skills/one", description="Use for one thing.")
    site.skill("a", root="skills/two", description="Use for another.")
    site.skill("a", root="skills/.claude/skills", description="Use for one thing, in short.")
    assert [left["path"] for left in site.json(*PUBLISH)["left"]] == ["two/a"]


def test_a_file_outside_a_skill_is_named_and_not_published(site):
    site.skill("a", root="skills", description="Use when.", body="Read `../notes/list.md` first.")
    site.write("skills/notes/list.md", "A list.")
    assert codes(site.json(*PUBLISH)) == ["need_unmet"]
    assert "cannot give it: <code>notes/list.md</code>" in site.path(
        "/www/catalog/a/index.html"
    ).read_text("utf-8")
    assert not list(site.path("/www").rglob("list*"))


@pytest.mark.parametrize(
    "url", ["example.com", "ftp://example.com", "https://u:p@example.com", "https://a.test/?key=1"]
)
def test_an_address_that_is_not_plain_is_refused(site, published, url):
    assert refused(site, *PUBLISH, "--url", url) == "usage"


def test_a_site_that_could_not_be_read_back_is_not_written(site, monkeypatch):
    site.skill("a", "skills", body="<" * 30_000)
    monkeypatch.setattr(limits, "SKILL_BYTES", 100_000)
    with pytest.raises(SkillyardError, match="over the limit"):
        publish(site.workspace(), "skills", "out")
    assert not site.path("out").exists()
