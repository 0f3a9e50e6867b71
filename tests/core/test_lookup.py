from typing import NamedTuple

import pytest

from skillyard import UsageError
from skillyard.core.lookup import kinds_named, matching, named, require_one


class Thing(NamedTuple):
    kind: str
    id: str


THINGS = [
    Thing("skill", "review"),
    Thing("agent", "review"),
    Thing("skill", "seo*"),
    Thing("skill", "seo-audit"),
    Thing("plugin", "review@one"),
    Thing("plugin", "kit@one"),
    Thing("plugin", "kit@two"),
    Thing("plugin", "@team/tools"),
]


def ids(things):
    return [thing.id for thing in things]


def test_a_whole_id_beats_a_bare_name():
    assert named(THINGS, "review") == THINGS[:2]
    assert ids(named(THINGS, "review", ["plugin"])) == ["review@one"]
    assert ids(named(THINGS, "@team/tools")) == ["@team/tools"]
    assert named(THINGS, "") == []


def test_an_id_that_holds_a_star_is_no_pattern():
    assert ids(matching(THINGS, "seo*")) == ["seo*"]
    assert ids(matching(THINGS, "se*")) == ["seo*", "seo-audit"]


@pytest.mark.parametrize(("word", "help"), [("review", "--kind agent"), ("kit", "whole id")])
def test_a_word_for_two_items_is_refused(word, help):
    with pytest.raises(UsageError) as caught:
        require_one(named(THINGS, word), word)
    assert (caught.value.code, help in caught.value.help) == ("ambiguous_id", True)


def test_kinds_as_users_type_them():
    assert kinds_named(["hooks, skill", "mcp"]) == ("skill", "hook", "mcp")
    assert len(kinds_named(["all"])) == 7
    with pytest.raises(UsageError, match="no kind `setting`"):
        kinds_named(["setting"])
