"""What the next command does after a real kill."""

import os
import shutil

import pytest

import skillyard
from tests.features.share.conftest import announced, clone, commit, edit, move
from tests.support.kills import kill_before
from tests.support.site import Site, codes, skill_text

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no SIGKILL")
# The mark that a change is complete. Before it, every file has moved and none is final.
END = "/done"


def recover(site):
    """Any change begins by clearing up, even one that is then refused."""
    return site.json("remove", "nothing")


def test_another_projects_command_leaves_an_interrupted_change_alone(site, upstream):
    kill_before(site, END, "add", upstream.url, "--yes")
    site.skill("mine")
    before = site.contents("/repo")
    other = Site(site.root, cwd="other")
    other.repository("/other")
    other.skill("z")
    assert codes(other.json("sync")) == []
    assert site.contents("/repo") == before


def test_recovery_names_what_it_undid_and_keeps_a_later_skill(site, upstream):
    kill_before(site, END, "add", upstream.url, "--yes")
    mine = site.skill("mine")
    (note,) = recover(site)["diagnostics"]
    assert note["message"] == (
        f"an earlier change in {site.cwd} was interrupted and has been undone in "
        ".agents/skills/a/SKILL.md, .agents/skills/a/run.sh, .agents/skills/b/SKILL.md, "
        "skillyard.lock"
    )
    assert list(site.contents("/repo")) == [mine]
    assert codes(recover(site)) == []


def test_the_journal_of_a_very_large_change_is_read(site, upstream):
    kill_before(site, END, "add", upstream.url, "--yes")
    (journal,) = site.home.rglob("journal.json")
    # A site of 10,000 skills has a journal of about this size.
    journal.write_bytes(journal.read_bytes() + b" " * 60 * 2**20)
    assert codes(recover(site)) == ["recovered"]


def test_a_file_edited_after_the_kill_stays_and_its_earlier_text_is_kept(site, upstream, added):
    edit(added, "four", "earlier")
    upstream.revise("one", "newer")
    kill_before(site, END, "update", "--yes")
    edit(added, "earlier", "later")
    assert "earlier" in announced(recover(site))
    assert "later" in added.read_text()


@pytest.mark.parametrize("name", ["SKILL.md", "run.sh", "notes.md"])
def test_a_new_skill_that_was_worked_on_stays_whole(site, upstream, name):
    kill_before(site, END, "add", upstream.url, "--yes")
    site.write(f".agents/skills/a/{name}", skill_text("a", body="Mine."))
    before = site.contents(".agents/skills/a")
    assert codes(recover(site)) == ["recovered", "changed_meanwhile"]
    assert site.contents("/repo") == before


@pytest.mark.parametrize("command", [("update", "--yes"), ("remove", "a")])
def test_the_same_change_from_a_pull_is_not_undone(site, upstream, added, command):
    commit(site)
    colleague = clone(site)
    upstream.revise("one", "newer")
    kill_before(colleague, "skillyard.lock", *command)
    site.json(*command)
    commit(site)
    colleague.git("pull", "-q")
    assert "recovered" in codes(recover(colleague))
    assert colleague.git("status", "--porcelain") == ""


def test_a_project_that_was_moved_after_the_kill_gets_its_edit_back(site, added):
    edit(added, "one", "mine")
    kill_before(site, "run.sh", "remove", "a")
    assert not added.exists()
    move(site, "moved")
    assert codes(recover(site)) == ["recovered"]
    assert "mine" in site.path(".agents/skills/a/SKILL.md").read_text()
    assert not list(site.cwd.glob(".skillyard-*"))


def test_a_new_project_in_the_same_place_gets_none_of_the_old_ones_files(site, added):
    edit(added, "one", "mine")
    kill_before(site, "run.sh", "remove", "a")
    shutil.rmtree(site.cwd)
    site.repository("/repo")
    assert "mine" in announced(recover(site))
    assert site.contents("/repo") == {}


def test_trash_that_a_killed_command_could_not_announce_is_announced_later(site, added):
    edit(added, "one", "mine")
    # The journal is written twice, and then deleted.
    kill_before(site, "journal.json", "remove", "a", count=3)
    assert "mine" in announced(recover(site))
    assert not added.exists()


def test_no_kill_leaves_a_new_skill_without_its_rule(site, upstream):
    site.write(".agents/skills/mine/notes.md")
    kill_before(site, "opencode.json", "add", upstream.url, "--ask", "--yes")
    assert site.skills() == {}


def test_a_dry_run_reports_the_interrupted_change_and_leaves_it(site, upstream):
    kill_before(site, END, "add", upstream.url, "--yes")
    before = site.contents()
    assert "interrupted" in codes(site.json("sync", "--dry-run"))
    assert site.contents() == before


def test_the_journal_and_all_copies_are_flushed_before_a_file_moves(
    site, upstream, added, monkeypatch
):
    upstream.revise("one", "newer")
    flushed = set()
    unflushed = []
    fsync = os.fsync
    replace = os.replace

    def noting_fsync(descriptor):
        flushed.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def checking_replace(source, target):
        if target == str(added):
            (journal,) = site.home.rglob("journal.json")
            folder = journal.parent
            needed = [source, folder, folder.parent, *folder.iterdir()]
            unflushed.append([path for path in needed if os.stat(path).st_ino not in flushed])
        replace(source, target)

    monkeypatch.setattr(os, "fsync", noting_fsync)
    monkeypatch.setattr(os, "replace", checking_replace)
    skillyard.update(site.workspace(), yes=True)
    assert unflushed == [[]]
    assert added.parent.stat().st_ino in flushed


def test_a_journal_of_format_1_is_finished_in_its_own_project_only(site):
    staged = site.skill("a", root=".skillyard-old").parent
    site.skill("mine")
    moves = [[str(staged), str(site.path(".agents/skills/a"))]]
    entry = {"folders": [str(staged.parent)], "moves": moves}
    site.write(
        "~/.local/state/skillyard/transaction.json", {"version": 1, "journal": {"open": entry}}
    )
    other = Site(site.root, cwd="other")
    other.repository("/other")
    assert codes(recover(other)) == []
    assert codes(recover(site)) == ["recovered"]
    assert list(site.skills()) == ["a", "mine"]
