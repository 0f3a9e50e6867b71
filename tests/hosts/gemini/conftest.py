import pytest


@pytest.fixture
def site(site):
    site.host = "gemini"
    site.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_MODEL": "gemini-2.5-pro"}
    return site
