"""A source's own change of line ends arrives. A checkout's is no change."""

import pytest

from tests.features.share.conftest import actions, clone, commit, edit

SCRIPT = ".agents/skills/a/run.sh"


@pytest.mark.parametrize("kind", ["git", "folder", "index"])
def test_a_fix_arrives_by_update_and_goes_by_rollback(site, upstream, server, kind):
    def release(text):
        upstream.commit({"skills/a/run.sh": text})
        assert site.json("publish", upstream.path, "--out", site.path("/www"), "--trust")["ok"]

    release("echo hi\r\n")
    source = {"git": upstream.url, "folder": upstream.path, "index": server.url.removesuffix("/v1")}
    site.json("add", source[kind], "--yes")
    release("echo hi\n")
    assert site.path("/www/.well-known/skills/a/run.sh").read_bytes() == b"echo hi\n"
    assert actions(site.json("update", "--yes")) == {"a": "updated", "b": "unchanged"}
    assert site.path(SCRIPT).read_bytes() == b"echo hi\n"
    site.json("rollback", "a")
    assert site.path(SCRIPT).read_bytes() == b"echo hi\r\n"


def test_a_fix_reaches_a_file_that_you_edited(site, upstream):
    upstream.commit({"skills/a/run.sh": "echo hi\r\n"})
    site.json("add", upstream.url, "--yes")
    edit(site.path(SCRIPT), "hi", "mine")
    upstream.commit({"skills/a/run.sh": "echo hi\n"})
    site.json("update", "--yes")
    assert site.path(SCRIPT).read_bytes() == b"echo mine\n"


@pytest.mark.parametrize("command", [("install",), ("update", "--yes")])
def test_a_fix_reaches_a_colleague_through_the_lock(site, upstream, command):
    upstream.commit({"skills/a/run.sh": "echo hi\r\n"})
    site.write(".gitignore", ".agents\n")
    site.json("add", upstream.url, "--yes")
    commit(site)
    colleague = clone(site)
    colleague.json("install")
    upstream.commit({"skills/a/run.sh": "echo hi\n"})
    site.json("update", "--yes")
    commit(site)
    colleague.git("pull", "-q")
    colleague.json(*command)
    assert colleague.path(SCRIPT).read_bytes() == b"echo hi\n"


def test_a_checkouts_line_ends_are_no_drift_and_do_not_spread(site, upstream, added):
    commit(site)
    colleague = clone(site, "--config", "core.autocrlf=true")
    assert colleague.path(SCRIPT).read_bytes() == b"echo hi\r\n"
    assert colleague.json("install", "--check")["ok"]
    assert not colleague.json("install")["changed"]
    upstream.commit({"README.md": "Nothing to do with the skills."})
    assert not colleague.json("update", "--yes")["changed"]
    colleague.cwd = site.repository("/second")
    colleague.write("skillyard.lock", site.path("skillyard.lock").read_bytes())
    colleague.json("install")
    assert colleague.path(SCRIPT).read_bytes() == b"echo hi\n"
