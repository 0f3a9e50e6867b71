"""`add` after `remove`, with something of the user's in the skill's folder."""

import pytest

from tests.features.switch.team import publish


@pytest.fixture
def source(site):
    source = publish(site, "review")
    assert site.json("add", source, "--yes")["ok"]
    site.write(".agents/skills/review/notes.md", "Mine.\n")
    assert site.json("remove", "review")["ok"]
    return source


def test_a_file_that_remove_left_is_not_in_the_way(site, source):
    assert site.json("add", source, "--yes")["ok"]
    assert "review" in site.skills()
    assert site.path(".agents/skills/review/notes.md").read_text() == "Mine.\n"


def test_a_skill_written_there_since_is_never_replaced(site, source):
    site.write(".agents/skills/review/SKILL.md", "Mine too.\n")
    assert site.json("add", source, "--yes")["error"]["code"] == "name_taken"
    assert site.path(".agents/skills/review/SKILL.md").read_text() == "Mine too.\n"
