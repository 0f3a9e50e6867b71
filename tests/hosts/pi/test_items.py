"""pi's packages, extensions and servers. Each scene is held against the real host too."""

import pytest

from tests.hosts.drivers.opencode import HostError
from tests.hosts.drivers.pi import Pi
from tests.hosts.pi.comparison import assert_agrees
from tests.support.parts import server_entry
from tests.support.site import codes

USER = "~/.pi/agent"


def extension(site, path):
    name = "".join(filter(str.isalnum, path))
    site.write(path, f'export default (pi) => pi.registerCommand("{name}", {{ handler() {{}} }})\n')


def extensions(site):
    for path in ("flat.ts", "off.js", "folder/index.ts", "folder/helper.ts", "named/main.js"):
        extension(site, f".pi/extensions/{path}")
    for path in ("module.mjs", "no-index/other.js", "ignored.js", ".hidden.js"):
        extension(site, f".pi/extensions/{path}")
    site.write(".pi/extensions/named/package.json", {"pi": {"extensions": ["main.js"]}})
    site.write(".pi/extensions/.gitignore", "ignored.js\n")
    site.write(".pi/settings.json", {"extensions": ["-extensions/off.js"]})
    # An index at the top hides its neighbours.
    extension(site, f"{USER}/extensions/index.js")
    extension(site, f"{USER}/extensions/neighbour.js")
    on = dict.fromkeys(["flat", "folder", "main", "extensions"], "allow")
    return on | {"off": "deny"}


def packages(site):
    extension(site, "~/bare/index.js")
    extension(site, "~/single.js")
    extension(site, "~/muted/extensions/a.js")
    extension(site, "~/adjusted/extensions/a.js")
    site.skill("s", root="~/plain/skills")
    nothing = {"extensions": [], "skills": [], "prompts": [], "themes": []}
    entries = ["~/bare", "~/plain", "~/plain/", "~/adjusted", "~/gone"]
    entries += [{"source": "~/muted", **nothing}, {"source": "~/single.js", **nothing}]
    site.write(f"{USER}/settings.json", {"packages": entries})
    delta = {"source": "~/adjusted", "autoload": False} | {type: ["!*"] for type in nothing}
    site.write(".pi/settings.json", {"packages": [delta]})
    on = dict.fromkeys(["bare", "plain", "single"], "allow")
    return on | {"muted": "deny", "adjusted": "deny"}


def servers(site):
    users = {name: server_entry(name) for name in ("plain", "replaced", "adjusted", "kept")}
    users["off"] = server_entry("off") | {"enabled": False}
    users["old"] = server_entry("old") | {"type": "sse"}
    users["bad name"] = server_entry("bad")
    users["numbers"] = server_entry("numbers") | {"env": {"PORT": 1}}
    site.write(f"{USER}/mcp.json", {"mcpServers": users})
    projects = {
        "replaced": server_entry("replaced") | {"enabled": False},
        "adjusted": {"enabled": False},
        "kept": {"enabled": False, "timeout": 5},
        "unknown": {"enabled": True},
    }
    site.write(".pi/mcp.json", {"mcpServers": projects})
    off = dict.fromkeys(["off", "replaced", "adjusted"], "deny")
    return off | {"plain": "allow", "kept": "allow"}


def client_off(site):
    site.write(f"{USER}/mcp.json", {"mcpServers": {"plain": server_entry("plain")}})
    site.write(f"{USER}/settings.json", {"extensions": ["+builtin:mcp"]})
    site.write(".pi/settings.json", {"extensions": ["!builtin:*"]})
    return {"plain": "deny"}


def untrusted(site):
    site.write(f"{USER}/trust.json", {})
    extension(site, ".pi/extensions/code.js")
    site.skill("s", root="kit/skills")
    site.write(".pi/settings.json", {"packages": ["../kit"]})
    site.write(".pi/mcp.json", {"mcpServers": {"theirs": server_entry("theirs")}})
    return dict.fromkeys(["code", "kit", "theirs"], "deny")


SCENES = [extensions, packages, servers, client_off, untrusted]
FATAL = [
    (".pi/settings.json", {"skills": "skills"}),
    (".pi/settings.json", {"prompts": [1]}),
    (f"{USER}/settings.json", {"packages": [{"skills": []}]}),
    (f"{USER}/trust.json", {"/x": "yes"}),
]


@pytest.mark.parametrize("scene", SCENES)
def test_each_item_gets_its_effect(site, scene):
    expected = scene(site)
    answer = site.json("list", "--kind", "plugin", "--kind", "mcp")
    assert {item["id"]: item["effect"] for item in answer["items"]} == expected
    assert answer["complete"] == ("allow" not in expected.values())


@pytest.mark.hosts
@pytest.mark.parametrize("scene", SCENES)
def test_the_real_host_agrees(site, server, scene):
    scene(site)
    assert_agrees(site, Pi(site, server).offer())


@pytest.mark.parametrize(("name", "content"), FATAL)
def test_a_wrong_type_is_a_fault_with_a_line(site, name, content):
    path = site.write(name, content)
    answer = site.json("list")
    assert answer["error"]["code"] == "config_invalid"
    assert [(found["path"], found["line"] > 1) for found in answer["diagnostics"]] == [
        (str(path), True)
    ]


@pytest.mark.hosts
@pytest.mark.parametrize(("name", "content"), FATAL)
def test_a_wrong_type_stops_the_real_host(site, server, name, content):
    site.skill("a")
    site.write(name, content)
    with pytest.raises(HostError):
        Pi(site, server).offer().turn()


def test_each_dropped_server_has_its_reason(site):
    servers(site)
    reasons = [
        found["message"].partition("loaded: ")[2] for found in site.json("check")["diagnostics"]
    ]
    assert sorted(filter(None, reasons)) == [
        "`env` must be an object of texts",
        "an entry that adjusts your server may set only enabled, exposure, toolExposure",
        "it has no `command` or `url`, and you have no server of that name to adjust",
        "its name may hold only letters, digits, `_` and `-`",
        "pi does not speak the `sse` transport",
    ]


def test_a_package_that_is_yet_to_be_fetched_needs_trust_and_leaves_the_answer_open(site):
    site.write(".pi/settings.json", {"packages": ["https://me:hunter2@example.invalid/me/kit"]})
    answer = site.json("list", "--kind", "all")
    assert (answer["complete"], [item["id"] for item in answer["items"]]) == (False, ["kit"])
    reach = site.run("trust", "--dry-run").stdout
    assert "example.invalid/me/kit" in reach
    assert "hunter2" not in f"{answer} {reach}"


def test_an_ignored_skill_names_the_line_and_a_readme_is_no_finding(site):
    site.skill("a")
    site.write(".pi/skills/README.md", "# Skills\n")
    assert codes(site.json("list")) == []
    rules = site.write(".agents/skills/.gitignore", "# Generated.\n*\n")
    [found] = site.json("list")["diagnostics"]
    assert f"{rules}:2 ignores this one" in found["message"]
    rules.write_text("other\n")
    assert list(site.skills()) == ["a"]


def test_check_finds_a_pattern_in_the_wrong_scope(site):
    site.skill("a", description="Use when testing.")
    site.write(f"{USER}/settings.json", {"skills": ["!a"]})
    [found] = site.json("check")["diagnostics"]
    assert found["message"] == "`!a (user)` matches no skill here"


def test_inspect_names_the_line_that_ignores_a_whole_group(site):
    site.skill("deep", root=".agents/skills/group")
    site.write(".agents/skills/.ignore", "group/\n")
    assert ".ignore:1 ignores this one" in site.run("inspect", "deep").stdout
