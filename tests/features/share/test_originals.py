"""To `sync`, an original that is out of reach is not one that was deleted."""

import shutil

import pytest

from tests.features.share.conftest import announced, refused


@pytest.mark.parametrize("name", [".agents", ".agents/skills/a", ".agents/skills/a/SKILL.md"])
def test_a_link_that_leads_nowhere_keeps_the_copy(site, name):
    site.skill("a")
    site.json("sync")
    site.path(name).rename(site.path("/away"))
    site.link(name, site.path("unmounted"))
    assert refused(site, "sync") == "findings"


def test_a_skill_that_is_locked_and_not_installed_keeps_its_copy(site, added):
    site.json("sync")
    shutil.rmtree(site.path(".agents"))
    assert refused(site, "sync") == "findings"


def test_the_last_copy_of_a_deleted_skill_is_announced(site):
    original = site.skill("a", body="Mine.")
    site.json("sync")
    shutil.rmtree(original.parent)
    assert "Mine." in announced(site.json("sync"))


def test_a_link_to_an_equal_skill_elsewhere_is_in_step(site):
    site.skill("a")
    link = site.link(".claude/skills/a", site.skill("a", root="vendor").parent)
    assert site.json("sync", "--check")["ok"]
    assert not site.json("sync")["changed"]
    assert link.is_symlink()
