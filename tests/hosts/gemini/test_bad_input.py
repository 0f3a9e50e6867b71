"""What a project can put in Gemini CLI's files must not stop a report, or shorten it unsaid."""

import random
import re

import pytest

from skillyard import limits, overview
from skillyard.hosts.gemini.imports import _without_code
from tests.support.parts import subagent_text

EXTENSION = "~/.gemini/extensions/kit"


@pytest.fixture(autouse=True)
def trusted(site):
    site.host = "gemini"
    site.write("~/.gemini/settings.json", {"security": {"folderTrust": {"enabled": False}}})


def install(site, source, allowed):
    site.write(f"{EXTENSION}/gemini-extension.json", {"name": "kit", "version": "1"})
    site.write(f"{EXTENSION}/.gemini-extension-install.json", {"type": "local", "source": source})
    site.write(".gemini/settings.json", {"security": {"allowedExtensions": [allowed]}})


def test_a_projects_pattern_that_could_take_for_ever_is_not_tried(site):
    install(site, "/some/where/on/the/disk", "(.*)*" * 5 + "!")
    assert not overview(site.workspace()).complete


@pytest.mark.parametrize("source", ["/other", "a\0", "a\ud800"])
def test_a_plain_pattern_blocks_any_other_source(site, source):
    install(site, source, "^/approved/.*")
    found = overview(site.workspace())
    assert found.complete
    assert [item.effect for item in found.items if item.kind == "plugin"] == ["deny"]


def test_a_subagent_past_our_limit_leaves_the_answer_incomplete(site):
    site.write("~/.gemini/agents/big.md", subagent_text("big") + "x" * limits.FILE_BYTES)
    assert not overview(site.workspace()).complete


def test_an_import_after_a_long_run_of_backticks_is_found(site):
    site.write("GEMINI.md", "`" * 200_000 + " @more.md " + "text " * 100_000)
    site.write("more.md", "More.")
    assert len(site.workspace().instructions()) == 2


def test_code_is_what_the_plain_expression_finds():
    chance = random.Random(1)
    for _ in range(2_000):
        text = "".join(chance.choices("``@", k=chance.randrange(20)))
        expected = re.sub(r"(`++).*?\1", lambda code: code[0].replace("@", " "), text)
        assert _without_code(text) == expected, text
