"""This machine's records: they follow a project, open from format 1, and stay bounded."""

import json
import os
import shutil

import pytest

import skillyard
from skillyard import limits
from tests.features.share.conftest import announced, clone, commit, edit, move, refused

STATE = "~/.local/state/skillyard"
A = ".agents/skills/a/SKILL.md"


def make_old(path):
    os.utime(path, (0, 0))


@pytest.mark.parametrize("is_other_disk", [False, True])
def test_a_moved_project_can_enable_and_roll_back(site, upstream, added, is_other_disk):
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    site.json("disable", "a", "--project")
    if is_other_disk:
        copy = shutil.copytree(site.cwd, site.path("/moved"))
        shutil.rmtree(site.cwd)
        site.cwd = copy
    else:
        move(site, "moved")
    assert site.json("enable", "a", "--project")["changed"]
    assert site.json("rollback", "a")["changed"]
    assert "one" in site.path(A).read_text()
    assert len(list(site.path(f"{STATE}/installed").iterdir())) == 1


def test_a_moved_project_can_bring_back_its_only_skill(site, upstream):
    site.json("add", f"{upstream.url}@a", "--yes")
    site.json("remove", "a")
    move(site, "moved")
    assert site.json("rollback", "a")["changed"]
    assert list(site.skills()) == ["a"]


def test_a_moved_project_can_roll_back_although_a_new_clone_took_its_place(site, upstream, added):
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    commit(site)
    move(site, "moved")
    site.git("clone", "-q", site.cwd, site.path("/repo"))
    assert site.json("rollback", "a")["changed"]


def test_a_second_clone_does_not_take_the_first_ones_record(site, upstream, added):
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    commit(site)
    second = clone(site)
    second.env = site.env
    second.json("install")
    assert refused(second, "rollback", "a") == "no_earlier_version"
    assert site.json("rollback", "a")["changed"]


def test_a_record_of_format_1_still_rolls_back(site, upstream, added):
    def locked():
        return json.loads(site.path("skillyard.lock").read_text())["items"]["a"]

    before = locked()
    commit(site)
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    commit(site)
    (record,) = site.path(f"{STATE}/installed").iterdir()
    site.write(record, {"version": 1, "items": {"a": {"now": locked(), "before": before}}})
    move(site, "moved")
    assert site.json("rollback", "a")["changed"]
    assert locked() == before
    (record,) = site.path(f"{STATE}/installed").iterdir()
    assert json.loads(record.read_text())["version"] == 2


def test_old_versions_are_bounded(site, upstream):
    skillyard.add(site.workspace(), f"{upstream.url}@a", yes=True)
    for number in range(limits.KEPT_VERSIONS + 3):
        upstream.revise("one", str(number))
        skillyard.update(site.workspace(), yes=True)
    assert len(list(site.path(f"{STATE}/versions").iterdir())) == limits.KEPT_VERSIONS + 1
    assert site.json("rollback", "a", "--offline")["changed"]


def test_the_versions_of_a_project_that_is_long_gone_are_deleted(site, upstream, added):
    shutil.rmtree(site.cwd)
    for path in site.path(STATE).glob("[iv]*/*"):
        make_old(path)
    site.cwd = site.repository("/other")
    site.skill("c", root="/source")
    site.json("add", "../source", "--yes")
    assert len(list(site.path(f"{STATE}/installed").iterdir())) == 1
    assert len(list(site.path(f"{STATE}/versions").iterdir())) == 1


def test_the_trash_drops_what_has_expired_and_announces_what_is_new(site, added):
    make_old(site.write(f"{STATE}/trash/20000101-000000-aaaaaa/a/SKILL.md").parents[1])
    edit(added, "one", "mine")
    assert "mine" in announced(site.json("remove", "a"))
    assert len(list(site.path(f"{STATE}/trash").iterdir())) == 1


def test_the_trash_drops_its_oldest_when_it_is_too_large(site, added, monkeypatch):
    monkeypatch.setattr(limits, "TRASH_BYTES", 10)
    older = site.write(f"{STATE}/trash/20000101-000000-aaaaaa/a/SKILL.md")
    edit(added, "one", "mine")
    skillyard.remove(site.workspace(), "a")
    (kept,) = site.path(f"{STATE}/trash").rglob("SKILL.md")
    assert kept != older
