import re

import pytest

from tests.hosts.drivers.opencode import host_environment
from tests.hosts.record import running
from tests.support.site import codes

WORDS = "Use when you review a pull request for defects, risks, style and missing tests"


def by_id(answer):
    return {skill["id"]: skill for skill in answer["skills"] if not skill["builtin"]}


def test_no_history_is_unknown_and_not_unused(site):
    site.skill("a", body="word " * 400)
    answer = site.json("cost")
    assert (by_id(answer)["a"]["uses"], answer["savings"]) == (None, [])
    assert 500 < by_id(answer)["a"]["loadTokens"] < 650
    site.write("~/.local/share/opencode/opencode.db", "damaged")
    assert codes(site.json("cost")) == ["history_unreadable"]


def test_a_skill_that_is_listed_but_denied_has_a_cost(site):
    site.host = "opencode-v2"
    site.skill("barred")
    policy = {"action": "tool.use", "resource": "skill:barred", "effect": "deny"}
    site.write("opencode.json", {"policies": [policy]})
    assert by_id(site.json("cost"))["barred"]["tokens"] > 0


def test_the_budget(site):
    tokens = site.json("cost")["tokens"]
    assert [site.run("cost", "--budget", n).returncode for n in (tokens, tokens - 1)] == [0, 1]


def test_connect_search_shows_as_a_saving(site):
    site.skill("a", description=WORDS * 9)
    before = site.json("cost")["tokens"]
    site.json("connect", "--search")
    assert (by_id(answer := site.json("cost"))["a"]["tokens"], answer["tokens"] < before) == (
        0,
        True,
    )


def test_near_duplicates_come_with_a_disable_line(site):
    site.skill("a", description=f"{WORDS} please")
    site.skill("b", description=WORDS)
    site.skill("c", description="Use when you review a budget")
    assert "skillyard disable --host opencode-v1 b\n" in site.run("cost").stdout


@pytest.mark.hosts
def test_characters_and_uses_agree_with_the_real_host(either, server):
    either.env = host_environment(either, server)
    either.env["OPENCODE_DB"] = "opencode.db"
    for number in range(5):
        either.skill(f"s{number}", description=f"{WORDS} {number} " * 3)
    either.write("AGENTS.md", "A rule.\n" * 40)
    key = "name" if either.host == "opencode-v1" else "id"
    with running(either, server) as host:
        host.turn("build", [("skill", {key: "s1"}), ("skill", {key: "gone"})])
        system = "\n".join(server.sent("system"))
        answer = either.json("cost")
    parts = re.findall(
        r"(?s)Skills provide.*</available_skills>|Instructions from.*A rule.\n", system
    )
    assert answer["characters"] == pytest.approx(sum(map(len, parts)), rel=0.01)
    assert [skill["uses"] for skill in by_id(answer).values()] == [0, 1, 0, 0, 0]
    assert (answer["sample"]["conversations"], answer["savings"]) == (1, [])
    database = either.path("~/.local/share/opencode/opencode.db")
    before = database.read_bytes()
    assert (either.json("cost"), database.read_bytes()) == (answer, before)
