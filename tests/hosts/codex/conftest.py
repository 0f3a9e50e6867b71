import pytest

from tests.hosts.codex.comparison import assert_agrees, our_size, real_size
from tests.hosts.drivers.codex import Codex
from tests.support.site import Site


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", host="codex")
    site.repository("/repo")
    return site


@pytest.fixture
def codex(site, server):
    return Codex(site, server).offer()


@pytest.fixture(params=["alone", pytest.param("beside the host", marks=pytest.mark.hosts)])
def confirm(request, site):
    """A test that takes this runs twice. Among the host's tests, a call asks the real Codex too."""
    if request.param == "alone":
        return lambda **options: None
    codex = request.getfixturevalue("codex")
    empty = (our_size(site), real_size(codex))
    return lambda **options: assert_agrees(site, codex, empty, **options)
