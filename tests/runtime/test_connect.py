import pytest

from skillyard import SkillyardError
from skillyard.system.extras import require_extra

PLUGIN = "~/.config/opencode/plugins/skillyard.js"


def test_connect_and_remove_leave_no_trace(either):
    before = either.contents()
    assert "+export default" in either.json("connect", "--dry-run")["diff"]
    assert either.contents() == before
    assert [either.json("connect")["changed"] for _ in range(2)] == [True, False]
    assert either.json("list")["diagnostics"] == []
    assert [either.json("connect", "--remove")["changed"] for _ in range(2)] == [True, False]
    assert either.contents() == before


@pytest.mark.parametrize("options", [[], ["--remove"]])
def test_a_file_of_the_users_own_is_left_alone(site, options):
    path = site.write(PLUGIN, "mine")
    assert site.json("connect", *options)["error"]["code"] == "not_ours"
    assert path.read_text() == "mine"


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(SkillyardError) as raised:
        require_extra("mcp", "a_module_that_is_absent")
    assert raised.value.help.endswith(' -m pip install "skillyard[mcp]"')
