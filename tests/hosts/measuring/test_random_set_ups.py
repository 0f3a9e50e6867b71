"""On each host's seeded set-ups, measured growth is that of the real first request."""

import pytest

from tests.hosts.claude_code.generator import random_setup
from tests.hosts.codex.setups import install_random_setup
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.gemini import generator as gemini
from tests.hosts.measuring.checks import each, growth
from tests.hosts.measuring.set_ups import WITH_CODE, ClaudeSetUp, CodexSetUp, GeminiSetUp
from tests.hosts.opencode.generator import write_set_up

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("seed", [1])]


def filled_by(host, driver, generate, seed):
    def fill():
        with host.driven(driver) as running:
            generate(host.site, running, seed, True)

    return fill


def test_claude_code(site, server, seed):
    host = ClaudeSetUp(site, server)
    growth(host, filled_by(host, ClaudeCode, random_setup, seed))


def test_codex(site, server, seed):
    host = CodexSetUp(site, server)
    growth(host, filled_by(host, Codex, install_random_setup, seed))


def test_gemini(site, server, seed):
    host = GeminiSetUp(site, server)
    gemini.without_folder_tree(site)
    growth(host, filled_by(host, Gemini, gemini.build, seed))


@each(WITH_CODE)
def test_opencode(site, server, set_up, seed):
    growth(set_up(site, server), lambda: write_set_up(site, seed, with_running_parts=True))
