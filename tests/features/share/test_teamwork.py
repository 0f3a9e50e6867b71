"""Clones, pulls and branches, with the installed files committed or ignored."""

import shutil

import pytest

from tests.features.share.conftest import actions, announced, clone, commit, edit, refused
from tests.support.site import codes

A = ".agents/skills/a/SKILL.md"
B = ".agents/skills/b/SKILL.md"
ignored_only = pytest.mark.parametrize("team", ["ignored"], indirect=True)


@pytest.fixture(params=["committed", "ignored"])
def team(site, added, request):
    if request.param == "ignored":
        site.write(".gitignore", ".agents\n")
    commit(site)


@pytest.fixture
def colleague(site, team):
    colleague = clone(site)
    assert colleague.json("install")["ok"]
    return colleague


def update(site, upstream, word):
    upstream.revise("one", word)
    assert site.json("update", "--yes")["changed"]
    commit(site)


def words(site):
    return site.path(A).read_text().split()[-4:]


@ignored_only
def test_update_in_a_fresh_clone_gives_every_skill_whole(site, upstream, team):
    colleague = clone(site)
    upstream.commit({"skills/a/run.sh": "echo newer\n"})
    assert actions(colleague.json("update", "--yes")) == {"a": "updated", "b": "installed"}
    assert list(colleague.skills()) == ["a", "b"]
    assert colleague.json("install", "--check")["ok"]


@ignored_only
@pytest.mark.parametrize("is_fresh_clone", [False, True])
@pytest.mark.parametrize("note", ["README.md", "SKILL.md"])
def test_a_note_does_not_replace_a_skill_that_left(site, upstream, team, note, is_fresh_clone):
    user = clone(site) if is_fresh_clone else site
    lock = user.path("skillyard.lock").read_bytes()
    shutil.rmtree(upstream.path / "skills/a")
    upstream.commit({f"skills/a/{note}": "This has moved.\n"})
    expected = "source_dropped" if note == "README.md" else "would_not_load"
    assert codes(user.json("update", "--yes")) == [expected]
    assert user.path("skillyard.lock").read_bytes() == lock
    assert user.json("install")["ok"]
    assert list(user.skills()) == ["a", "b"]


@pytest.mark.parametrize("command", [("install",), ("update", "--yes")])
def test_after_a_pull_the_files_follow_the_lock(site, upstream, colleague, command):
    upstream.commit({"skills/a/run.sh": None, "skills/a/new.md": "new"})
    update(site, upstream, "second")
    colleague.git("pull", "-q")
    assert codes(colleague.json(*command)) == []
    assert colleague.json("install", "--check")["ok"]
    assert colleague.json("rollback", "a")["changed"]
    assert "one" in words(colleague)


def test_after_a_pull_remove_finds_no_edit(site, upstream, colleague):
    update(site, upstream, "second")
    colleague.git("pull", "-q")
    assert codes(colleague.json("remove", "a")) == []
    assert list(colleague.skills()) == ["b"]


def test_an_edit_after_a_pull_is_merged(site, upstream, colleague):
    update(site, upstream, "second")
    colleague.git("pull", "-q")
    edit(colleague.path(A), "four", "mine")
    upstream.revise("one", "third")
    assert colleague.json("update", "--yes")["ok"]
    assert words(colleague) == ["third", "two", "three", "mine"]


def test_rollback_stays_on_its_branch_however_often_you_switch(site, upstream, team):
    update(site, upstream, "second")
    site.git("checkout", "-qb", "feature")
    update(site, upstream, "featured")
    for branch in ["main", "feature"] * 3 + ["main"]:
        site.git("checkout", "-q", branch)
        assert codes(site.json("install")) == []
    assert site.json("rollback", "a")["changed"]
    assert "one" in words(site)


@pytest.mark.parametrize("then_install", [False, True])
def test_an_update_that_was_committed_on_a_new_branch_belongs_to_it(
    site, upstream, team, then_install
):
    upstream.revise("one", "featured")
    site.json("update", "--yes")
    site.git("checkout", "-qb", "feature")
    commit(site)
    site.git("checkout", "-q", "main")
    if then_install:
        site.json("install")
    assert refused(site, "rollback", "a") == "no_earlier_version"


def test_an_uncommitted_update_can_be_rolled_back_on_a_new_branch(site, upstream, team):
    for word in ("second", "third"):
        upstream.revise("one", word)
        site.json("update", "--yes")
    site.git("checkout", "-qb", "feature")
    assert site.json("rollback", "a")["changed"]
    assert "second" in words(site)


@pytest.mark.parametrize("has_records", [True, False])
def test_an_older_lock_from_git_can_be_installed(site, upstream, team, has_records):
    before = site.contents("/repo")
    upstream.commit({"skills/a/new.md": "new"})
    update(site, upstream, "second")
    if not has_records:
        shutil.rmtree(site.path("~/.local"))
    site.git("checkout", "HEAD~", "--", "skillyard.lock")
    assert codes(site.json("install", "--trust")) == []
    assert site.contents("/repo") == before


@ignored_only
@pytest.mark.parametrize("state", ["unedited", "edited", "unrecorded"])
def test_install_removes_a_skill_that_left_the_lock(site, colleague, state):
    if state == "edited":
        edit(colleague.path(B), "Body", "Mine")
    elif state == "unrecorded":
        shutil.rmtree(colleague.path("~/.local"))
    site.json("remove", "b")
    commit(site)
    colleague.git("pull", "-q")
    assert refused(colleague, "install", "--check") == "findings"
    answer = colleague.json("install")
    assert actions(answer) == {"a": "unchanged", "b": "removed"}
    assert ("Mine" in announced(answer)) == (state == "edited")
    assert list(colleague.skills()) == ["a"]
    assert colleague.json("install", "--check")["ok"]


@pytest.mark.parametrize("team", ["committed"], indirect=True)
def test_your_own_skill_under_a_name_that_left_the_lock_stays(site, colleague):
    site.json("remove", "b")
    commit(site)
    colleague.git("pull", "-q")
    mine = colleague.skill("b", body="Mine.")
    assert colleague.json("install", "--check")["ok"]
    assert not colleague.json("install")["changed"]
    assert mine.exists()


def test_a_skill_that_left_the_lock_can_be_added_again(site, upstream, colleague):
    site.json("remove", "a")
    commit(site)
    colleague.git("pull", "-q")
    upstream.revise("one", "second")
    assert actions(colleague.json("add", f"{upstream.url}@a", "--yes")) == {"a": "added"}
    assert "second" in words(colleague)


@ignored_only
def test_install_with_ask_puts_each_new_skill_behind_a_rule(site, team):
    colleague = clone(site)
    colleague.json("install", "--ask")
    assert [skill["effect"] for skill in colleague.skills().values()] == ["ask", "ask"]
