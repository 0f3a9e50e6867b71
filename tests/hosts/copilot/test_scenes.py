"""Skillyard gives the answers that the real Copilot CLI gave, and the host still gives them."""

import json
import os

import pytest

from tests.hosts.copilot.answers import RECORDED, ours, real_host, record, staged, theirs
from tests.hosts.copilot.generator import Generator
from tests.hosts.copilot.scenes import SCENES

ANSWERS = json.loads(RECORDED.read_bytes())
SEEDS = range(*map(int, os.environ.get("SEEDS", "0-5").split("-")))


@pytest.mark.parametrize("name", SCENES)
def test_skillyard_gives_the_recorded_answer(name):
    with staged(SCENES[name]) as site:
        assert ours(site) == ANSWERS[name]


@pytest.mark.hosts
@pytest.mark.parametrize("name", SCENES)
def test_the_real_host_still_gives_the_recorded_answer(name):
    assert record(name) == ANSWERS[name]


@pytest.mark.hosts
@pytest.mark.parametrize("seed", SEEDS)
def test_skillyard_agrees_with_the_real_host_on_a_random_set_up(seed):
    with staged(lambda site: Generator(site, seed).build()) as site, real_host(site) as host:
        assert ours(site) == theirs(host)
