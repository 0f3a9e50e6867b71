"""What `add` says about a host that gets its skills by `sync`."""

import pytest

from tests.features.switch.team import publish
from tests.support.site import codes


def add(site, *options):
    return site.json("add", publish(site, "review"), "--yes", *options)


@pytest.mark.parametrize(("options", "command"), [([], "sync"), (["--global"], "sync --global")])
def test_it_names_the_sync_that_gives_the_host_its_copy(site, options, command):
    site.host = "claude-code"
    (found,) = add(site, *options)["diagnostics"]
    assert found["help"] == f"run `skillyard {command}`"
    site.run(*command.split())
    assert "review" in site.skills()


def test_a_linked_folder_needs_no_sync(site):
    site.host = "claude-code"
    site.path(".claude").mkdir()
    site.path(".claude/skills").symlink_to("../.agents/skills")
    assert codes(add(site)) == []
    assert "review" in site.skills()


def test_a_host_that_reads_the_shared_folder_needs_no_sync(site):
    assert codes(add(site)) == []
