"""Indexes and instructions over real HTTP: named in a config, or given to `add`."""

import io
import json
import shutil
import socket
import tarfile
import zipfile

import pytest

from skillyard.formats.bundle import File, digest_of, pack
from skillyard.formats.index import SCHEMA
from tests.features.share.conftest import refused
from tests.support.site import codes, skill_text

MAIN = skill_text("a").encode()


def serve(site, body="Body.", **entry):
    site.skill("a", root="/www", body=body)
    site.write("/www/index.json", {"skills": [{"name": "a", "files": ["SKILL.md"], **entry}]})


def serve_archive(site, data, digest=None):
    site.write("/www/a.bin", data)
    entry = {"name": "a", "type": "archive", "url": "a.bin", "digest": digest or digest_of(data)}
    site.write("/www/index.json", {"$schema": SCHEMA, "skills": [entry]})


def tar_with(name, kind=tarfile.REGTYPE):
    member, buffer = tarfile.TarInfo(name), io.BytesIO()
    member.type, member.linkname = kind, "/etc/hostname"
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member)
    return buffer.getvalue()


def zip_with(name, size=1):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("SKILL.md", MAIN)
        archive.writestr(name, bytes(size))
    return buffer.getvalue()


@pytest.fixture
def named(site, server):
    site.write("~/.config/opencode/opencode.json", {"skills": {"urls": [server.url]}})


def test_only_what_changed_is_fetched_again(either, server, named):
    serve(either, version="1")
    assert "Body." in either.json("load", "a")["text"]
    either.json("list")
    assert server.fetched == ["/index.json", "/a/SKILL.md", "/index.json"]
    serve(either, "Newer.", version="2")
    assert "Newer." in either.json("load", "a")["text"]


def test_an_unversioned_skill_is_checked_by_its_etag(site, server, named):
    serve(site)
    site.json("list")
    site.json("list")
    assert server.statuses == [200, 200, 304, 304]
    serve(site, "Newer.")
    assert "Newer." in site.json("load", "a")["text"]


@pytest.mark.parametrize("flags", [[], ["--offline"]])
def test_the_last_good_copy_stands_in(site, server, named, flags):
    serve(site)
    site.json("list")
    site.write("/www/index.json", "<html>")
    server.fetched.clear()
    assert list(site.skills(*flags)) == ["a"]
    assert len(server.fetched) == 1 - len(flags)
    assert (
        "the host would find nothing"
        in site.run("list", *flags).stdout + site.run("list", *flags).stderr
    )


def test_the_hosts_stale_copy_is_named(site, named):
    serve(site, "Newer.")
    site.skill("a", root="~/.cache/opencode/skills")
    assert codes(site.json("list")) == ["url_host_stale"]


def test_a_skill_behind_a_url_can_be_disabled(either, named):
    serve(either)
    assert either.json("disable", "a", "--no-verify")["changed"]
    assert either.skills()["a"]["effect"] == "deny"


@pytest.mark.parametrize(
    "entry", [{"name": ".."}, {"files": ["SKILL.md", "../../x"]}, {"files": []}]
)
def test_a_bad_entry_is_skipped(site, server, named, entry):
    serve(site, **entry)
    assert (codes(site.json("list")), server.fetched) == (["url_entry_skipped"], ["/index.json"])


def test_a_projects_urls_need_trust(site, server):
    serve(site)
    site.write("/www/rules.md", "Remote rule.")
    site.write(
        "opencode.json",
        {"skills": {"urls": [server.url]}, "instructions": [f"{server.url}/rules.md"]},
    )
    assert (codes(site.json("prompt")), server.fetched) == (["untrusted"] * 2, [])
    site.json("trust", "--yes")
    assert all(text in site.json("prompt")["text"] for text in ("Remote rule.", "About a."))


def test_a_silent_server_is_given_up_on(site):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        site.write("~/.config/opencode/opencode.json", {"skills": {"urls": [url]}})
        assert "does not answer" in site.json("list")["diagnostics"][0]["message"]


def test_add_keeps_credentials_out_and_an_unchanged_index_costs_one_request(site, server):
    serve(site, version="1")
    site.json("add", server.url.replace("//", "//me:hunter2@"), "--yes")
    assert server.headers["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert "hunter2" not in site.path("skillyard.lock").read_text()
    server.fetched.clear()
    assert (site.json("update")["changed"], server.fetched) == (False, ["/index.json"])


def test_install_fails_when_the_index_has_moved_on(site, server):
    serve(site)
    site.json("add", server.url, "--yes")
    serve(site, "Newer.")
    shutil.rmtree(site.path(".agents"))
    shutil.rmtree(site.path("~/.local"))
    assert refused(site, "install", "--trust") == "lock_mismatch"


@pytest.mark.parametrize(("name", "data"), [("SKILL.md", MAIN), ("a.zip", zip_with("x"))])
def test_a_single_file_is_a_source(site, server, name, data):
    site.write(f"/www/{name}", data)
    site.json("add", f"{server.url}/{name}", "--yes")
    assert json.loads(site.path("skillyard.lock").read_text())["items"]["a"]["type"] == "file"


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: tar_with("../x"), "unsafe_source"),
        (lambda: tar_with("/x"), "unsafe_source"),
        (lambda: tar_with("x", tarfile.SYMTYPE), "unsafe_source"),
        (lambda: zip_with("skill.md"), "unsafe_source"),
        (lambda: pack({"SKILL.md": File(MAIN)})[:-20], "unsafe_source"),
        (lambda: zip_with("x", 60 * 2**20), "limit_exceeded"),
        (lambda: pack({"SKILL.md": File(bytes(60 * 2**20))}), "limit_exceeded"),
    ],
)
def test_a_bad_archive_is_refused(site, server, make, code):
    serve_archive(site, make())
    assert refused(site, "add", server.url, "--yes") == code


def test_a_wrong_digest_is_refused(site, server):
    serve_archive(site, zip_with("x"), digest_of(b""))
    assert refused(site, "add", server.url, "--yes") == "digest_mismatch"


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort", "cut off"),
        (b"HTTP/1.1 302 Found\r\nLocation: file:///etc/hostname\r\n\r\n", "another scheme"),
        (b"HTTP/1.1 302 Found\r\nLocation: /a/SKILL.md\r\n\r\n", "too often"),
    ],
)
def test_a_bad_download_is_refused(site, server, raw, reason):
    serve(site)
    server.raw["/a/SKILL.md"] = raw
    assert reason in site.json("add", server.url, "--yes")["error"]["message"]
    assert not site.path(".agents").exists()
