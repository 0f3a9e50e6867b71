"""`add` from an index on a real network: busy servers, proxies, company CAs and redirects."""

import signal
import socket
import ssl
import subprocess

import pytest
import trustme

from skillyard import SkillyardError, add
from skillyard.formats.bundle import File, digest_of, pack
from skillyard.formats.index import SCHEMA
from tests.features.share.test_urls import MAIN, serve, zip_with
from tests.support.loopback import Loopback
from tests.support.proxy import serving_proxy
from tests.support.site import codes

LOGIN = "Basic bWU6aHVudGVyMg=="
CUT_OFF = b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nshort"
COMPANY = "https://skills.corp.test"


def answer(status, *headers):
    return "\r\n".join([f"HTTP/1.0 {status} X", *headers, "Content-Length: 0", "", ""]).encode()


@pytest.fixture
def secure(site):
    """A server whose certificate a company's own CA has signed. That CA is in `/ca.pem`."""
    authority = trustme.CA()
    site.write("/ca.pem", authority.cert_pem.bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "skills.corp.test", "10.1.2.3").configure_cert(context)
    serve(site)
    with Loopback(site.path("/www"), tls=context) as server:
        yield server


@pytest.fixture
def proxy(site, secure):
    site.env["SSL_CERT_FILE"] = str(site.path("/ca.pem"))
    with serving_proxy(secure.server_port, "me:p@ss") as proxy:
        yield proxy


@pytest.mark.parametrize("first", [answer(429), answer(503), b"", CUT_OFF])
def test_add_tries_again(site, server, first):
    serve(site)
    server.first = {"/index.json": [first], "/a/SKILL.md": [first]}
    assert site.json("add", server.url, "--yes")["changed"]


def test_add_waits_as_long_as_it_is_told_to(site, server, monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time", type("Clock", (), {"sleep": waits.append}))
    serve(site)
    server.first["/a/SKILL.md"] = [answer(429, "Retry-After: 7")]
    assert add(site.workspace(notify=waits.append), server.url, yes=True).changed
    assert waits == ["The server is busy. Waiting 7 seconds, as it asks.", 7]


def test_a_wait_that_is_too_long_is_refused_at_once(site, server):
    server.raw["/index.json"] = answer(429, "Retry-After: 3600")
    assert "3,600 seconds" in site.json("add", server.url)["error"]["message"]


def test_ctrl_c_ends_a_wait(site, server):
    server.raw["/index.json"] = answer(429, "Retry-After: 60")
    command = site.command("add", server.url)
    with subprocess.Popen(command, cwd=site.cwd, env=site.env, stderr=subprocess.PIPE) as process:
        assert b"Waiting 60 seconds" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130


def test_add_sits_out_a_pause_that_a_report_does_not(site, server):
    site.write("/www/SKILL.md", MAIN)
    server.latency = 3.2
    assert site.json("add", f"{server.url}/SKILL.md", "--yes")["changed"]
    assert len(server.fetched) == 1


def test_a_report_does_not_try_again(site, server):
    site.write("~/.config/opencode/opencode.json", {"skills": {"urls": [server.url]}})
    server.raw["/index.json"] = answer(503)
    assert (codes(site.json("list"))[0], server.fetched) == ("url_failed", ["/index.json"])


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_a_companys_ca_is_trusted_once_it_is_named(site, secure, name):
    error = site.json("add", secure.url, "--yes")["error"]
    assert ("TLS failed" in error["message"], "SSL_CERT_FILE" in error["help"]) == (True, True)
    site.env[name] = str(site.path("/missing.pem"))
    assert f"{name} names" in site.json("add", secure.url, "--yes")["error"]["message"]
    site.env[name] = str(site.path("/ca.pem"))
    assert site.json("add", secure.url, "--yes")["changed"]


@pytest.mark.parametrize(
    ("name", "scheme"), [("HTTPS_PROXY", "http://"), ("https_proxy", ""), ("ALL_PROXY", "http://")]
)
def test_a_proxy_gets_its_login(site, proxy, name, scheme):
    site.env[name] = f"{scheme}me:p%40ss@127.0.0.1:{proxy.server_port}"
    assert site.json("add", COMPANY, "--yes")["changed"]
    assert set(proxy.tunnels) == {"skills.corp.test:443"}


def test_a_certificate_for_another_name_is_refused(site, proxy):
    site.env["HTTPS_PROXY"] = f"http://me:p%40ss@127.0.0.1:{proxy.server_port}"
    assert "Hostname mismatch" in site.json("add", "https://other.test")["error"]["message"]


@pytest.mark.parametrize("address", ["socks5://127.0.0.1:9", "http://me:p@#ss@127.0.0.1:9"])
def test_a_proxy_that_cannot_be_used_is_named(site, address):
    site.env["ALL_PROXY"] = address
    assert "does not name an HTTP proxy" in site.json("add", COMPANY)["error"]["message"]


def test_a_proxys_refusal_is_explained_without_its_password(site, proxy):
    site.env["HTTPS_PROXY"] = f"http://me:hunter2@127.0.0.1:{proxy.server_port}"
    done = site.run("add", COMPANY, "--yes")
    assert ("the proxy refuses the login" in done.stderr, "hunter2" in done.stderr) == (True, False)


@pytest.mark.parametrize(
    ("exempt", "url", "is_direct"),
    [
        ("*", COMPANY, True),
        ("localhost,*", COMPANY, True),
        ("other.test, corp.test", COMPANY, True),
        ("other.test corp.test", COMPANY, True),
        (".corp.test", COMPANY, True),
        ("*.corp.test", COMPANY, True),
        ("skills.corp.test:8443", f"{COMPANY}:8443", True),
        ("10.0.0.0/8", "https://10.1.2.3", True),
        ("orp.test", COMPANY, False),
        ("skills.corp.test:8443", COMPANY, False),
        ("", COMPANY, False),
    ],
)
def test_no_proxy(site, secure, proxy, monkeypatch, exempt, url, is_direct):
    look_up = socket.getaddrinfo

    def on_loopback(host, port, *options):
        return look_up("127.0.0.1", port if host == "127.0.0.1" else secure.server_port, *options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    site.env |= {"HTTPS_PROXY": f"me:p%40ss@127.0.0.1:{proxy.server_port}", "NO_PROXY": exempt}
    assert add(site.workspace(), url, yes=True).changed
    assert (not proxy.tunnels) == is_direct


def test_a_redirect_may_go_up_to_https_and_never_down(site, server, secure):
    site.env["SSL_CERT_FILE"] = str(site.path("/ca.pem"))
    secure.raw["/down.json"] = answer(302, f"Location: {server.url}/index.json")
    with pytest.raises(SkillyardError, match="another scheme"):
        add(site.workspace(), f"{secure.url}/down.json", yes=True)
    server.raw["/up.json"] = answer(301, f"Location: {secure.url}/index.json")
    assert add(site.workspace(), f"{server.url}/up.json", yes=True).changed


def test_files_lie_beside_the_final_address_and_credentials_stay_in_their_origin(site, server):
    serve(site)
    private = server.url.replace("//", "//me:hunter2@")
    with Loopback(site.path("/www")) as other:
        server.raw["/old/index.json?key=k"] = answer(302, f"Location: {other.url}/index.json")
        assert site.json("add", f"{private}/old/index.json?key=k", "--yes")["changed"]
    assert (other.fetched, other.logins) == (["/index.json", "/a/SKILL.md"], [None, None])


def test_credentials_reach_every_file_in_their_origin(site, server):
    serve(site)
    server.raw["/old/index.json?key=k"] = answer(302, f"Location: {server.url}/index.json")
    private = server.url.replace("//", "//me:hunter2@")
    assert site.json("add", f"{private}/old/index.json?key=k", "--yes")["changed"]
    assert (server.fetched[-1], server.logins) == ("/a/SKILL.md?key=k", [LOGIN] * 3)


@pytest.mark.parametrize("raw", [answer(401), b"HTTP/1.0 200 OK\r\n\r\nNot here"])
def test_one_failed_probe_does_not_discard_a_good_index(site, server, raw):
    server.raw["/.well-known/agent-skills/index.json"] = raw
    assert site.json("add", server.url, "--yes")["error"]["code"] != "index_missing"
    serve(site)
    assert site.json("add", server.url, "--yes")["changed"]


def test_entries_that_cannot_be_used_are_skipped(site, server):
    archive = site.write("/www/a.tgz", pack({"SKILL.md": File(MAIN)})).read_bytes()
    entry = {"name": "a", "type": "archive", "url": "a.tgz", "digest": digest_of(archive)}
    others = [{"name": "b", "type": "container", "image": 1}, {**entry, "name": ".."}]
    site.write("/www/index.json", {"$schema": SCHEMA, "skills": [entry, *others]})
    assert codes(site.json("add", server.url, "--yes")) == ["url_entry_skipped"] * 2
    assert list(site.skills()) == ["a"]


@pytest.mark.parametrize("is_local", [True, False])
def test_a_dot_skill_file_is_an_archive(site, server, is_local):
    path = site.write("/www/a.skill", zip_with("x"))
    site.json("add", str(path) if is_local else f"{server.url}/a.skill", "--yes")
    assert list(site.skills()) == ["a"]
