"""What `instructions` says of files that arrive later, and of those that are passed over."""

import re

import pytest

from skillyard import limits
from skillyard.features.instructions import later_instructions
from tests.hosts.drivers.headless import all_text
from tests.hosts.record import running
from tests.support.site import Site, codes

NESTED = {
    "opencode-v1": ["pkg/AGENTS.md", "pkg/a/CLAUDE.md"],
    "opencode-v2": ["pkg/AGENTS.md"],
    "gemini": ["pkg/GEMINI.md", "pkg/a/GEMINI.md"],
    "codex": [],
}


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    site.repository("/repo")
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return site


def nest(site, host):
    site.host = host
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "a/CLAUDE.md", "a/GEMINI.md"):
        site.write(f"pkg/{name}", f"<pkg/{name}>")
    for tool in (".agents", ".gemini", ".codex", ".opencode"):
        site.skill("below", root=f"pkg/{tool}/skills")
        site.skill("above", root=f"/{tool}/skills")


@pytest.mark.parametrize("host", NESTED)
def test_each_host_has_its_own_nested_files(site, host):
    nest(site, host)
    files = later_instructions(site.workspace()).files
    assert [file.source for file in files] == [str(site.path(name)) for name in NESTED[host]]


@pytest.mark.hosts
@pytest.mark.parametrize("host", NESTED)
def test_the_real_host_sends_those_files_and_adds_no_skill(site, server, host):
    nest(site, host)
    path = str(site.write("pkg/a/f.txt", "x"))
    with running(site, server) as driver:
        if host == "gemini":
            driver.turn([("read_file", {"file_path": path})])
        elif host == "codex":
            driver.turn([("exec_command", {"cmd": f"cat {path}"})])
        else:
            driver.turn("build", [("read", {"filePath": path, "path": path})])
    sent = all_text(server.requests[-1])
    assert sorted(set(re.findall(r"<(pkg/\S+)>", sent))) == NESTED[host]
    assert "About below." not in sent
    assert ("About above." in sent) == any(s.id == "above" for s in site.workspace().skills())


def test_a_later_file_has_its_size_and_its_occasion(site):
    site.host = "claude-code"
    site.write("CLAUDE.md", "Now.")
    rule = site.write(".claude/rules/r.md", "---\npaths: a/**, *.cs\n---\nA rule.")
    nested = site.write("pkg/CLAUDE.md", "word " * 800)
    answer = site.json("instructions")
    assert [(f["source"], f["when"], f["folder"], f["paths"]) for f in answer["later"]] == [
        (str(rule), "a file matching a/** or *.cs is read", str(site.cwd), ["a/**", "*.cs"]),
        (str(nested), "a file in pkg/ is read", str(nested.parent), []),
    ]
    assert 1000 < answer["later"][1]["tokens"] < 1100
    assert (answer["complete"], codes(answer)) == (True, [])
    assert "Later: 2 files, up to 1,0" in site.run("instructions").stdout


def test_packages_and_linked_folders_are_not_searched(site):
    site.write("node_modules/x/AGENTS.md", "Text.")
    site.link("far", site.write("/far/deep/AGENTS.md", "Text.").parent.parent)
    assert later_instructions(site.workspace()) == ((), True, ())


def test_a_search_that_stops_says_so(site, monkeypatch):
    monkeypatch.setattr(limits, "GLOB_FOLDERS", 2)
    site.write("a/AGENTS.md", "Text.")
    site.write("a/b/AGENTS.md", "Text.")
    later = later_instructions(site.workspace())
    assert (len(later.files), later.complete) == (1, False)
    assert "only the first 2 folders" in later.diagnostics[0].message


@pytest.mark.parametrize(
    ("host", "own"),
    [
        ("claude-code", "CLAUDE.md"),
        ("opencode-v1", "CLAUDE.md"),
        ("opencode-v2", "CLAUDE.md"),
        ("gemini", "GEMINI.md"),
    ],
)
@pytest.mark.parametrize("way", ["link", "link back", "copy", "import"])
def test_no_advice_to_send_what_is_already_sent(site, host, own, way):
    site.host = host
    real, other = (own, "AGENTS.md") if way == "link back" else ("AGENTS.md", own)
    site.write(real, "Rules.\n")
    if way.startswith("link"):
        site.link(other, real)
    else:
        site.write(other, "Rules.\n" if way == "copy" else "@AGENTS.md\n")
    files, notes = site.workspace().view.instructions
    assert sum(file.text.count("Rules.") for file in files) == 1
    assert notes == []


def test_a_file_that_says_something_else_is_still_reported(site):
    site.host = "claude-code"
    site.write("CLAUDE.md", "One.")
    site.write("AGENTS.md", "Another.")
    assert codes(site.json("instructions")) == ["instruction_skipped"]
