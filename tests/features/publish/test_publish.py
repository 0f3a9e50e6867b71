import json
import os
import shutil
import subprocess

import pytest

from tests.features.audit.examples import TOKEN
from tests.features.share.conftest import refused
from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed
from tests.hosts.record import record
from tests.support.site import codes

MARKUP = "Use when <script>document.title='run'</script><b>bold</b> $cards"
PUBLISH = ("publish", "skills", "--out", "../www")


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
def test_the_skills_cli_loads_it_and_its_lock_is_adopted(site, server, published):
    command = [installed("bun"), installed("skills"), "add", server.url, "-y", "-a", "opencode"]
    env = {**host_environment(site, server), "DISABLE_TELEMETRY": "1"}
    subprocess.run(command, cwd=site.cwd, env=env, check=True, stdin=subprocess.DEVNULL)
    assert set(site.skills()) == {"a", "b"}
    assert [step["action"] for step in site.json("install", "--trust")["items"]] == ["adopted"] * 2


@pytest.mark.hosts
def test_the_page_filters_in_chromium_and_markup_stays_text(site, server, published):
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = [shutil.which("chromium"), *options, f"{server.url}/?q=bold"]
    page = subprocess.check_output(command, env=site.env, text=True, timeout=60)
    assert "<title>Skills</title>" in page
    assert "&lt;b&gt;bold&lt;/b&gt; $cards" in page
    assert (page.count("<li hidden"), f"<i>{server.url}</i>" in page) == (1, True)


@pytest.mark.parametrize("link", ["skills", "site"])
def test_an_untrusted_link_is_not_followed(site, link):
    site.skill("a", root="~/elsewhere")
    site.link(link, site.path("~/elsewhere"))
    site.skill("b", root="skills")
    assert refused(site, "publish", "skills", "--out", "site") == "untrusted"
