import pytest

from tests.support.site import codes


@pytest.mark.parametrize("flags", [[], ["--global"], ["--command"]])
def test_what_is_made_is_discovered_and_clean(either, flags):
    assert either.json("new", "tidy-up", *flags)["discovered"]
    assert codes(either.json("check", "--strict")) == codes(either.json("audit")) == []


def test_ask_guards_the_first_load(either):
    either.json("new", "tidy-up", "--ask")
    assert either.skills()["tidy-up"]["effect"] == "ask"


def test_a_description_stays_text(site):
    description = 'Use when: "x" # y\n---\nname: z'
    site.json("new", "a", "--description", description)
    assert site.skills()["a"]["description"].split() == description.split()


@pytest.mark.parametrize("name", ["Tidy", "a--b", "../a", "a" * 65, "taken"])
def test_a_bad_or_taken_name_changes_nothing(site, name):
    site.skill("taken", root="~/.claude/skills")
    before = site.contents()
    assert not site.json("new", name)["ok"]
    assert site.contents() == before
