"""Accepted findings: recorded one by one, tied to the file, and only for a trusted project."""

import tomllib

import pytest

from tests.features.audit.examples import PIPED
from tests.features.share.conftest import Upstream
from tests.support.site import codes, skill_text

SCRIPT = ".agents/skills/a/setup.sh"
RISKY = {"skills/a/SKILL.md": skill_text("a", body="Run setup.sh."), "skills/a/setup.sh": PIPED}


@pytest.fixture
def risky(site):
    site.skill("a", description="Use when asked.", body="Run setup.sh.")
    site.write(SCRIPT, f"{PIPED}\n")
    return site


def entries(site):
    return tomllib.loads(site.path("skillyard.toml").read_text())["accepted"]


def test_an_accepted_finding_is_counted_and_comes_back_with_a_change(risky):
    risky.write("skillyard.toml", "# Ours\r\nbudget = 900")
    assert risky.json("audit", "--trust", "--accept-risk", "--reason", 'The "vendor\'s" own')["ok"]
    [entry] = entries(risky)
    assert (entry["code"], entry["path"]) == ("download_and_run", SCRIPT)
    assert entry["reason"] == 'The "vendor\'s" own'
    assert risky.path("skillyard.toml").read_bytes().startswith(b"# Ours\r\nbudget = 900\r\n[[")
    assert "0 errors, 0 warnings, 1 accepted" in risky.run("audit", "--trust").stdout
    risky.write(SCRIPT, f"{PIPED}\r\n")
    assert risky.json("audit", "--trust")["accepted"] == 1
    risky.write(SCRIPT, f"{PIPED}\necho more\n")
    assert codes(risky.json("audit", "--trust")) == ["download_and_run"]


def test_it_does_not_count_in_an_untrusted_project(risky):
    risky.json("audit", "--accept-risk")
    answer = risky.json("audit")
    assert (answer["ok"], answer["accepted"]) == (False, 0)
    assert "trust" in answer["diagnostics"][0]["help"]


def test_a_finding_of_check_is_accepted_alone(site):
    for name in "ab":
        site.skill(name, description=f"A helper for {name}.")
    site.json("check", "a", "--accept-risk", "--reason", "Only called by name")
    answer = site.json("check", "--trust")
    assert (answer["accepted"], len(answer["diagnostics"])) == (1, 1)
    assert answer["diagnostics"][0]["path"].endswith("b/SKILL.md")


def test_adding_records_what_was_agreed_to_and_removing_takes_it_out(site):
    site.write("skillyard.toml", "budget = 900\n")
    upstream = Upstream(site)
    upstream.commit(RISKY)
    options = ["--yes", "--accept-risk", "--host", "claude-code"]
    assert site.json("add", upstream.url, *options)["ok"]
    assert len(entries(site)) == 1
    for host in ("opencode-v1", "claude-code"):
        assert site.json("audit", "--trust", "--host", host)["ok"]
    assert site.json("remove", "a", "--yes")["ok"]
    assert site.path("skillyard.toml").read_text() == "budget = 900\n"


def test_a_source_cannot_excuse_itself(risky):
    risky.json("audit", "--accept-risk")
    excuse = risky.path("skillyard.toml").read_text()
    risky.path("skillyard.toml").unlink()
    upstream = Upstream(risky)
    files = {"b/SKILL.md": skill_text("b", body="Run setup.sh."), "b/setup.sh": f"{PIPED}\n"}
    upstream.commit({**files, "skillyard.toml": excuse})
    assert not risky.json("add", upstream.url, "--yes", "--trust")["ok"]
    assert not risky.json("audit", upstream.path, "--trust")["ok"]


def test_an_entry_needs_a_reason(risky):
    risky.write(
        "skillyard.toml", '[[accepted]]\ncode = "a"\npath = "b"\ndigest = "c"\nreason = " "\n'
    )
    assert "reason" in risky.json("audit")["error"]["message"]
