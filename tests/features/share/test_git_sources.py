def test_a_refused_login_says_how_to_log_in(site, server):
    refusal = b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n'
    server.raw["/team.git/info/refs?service=git-upload-pack"] = refusal
    site.env["GIT_TERMINAL_PROMPT"] = "0"
    assert "credential helper" in site.json("add", f"{server.url}/team.git")["error"]["help"]
