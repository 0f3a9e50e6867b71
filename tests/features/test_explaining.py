"""Every rule has a reason and an example, and the examples are true."""

import pytest

from skillyard import check
from skillyard.features.explaining import explain
from skillyard.features.rulebook import SUMMARIES

EXPLANATIONS = list(map(explain, SUMMARIES))


@pytest.mark.parametrize("rule", [each for each in EXPLANATIONS if each.file], ids=lambda e: e.code)
def test_the_example_gets_its_finding(site, rule):
    site.write(rule.file, rule.example)
    found = check(site.workspace(host=rule.host or site.host), strict=True).diagnostics
    assert rule.code in [each.code for each in found]


def test_the_command_prints_the_reason_and_the_example(site):
    printed = site.run("check", "--explain", "value_cut").stdout
    assert "a `#` start a comment" in printed
    assert "    description: Use when asked about issue #12" in printed


def test_an_unknown_code_gets_the_nearest(site):
    assert site.json("check", "--explain", "value-cut")["error"]["help"].startswith(
        "did you mean `value_cut`"
    )
