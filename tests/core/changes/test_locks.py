import os

import pytest

import skillyard
from tests.support.kills import start
from tests.support.site import Site


@pytest.mark.skipif(os.name == "nt", reason="it pauses on a POSIX path")
def test_a_lock_holds_up_its_own_project_only_and_says_so(site, upstream):
    other = Site(site.root, cwd="other")
    other.repository("/other")
    other.skill("z")
    with start(site, "pause", "skillyard.lock", "add", f"{upstream.url}@a", "--yes") as first:
        assert first.stdout.readline() == "paused\n"
        done = other.run("sync")
        assert (done.returncode, done.stderr) == (0, "")
        with start(site, "pause", "no such path", "add", f"{upstream.url}@b", "--yes") as second:
            said = second.stderr.readline()
            first.communicate("\n")
            second.communicate()
    assert said == f"Waiting for another Skillyard process that is changing {site.cwd}\n"
    assert (first.returncode, second.returncode) == (0, 0)
    assert list(site.skills()) == ["a", "b"]
    assert site.json("install", "--check")["ok"]


def test_no_lock_is_held_while_the_user_is_asked(site, upstream):
    site.skill("mine")

    def review(steps):
        done = site.run("sync")
        return (done.returncode, done.stderr) == (0, "")

    assert skillyard.add(site.workspace(), upstream.url, review=review).changed
    assert site.path(".claude/skills/mine/SKILL.md").exists()


def test_a_plan_that_was_overtaken_during_the_question_is_not_applied(site, upstream):
    def review(steps):
        return site.json("add", f"{upstream.url}@b", "--yes")["changed"]

    with pytest.raises(skillyard.SkillyardError, match="changed"):
        skillyard.add(site.workspace(), f"{upstream.url}@a", review=review)
    assert list(site.skills()) == ["b"]
    assert site.json("install", "--check")["ok"]
