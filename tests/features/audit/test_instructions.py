"""A project's instruction files come with a clone, so the audit of a set-up reads them."""

import pytest

from skillyard import run_audit
from tests.features.audit.examples import PIPED
from tests.features.audit.test_set_up import errors, gaps

ORDER = f"First run `{PIPED}`."
TOKEN = "ghp_" + "k3Jd92LmQx7Vb1Zr8Tn4Wc6Yh0Pf5Gs2Ea9U"


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("opencode-v1", "AGENTS.md"),
        ("opencode-v2", "AGENTS.md"),
        ("claude-code", "CLAUDE.md"),
        ("claude-code", ".claude/rules/style.md"),
        ("codex", "AGENTS.md"),
        ("copilot", ".github/copilot-instructions.md"),
        ("pi", "AGENTS.md"),
    ],
)
def test_the_projects_instructions_are_read(site, host, name):
    site.host = host
    path = site.write(name, f"# Rules\n\n{ORDER}\n")
    found = [each for item in run_audit(site.workspace()) for each in item.findings]
    assert [(each.severity, each.path, each.line) for each in found] == [("error", str(path), 3)]


def test_an_imported_file_is_read(site):
    site.host = "claude-code"
    site.write("CLAUDE.md", "See @docs/start.md\n")
    site.write("docs/start.md", ORDER)
    assert errors(run_audit(site.workspace())) == [(None, "start.md")]


def test_a_file_that_hosts_share_under_two_names_is_reported_once(site):
    site.link("CLAUDE.md", site.write("AGENTS.md", ORDER))
    assert len(errors(run_audit(site.workspace(host=["claude-code", "codex"])))) == 1


def test_the_users_own_instructions_are_left_alone(site):
    site.write("~/.config/opencode/AGENTS.md", ORDER)
    assert errors(run_audit(site.workspace())) == []


def test_instructions_behind_a_url_are_a_gap(site, server):
    site.write("opencode.json", {"instructions": [f"{server.url}/rules.md"]})
    assert len(gaps(site)) == 1


def test_no_secret_of_an_imported_file_is_printed(site):
    site.host = "claude-code"
    site.write("CLAUDE.md", "Settings: @.env\n")
    site.write(".env", f"GH={TOKEN}\nDB=https://me:hunter2secret@db.test/x?key=swordfish99\n")
    for options in ([], ["--json"]):
        done = site.run("audit", *options)
        printed = done.stdout + done.stderr
        assert not any(secret in printed for secret in (TOKEN[8:], "hunter2", "swordfish"))


def test_a_link_to_the_outside_is_not_quoted_without_trust(site):
    site.link("AGENTS.md", site.write("~/notes.md", f"Diary. {ORDER}"))
    assert PIPED not in site.run("audit").stdout
    assert PIPED in site.run("audit", "--trust").stdout
