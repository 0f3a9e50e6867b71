import os

import pytest

from tests.hosts.case import name_of, recorded_cases
from tests.hosts.conform import assert_conforms
from tests.hosts.generator import random_case
from tests.hosts.record import record

CASES = recorded_cases()
MIRRORED = [c for c in CASES if "differs" not in c]
SEEDS = range(*map(int, os.environ.get("SEEDS", "0-25").split("-")))


@pytest.mark.parametrize("case", MIRRORED, ids=name_of)
def test_the_command_gives_the_recorded_answer(case):
    assert_conforms(case)


@pytest.mark.hosts
@pytest.mark.parametrize("case", [c for c in CASES if c["host"] != "v3code"], ids=name_of)
def test_the_real_host_still_gives_the_recorded_answer(case):
    assert record(case) == case["expect"]


@pytest.mark.hosts
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("host", ["v1", "v2"])
def test_the_command_agrees_with_the_real_host_on_a_random_set_up(host, seed):
    case = random_case(host, seed)
    assert_conforms({**case, "expect": record(case)})
