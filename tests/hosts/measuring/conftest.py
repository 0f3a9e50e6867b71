import pytest

from tests.support.site import Site


@pytest.fixture
def site(tmp_path):
    """The drivers keep their scratch folders beside the site."""
    site = Site(tmp_path / "site")
    site.repository("/repo")
    return site
