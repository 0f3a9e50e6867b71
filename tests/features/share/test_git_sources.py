from tests.features.share.test_add import locked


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
