import signal

import pytest
from hypothesis import settings

from tests.support.loopback import Loopback
from tests.support.site import COVERAGE, HAS_GIT, Site
from tests.support.whole_set_up import lay_out_everything

pytest.register_assert_rewrite(
    "tests.hosts.conform",
    "tests.hosts.codex.comparison",
    "tests.hosts.measuring.checks",
    "tests.hosts.pi.comparison",
)
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def site(tmp_path, request):
    site = Site(tmp_path)
    if request.node.get_closest_marker("unmeasured"):
        site.env.pop(COVERAGE, None)
    if HAS_GIT:
        site.repository("/repo")
    else:
        site.cwd.mkdir()
    return site


@pytest.fixture(params=["opencode-v1", "opencode-v2"])
def either(site, request):
    """The same site under each OpenCode version."""
    site.host = request.param
    return site


@pytest.fixture
def everything(site):
    """The site under Claude Code, with an item of every kind."""
    return lay_out_everything(site)


@pytest.fixture
def server(tmp_path):
    with Loopback(tmp_path / "www") as server:
        yield server


@pytest.fixture
def model(site, server):
    """The scripted model, set up as a user's own OpenAI-compatible provider in a trusted site."""
    site.write("/provider.json", server.provider)
    site.env |= {"OPENCODE_CONFIG": str(site.path("/provider.json")), "SKILLYARD_TRUST": "1"}
    return server
