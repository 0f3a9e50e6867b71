"""`cost` against the growth of the real first request."""

import pytest

from skillyard.hosts.shared.measuring.request import Request
from tests.hosts.copilot import building
from tests.hosts.copilot.answers import real_host, staged
from tests.hosts.copilot.scenes import SCENES

pytestmark = pytest.mark.hosts
SIZED_WITHOUT_RUNNING = """forms_of_yaml the_usual_budget a_budget_of_1400 one_name_too_many imports
    rules rules_in_plugins agent_files instruction_files_everywhere"""


def sizes(build, *options):
    """Skillyard's characters and the request's, without the working folder that it names."""
    with staged(build) as site, real_host(site) as host:
        real = Request(host.turn()[0]).size.characters - len(str(site.cwd))
        answer = site.json("cost", *options)
        assert answer["complete"]
        return answer["characters"], real


@pytest.fixture(scope="module")
def bare():
    return sizes(lambda site: None)


@pytest.mark.parametrize("name", SIZED_WITHOUT_RUNNING.split())
def test_cost_grows_as_the_request_does(bare, name):
    ours, real = sizes(SCENES[name])
    assert ours - bare[0] == pytest.approx(real - bare[1], rel=0.02, abs=4)


@pytest.mark.parametrize("name", ["trusted", "plugin_manifests"])
def test_measured_cost_grows_as_the_request_does(bare, name):
    ours, real = sizes(SCENES[name], "--measure", "--trust")
    assert ours - bare[0] == pytest.approx(real - bare[1], rel=0.02)


def test_measuring_gives_text_to_its_owner_and_leaves_the_users_files_alone():
    def build(site):
        servers = {"my.db": building.server("db"), "broken": {"command": "false"}}
        site.write("~/.copilot/mcp-config.json", {"mcpServers": servers})
        site.write("~/.copilot/hooks/h.json", building.hooks(building.hook("start")))
        site.skill("mine", root="~/.agents/skills")

    with staged(build) as site, real_host(site) as host:
        before = site.contents("~/.copilot")
        answer = site.json("cost", "--measure")
        assert (site.contents("~/.copilot"), host.server.requests) == (before, [])
        items = {item["id"]: item["characters"] for item in answer["items"]}
        assert (items["sessionStart"], items["broken"]) == (len("HOOK-start"), None)
        assert items["my.db"] > 100
        real = Request(host.turn()[0]).size.characters
        # The request names the host's own folder, which is another one for a measurement.
        assert answer["measured"]["characters"] == pytest.approx(real, abs=100)
