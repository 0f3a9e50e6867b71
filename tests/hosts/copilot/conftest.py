import pytest


@pytest.fixture
def site(site):
    site.host = "copilot"
    return site
