"""The monthly review, removing a source, and requiring that every skill be locked."""

import pytest

from skillyard.features.share.sources import identity
from skillyard.features.share.tags import releases_after
from tests.features.share.conftest import refused
from tests.features.share.test_add import locked
from tests.support.site import codes, skill_text


def left(answer):
    return [each["name"].rpartition("#")[2] for each in answer["left"]]


@pytest.mark.parametrize("is_commit", [False, True])
def test_newer_tags_are_named_and_taken_when_asked(site, upstream, is_commit):
    site.git("tag", "-am", "One", "v1.9.0", cwd=upstream.path)
    site.json("add", f"{upstream.url}#{upstream.first if is_commit else 'v1.9.0'}", "--yes")
    assert left(site.json("update", "--dry-run")) == []
    upstream.revise("one", "newer")
    site.git("tag", "v1.10.0", cwd=upstream.path)
    answer = site.json("update", "--yes")
    assert (left(answer), answer["changed"]) == (["v1.10.0"], False)
    site.json("update", upstream.url, "--to", "v1.10.0", "--yes")
    assert {entry["ref"] for entry in locked(site).values()} == {"v1.10.0"}
    assert "newer" in site.path(".agents/skills/a/SKILL.md").read_text()


@pytest.mark.parametrize(
    ("ref", "newer"),
    [
        ("v1.2.0", ["v1.10.0", "v2.0.0"]),
        ("v2.0.0-rc.1", ["v2.0.0"]),
        ("kit@1.0", ["kit@1.1"]),
        ("main", []),
        ("v2.0.0", []),
    ],
)
def test_which_tags_are_newer(ref, newer):
    names = [
        "v1.2.0",
        "v1.10.0",
        "v2.0.0-rc.1",
        "v2.0.0",
        "v3.0.0-beta",
        "kit@1.0",
        "kit@1.1",
        "latest",
    ]
    assert releases_after(ref, {name: f"commit of {name}" for name in names}) == newer


def test_only_skills_that_are_new_upstream_are_named(site, upstream):
    site.json("add", upstream.url, "--skill", "a", "--yes")
    assert left(site.json("update", "--dry-run")) == []
    upstream.commit({"skills/c/SKILL.md": skill_text("c")})
    assert left(site.json("update", "--dry-run")) == ["c"]


def test_a_source_is_removed_whole_and_no_other(site, upstream, added):
    site.skill("c", "/other")
    site.json("add", "../other", "--yes")
    site.json("remove", "../upstream")
    assert list(locked(site)) == ["c"]
    assert refused(site, "remove", upstream.url) == "not_installed"


def test_the_ways_to_write_a_repository_are_one():
    forms = ["https://me:pw@git.test/o/r.git", "git@git.test:o/r", "ssh://git@git.test/O/r.git/"]
    assert {identity(form) for form in forms} == {"git.test/o/r"}


@pytest.mark.parametrize("root", [".agents/skills", ".claude/skills", ".opencode/skills"])
def test_every_skill_can_be_required_to_be_locked(site, added, root):
    site.skill("mine", "~/.agents/skills")
    site.json("sync")
    assert site.json("install", "--check", "--all-locked")["ok"]
    site.skill("stray", root)
    assert site.json("install", "--check")["ok"]
    assert codes(site.json("install", "--check", "--all-locked")) == ["unlocked"]


@pytest.mark.parametrize("host", ["opencode-v1", "claude-code"])
def test_list_and_inspect_show_source_pin_and_owner(site, upstream, host):
    site.host = host
    commit = upstream.commit({"commands/ship.md": "---\ndescription: Ship\n---\nShip.\n"})
    site.json("add", f"{upstream.url}#main", "--owner", "dana", "--yes")
    facts = {"source": upstream.url, "pin": commit, "owner": "dana"}
    items = {item["id"]: item for item in site.json("list")["items"]}
    for found in (site.skills()["a"], items["a"], items["ship"]):
        assert facts.items() <= found.items()
    for words in (["list"], ["inspect", "a"], ["inspect", "ship"]):
        shown = site.run(*words).stdout
        assert all(text in shown for text in ("upstream", commit[:8], "dana"))
