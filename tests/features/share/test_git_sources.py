import re
import shutil
from random import Random

import pytest

from tests.features.share.test_add import locked
from tests.support.git_server import serving_git


def test_a_refused_login_says_how_to_log_in(site, server):
    refusal = b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n'
    server.raw["/team.git/info/refs?service=git-upload-pack"] = refusal
    site.env["GIT_TERMINAL_PROMPT"] = "0"
    assert "credential helper" in site.json("add", f"{server.url}/team.git")["error"]["help"]


def test_a_browsers_url_may_name_a_branch_with_a_slash(site, upstream):
    site.git("branch", "feature/new/x", cwd=upstream.path)
    site.git("config", "--global", f"url.{upstream.url}.insteadOf", "https://git.test/g/r.git")
    site.json("add", "https://git.test/g/r/-/tree/feature/new/x/skills/a", "--yes")
    assert {key: entry["ref"] for key, entry in locked(site).items()} == {"a": "feature/new/x"}


def test_the_pasted_address_removes_only_what_came_from_its_branch(site, upstream):
    site.git("branch", "feat/x", cwd=upstream.path)
    site.git("config", "--global", f"url.{upstream.url}.insteadOf", "https://git.test/g/r.git")
    pasted = "https://git.test/g/r/tree/feat/x/skills"
    site.json("add", pasted, "--skill", "a", "--yes")
    site.json("add", "https://git.test/g/r/", "--skill", "b", "--yes")
    assert len({entry["source"] for entry in locked(site).values()}) == 1
    assert "did you mean" not in site.json("remove", f"{pasted}/c")["error"]["help"]
    site.json("remove", pasted, "--yes")
    assert list(locked(site)) == ["b"]


def test_a_companys_repository_needs_no_dot_git(site, upstream):
    site.git("clone", "-q", "--bare", upstream.path, site.path("/served/team/skills.git"))
    with serving_git(site.path("/served")) as url:
        site.json("add", f"{url}/team/skills?tab=readme", "--yes")
        error = site.json("add", f"{url}/team/other")["error"]
    assert {entry["source"] for entry in locked(site).values()} == {f"{url}/team/skills"}
    assert re.match("there is no skill index .* as a repository, git failed", error["message"])


@pytest.fixture
def private(site, server):
    """github.com/o/r, where HTTPS asks for a login, and `ssh` runs the given line."""
    refusal = b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n'
    server.raw["/o/r.git/info/refs?service=git-upload-pack"] = refusal
    site.git("config", "--global", f"url.{server.url}/.insteadOf", "https://github.com/")
    site.env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_SSH_VARIANT": "simple"}

    def with_ssh(line):
        site.git("config", "--global", "core.sshCommand", f"{line} #")

    return with_ssh


def test_a_private_repository_falls_back_to_ssh(site, upstream, private):
    private(f"git upload-pack {upstream.path}")
    site.json("add", "o/r", "--yes")
    assert {entry["source"] for entry in locked(site).values()} == {"https://github.com/o/r.git"}
    upstream.revise("one", "first")
    assert site.json("update", "--yes")["changed"]
    assert "name a branch" in site.json("add", "o/r#gone")["error"]["help"]


def test_a_refusal_has_gits_reason_for_each_way(site, private):
    banner = "Warning: Permanently added github.com to the list of known hosts."
    private(f"(echo '{banner}'; echo 'git@github.com: Permission denied (publickey).') >&2; false")
    error = site.json("add", "o/r")["error"]
    assert "could not read Username" in error["message"]
    assert error["message"].endswith("over SSH: git@github.com: Permission denied (publickey)")
    assert "SSH key" in error["help"]


def test_a_busy_git_server_is_asked_again(site, server):
    path = "/team.git/info/refs?service=git-upload-pack"
    server.first[path] = [b"HTTP/1.0 503 Busy\r\n\r\n"]
    assert "not found" in site.json("add", f"{server.url}/team.git")["error"]["message"]
    assert server.fetched == [path] * 2


def test_a_large_file_is_fetched_only_with_its_own_skill(site, upstream):
    large = Random(0).randbytes(2 * 2**20)
    upstream.commit({"video.bin": large[::-1], "skills/b/model.bin": large})
    site.git("config", "uploadpack.allowFilter", "true", cwd=upstream.path)
    packs = site.path("/packs")
    site.env["GIT_TRACE_PACKFILE"] = str(packs)
    site.json("add", upstream.url, "--skill", "a", "--yes")
    assert packs.stat().st_size < 2**16
    site.json("add", upstream.url, "--skill", "b", "--yes", "--accept-risk")
    assert site.path(".agents/skills/b/model.bin").read_bytes() == large
    assert packs.stat().st_size < len(large) + 2**17


def test_a_sha256_repository(site):
    upstream = site.path("/sha256")
    site.git("init", "-q", "--object-format=sha256", upstream)
    site.skill("a", root="/sha256/skills")
    site.git("add", "-A", cwd=upstream)
    site.git("commit", "-qm", "a", cwd=upstream)
    site.json("add", upstream.as_uri(), "--yes")
    assert locked(site)["a"]["resolved"] == site.git("rev-parse", "HEAD", cwd=upstream)
    shutil.rmtree(site.path(".agents"))
    shutil.rmtree(site.path("~/.local"))
    assert site.json("install", "--trust", "--yes")["changed"]
