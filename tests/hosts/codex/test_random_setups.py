"""Seeded random set-ups, installed by the real Codex, against its first request."""

import pytest

from tests.hosts.codex.comparison import assert_agrees, our_size, real_plugins, real_size, rows
from tests.hosts.codex.setups import install_random_setup

pytestmark = pytest.mark.hosts


@pytest.mark.parametrize(
    ("seed", "with_running_parts"), [(0, False), (1, False), (5, True), (8, True)]
)
def test_every_kind_and_the_growth_agree(site, codex, seed, with_running_parts):
    empty = (our_size(site), real_size(codex))
    install_random_setup(site, codex, seed, with_running_parts)
    assert_agrees(site, codex, empty, growth=not with_running_parts, hooks=with_running_parts)
    on = [id for id, plugin in rows(site, "plugin").items() if plugin["effect"] == "allow"]
    assert sorted(on) == real_plugins(codex)
