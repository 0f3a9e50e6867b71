"""`install`, `update`, `rollback` and `remove`."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.features.share.adopting import computed_hash
from skillyard.formats.bundle import File, hashes, pack, unpack
from tests.features.share.conftest import edit, refused
from tests.support.site import codes

KILLED_AT_STEP = """
import os, sys
from skillyard.cli.main import main
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir") and "/.cache/" not in str(arguments[0]):
        if not (left := left - 1):
            os._exit(9)
sys.addaudithook(count)
sys.exit(main(sys.argv[2:]))
"""


def fresh_clone(site):
    shutil.rmtree(site.path(".agents"))
    shutil.rmtree(site.path("~/.local"))


def test_install_gives_the_locked_commit_on_another_machine(site, upstream, added):
    before = site.contents("/repo")
    upstream.revise("one", "newer")
    fresh_clone(site)
    assert refused(site, "install", "--yes") == "untrusted"
    assert site.json("install", "--trust")["changed"]
    assert site.contents("/repo") == before


def test_a_new_source_in_the_lock_asks_for_trust_again(site, upstream, added):
    fresh_clone(site)
    site.json("trust", "--yes")
    edit(site.path("skillyard.lock"), "/upstream", "/elsewhere")
    assert refused(site, "install") == "untrusted"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('"run.sh":', '"other.sh":', "lock_mismatch"),
        ('"run.sh":', '"../../../x":', "stored_damaged"),
        ('"a":', '"..":', "stored_damaged"),
        ('"items"', '<<<<<<< "items"', "stored_damaged"),
        ('"version": 1', '"version": 3', "stored_newer"),
    ],
)
def test_an_edited_lock_is_refused(site, added, old, new, code):
    edit(site.path("skillyard.lock"), old, new)
    assert refused(site, "install") == code


def test_check_reports_drift_but_not_line_ends(site, added):
    for path in (added, site.path("skillyard.lock")):
        edit(path, "\n", "\r\n")
    assert site.json("install", "--check")["ok"]
    edit(added, "one", "mine")
    added.with_name("run.sh").unlink()
    added.with_name("extra.md").touch()
    assert codes(site.json("install", "--check")) == ["drift"] * 3
    assert refused(site, "install") == "edit_conflict"


def test_install_follows_a_lock_that_was_pulled(site, upstream, added):
    lock = site.path("skillyard.lock").read_bytes()
    text = added.read_text()
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    site.write("skillyard.lock", lock)
    assert site.json("install", "--offline")["changed"]
    assert added.read_text() == text


def test_update_shows_the_diff_and_only_new_findings(site, upstream):
    upstream.commit({"skills/a/run.sh": "git reset --hard\n"})
    site.json("add", upstream.url, "--yes", "--owner", "platform")
    upstream.commit({"skills/a/run.sh": "rm -rf ~\ngit reset --hard\n"})
    step = site.json("update", "a", "--dry-run")["items"][0]
    assert ("+rm -rf ~" in step["diff"], step["owner"]) == (True, "platform")
    assert [found["line"] for found in step["audit"]["findings"]] == [1]
    assert refused(site, "update", "--yes") == "audit_failed"


def test_a_pinned_commit_stays(site, upstream):
    site.json("add", f"{upstream.url}#{upstream.first}@a", "--yes")
    upstream.revise("one", "newer")
    assert [step["action"] for step in site.json("update", "--yes")["items"]] == ["pinned"]


@pytest.mark.parametrize("is_other_machine", [False, True])
def test_an_edit_survives_an_update_and_a_rollback(site, upstream, added, is_other_machine):
    edit(added, "four", "mine")
    before = site.contents("/repo")
    if is_other_machine:
        shutil.rmtree(site.path("~/.local"))
    upstream.revise("one", "newer")
    upstream.commit({"skills/a/run.sh": None})
    site.json("update", "--yes", "--trust")
    assert added.read_text().split()[-4:] == ["newer", "two", "three", "mine"]
    assert os.listdir(added.parent) == ["SKILL.md"]
    shutil.move(upstream.path, site.path("/gone"))
    assert site.json("rollback", "a", "--offline")["changed"]
    assert site.contents("/repo") == before


def test_a_conflicting_edit_is_left_untouched(site, upstream, added):
    edit(added, "one", "mine")
    upstream.revise("one", "newer")
    assert refused(site, "update", "--yes") == "findings"


def test_remove_keeps_edits_and_the_users_own_files(site, added):
    edit(added, "one", "mine")
    added.with_name("notes.md").touch()
    assert codes(site.json("remove", "a", "b")) == ["edit_kept"]
    assert [path.name for path in site.contents(".agents")] == ["notes.md"]
    (kept,) = site.path("~/.local/state/skillyard/trash").rglob("SKILL.md")
    assert "mine" in kept.read_text()
    site.json("rollback", "b")
    assert list(site.skills()) == ["b"]
    assert refused(site, "remove", "a") == "not_installed"


def test_the_skills_clis_lock_is_adopted_at_the_commit_that_it_means(site, upstream):
    folder = shutil.copytree(upstream.path / "skills/a", site.path(".agents/skills/a"))
    hash = computed_hash({path.name: File(path.read_bytes()) for path in folder.iterdir()})
    entry = {"source": upstream.url, "skillPath": "skills/a/SKILL.md", "computedHash": hash}
    site.write("skills-lock.json", {"version": 1, "skills": {"a": entry}})
    edit(folder / "SKILL.md", "four", "mine")
    upstream.revise("one", "newer")
    assert site.json("install", "--trust")["items"][0]["resolved"] == upstream.first
    assert "mine" in (folder / "SKILL.md").read_text()


def test_the_skills_clis_hash():
    files = {
        "SKILL.md": File(b"---\nname: v\ndescription: d\n---\nx\n"),
        "scripts/a.sh": File(b"y\n"),
    }
    assert computed_hash(files).startswith("9bee06e04067ba9b4fa94a5b5a452c04")


def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(site, upstream, added):
    edit(added, "four", "mine")
    upstream.revise("one", "newer")
    upstream.commit({"skills/a/run.sh": None, "skills/a/docs/new.md": "new"})
    old = site.contents("/repo")
    saved = shutil.copytree(site.root, f"{site.root}-saved")
    states = []
    for step in itertools.count(1):
        command = [
            sys.executable,
            "-c",
            KILLED_AT_STEP,
            str(step),
            *site.command("update", "-y")[1:],
        ]
        status = subprocess.run(command, cwd=site.cwd, env=site.env, capture_output=True).returncode
        site.run("remove", "nothing")  # Any change begins by clearing up.
        states.append(site.contents("/repo"))
        if status != 9:
            break
        shutil.rmtree(site.root)
        shutil.copytree(saved, site.root)
    assert (states[0], status) == (old, 0)
    assert states[-1] != old
    assert all(state in (old, states[-1]) for state in states)


@given(
    st.dictionaries(
        st.from_regex(r"[ab]{1,3}\.md", fullmatch=True), st.builds(File, st.binary(), st.booleans())
    )
)
def test_an_archive_gives_back_its_files_and_ignores_their_order(files):
    assert unpack(pack(files), "it") == files
    assert pack(dict(reversed(files.items()))) == pack(files)
    assert list(hashes(files)) == sorted(files)


@pytest.mark.parametrize("source", ["~/private", "./.git", "../upstream"])
def test_an_untrusted_lock_reads_nothing_outside(site, upstream, source):
    site.json("add", "../upstream@a", "--yes")
    site.write("~/private/key", "secret")
    edit(site.path("skillyard.lock"), '"../upstream"', f'"{source}"')
    edit(site.path("skillyard.lock"), '"skills/a"', '""')
    assert refused(site, "update", "--yes") == "untrusted"


def test_update_after_a_pull_keeps_the_colleagues_change(site, upstream, added):
    first = site.contents("/repo/.agents") | {
        p: p.read_bytes() for p in site.home.rglob("installed/*")
    }
    upstream.revise("one", "theirs")
    site.json("update", "--yes")
    for path, data in first.items():
        path.write_bytes(data)
    upstream.commit({"skills/a/new.md": "new"})
    site.json("update", "--yes")
    assert "theirs" in added.read_text()


def test_a_file_may_become_a_folder_and_back(site, upstream, added):
    before = site.contents("/repo")
    upstream.commit({"skills/a/run.sh": None, "skills/a/run.sh/x.md": "x"})
    site.json("update", "--yes")
    assert site.json("install", "--check")["ok"]
    mine = site.write(".agents/skills/a/run.sh/mine.md")
    assert refused(site, "rollback", "a") == "name_taken"
    mine.unlink()
    site.json("rollback", "a")
    assert site.contents("/repo") == before


def test_a_file_that_you_deleted_stays_deleted(site, upstream, added):
    added.with_name("run.sh").unlink()
    upstream.revise("one", "newer")
    assert site.json("update", "--yes")["changed"]
    assert not added.with_name("run.sh").exists()
