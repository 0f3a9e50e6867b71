import os

import pytest

from tests.hosts.drivers.pi import Pi
from tests.hosts.pi.comparison import assert_agrees
from tests.hosts.pi.generator import Builder
from tests.support.site import Site

pytestmark = pytest.mark.hosts
SEEDS = range(*map(int, os.environ.get("SEEDS", "0-6").split("-")))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_answer_agrees_with_the_first_request(tmp_path, server, seed):
    site = Site(tmp_path / "site", host="pi")
    Builder(site, seed).build()
    assert_agrees(site, Pi(site, server).offer())
