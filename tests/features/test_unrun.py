"""A plugin's code can add commands and instructions, and their reports say so."""

import pytest


def codes(site, verb):
    return [found["code"] for found in site.json(verb)["diagnostics"]]


@pytest.mark.parametrize("verb", ["commands", "instructions"])
def test_a_plugin_that_was_not_run_is_named_and_a_tool_is_not(site, verb):
    site.write(".opencode/tools/count.js", "export default {}")
    assert codes(site, verb) == []
    site.write("opencode.json", {"plugin": ["kit"]})
    assert codes(site, verb) == ["not_evaluated"]


def test_instructions_are_not_complete_beside_a_plugin(site):
    site.write("opencode.json", {"plugin": ["kit"]})
    assert site.json("instructions")["complete"] is False
