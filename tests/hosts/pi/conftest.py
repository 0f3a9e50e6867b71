import pytest

from tests.support.parts import trust_in_pi


@pytest.fixture
def site(site):
    site.host = "pi"
    trust_in_pi(site)
    return site
