import shutil

import pytest

from tests.features.share.conftest import refused
from tests.support.site import codes


@pytest.fixture
def copy(site):
    site.skill("a")
    return site.path(".claude/skills/a/SKILL.md")


def test_copies_follow_the_original_and_go_with_it(site, copy):
    site.skill("own", root=".claude/skills")
    assert refused(site, "sync", "--check") == "findings"
    site.json("sync")
    original = site.skill("a", body="Newer.")
    assert site.json("sync")["changed"]
    assert copy.read_text() == original.read_text()
    assert site.json("sync", "--check")["ok"]
    shutil.rmtree(original.parent)
    site.json("sync")
    assert [path.name for path in copy.parents[1].iterdir()] == ["own"]


@pytest.mark.parametrize("then", ["nothing", "edit", "delete"])
def test_an_edit_in_the_copy_is_kept(site, copy, then):
    site.json("sync")
    copy.write_text("mine")
    if then == "edit":
        site.skill("a", body="Newer.")
    elif then == "delete":
        shutil.rmtree(site.path(".agents/skills/a"))
    assert refused(site, "sync") == "findings"
    assert ("so was the original" in site.run("sync").stderr) == (then == "edit")


def test_differing_copies_without_a_record_are_refused(site, copy):
    site.skill("a", root=".claude/skills", body="Other.")
    assert refused(site, "sync") == "findings"
    assert "no record" in site.run("sync").stderr


@pytest.mark.parametrize("link", [".claude/skills/a", ".claude/skills"])
def test_a_link_to_other_content_is_a_conflict(site, copy, link):
    site.skill("a", root="/elsewhere/skills", body="Other.")
    site.link(link, site.path(link.replace(".claude", "/elsewhere")))
    before = site.contents("/elsewhere")
    assert "link_in_the_way" in codes(site.json("sync"))
    assert (site.path(link).is_symlink(), site.contents("/elsewhere")) == (True, before)


@pytest.mark.parametrize("link", [".claude/skills/a", ".claude/skills"])
def test_a_link_to_the_original_is_in_step(site, copy, link):
    site.link(link, site.path(link.replace(".claude", ".agents")))
    assert site.json("sync", "--check")["ok"]
    assert not site.json("sync")["changed"]
    assert site.path(link).is_symlink()


def test_the_real_skill_behind_a_link_is_not_taken_for_a_copy(site):
    real = site.skill("mine", root=".claude/skills")
    link = site.link(".agents/skills/mine", real.parent)
    site.json("sync")
    link.unlink()
    site.json("sync")
    assert real.exists()
