import re

from hypothesis import given
from hypothesis import strategies as st

from skillyard.core.permissions import Ruleset
from skillyard.records.rules import Rule

PATTERNS = st.text("ab*? /\\.[", max_size=5)
EFFECTS = st.sampled_from(["allow", "ask", "deny"])
RULES = st.lists(st.builds(Rule, st.sampled_from(["skill", "*", "s*", "bash"]), PATTERNS, EFFECTS))


def plainly_matches(pattern, text):
    pattern, text = pattern.replace("\\", "/"), text.replace("\\", "/")
    body, tail = (pattern[:-2], "( .*)?") if pattern.endswith(" *") else (pattern, "")
    regex = "".join({"*": ".*", "?": "."}.get(char, re.escape(char)) for char in body)
    return re.fullmatch(regex + tail, text)


@given(RULES, st.text("ab /\\.[", max_size=5))
def test_the_last_matching_rule_decides_and_the_rest_are_overridden(rules, name):
    matching = [r for r in rules if r.action != "bash" and plainly_matches(r.pattern, name)]
    decision = Ruleset(rules, "skill").decide(name)
    assert [*filter(None, [decision.rule]), *decision.overridden] == matching[::-1]
    assert decision.effect == (matching[-1].effect if matching else "ask")


def test_a_pattern_with_many_stars_is_answered():
    rules = [Rule("skill", "*", "allow"), Rule("skill", "*a" * 25 + "b", "deny")]
    assert Ruleset(rules, "skill").decide("a" * 200).effect == "allow"
