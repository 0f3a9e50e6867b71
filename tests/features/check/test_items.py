"""`check` on plugins, and on items that are named by id."""

from tests.support.parts import install_in_claude
from tests.support.site import codes

# YAML cuts the description at the `#`, which `--fix` mends.
CUT = "---\nname: review\ndescription: Use when you review C# and #tags\n---\nBody.\n"


def test_an_installed_plugin_gets_style_findings_only_when_it_is_named(site):
    path = site.write(install_in_claude(site, "kit") / "skills/review/SKILL.md", CUT)
    assert codes(site.json("check", "--fix")) == []
    for id in ("kit", "kit@market", "kit:review"):
        assert "value_cut" in codes(site.json("check", id, "--fix"))
    assert path.read_text() == CUT


def test_an_id_narrows_the_findings_and_the_fixes(site):
    site.write(".agents/skills/review/SKILL.md", CUT)
    other = site.write(".agents/skills/other/SKILL.md", CUT.replace("review", "other"))
    answer = site.json("check", "review", "--fix")
    assert (answer["skills"], len(answer["fixed"]), codes(answer)) == (1, 1, [])
    assert '"' not in other.read_text()


def test_a_dropped_skill_goes_by_its_folder(site):
    site.write(".agents/skills/broken/SKILL.md", "---\nname: other\ndescription: 12\n---\nBody.\n")
    assert "field_type" in codes(site.json("check", "broken"))
    assert "field_type" not in codes(site.json("check", "broken", "--fix"))


def test_dropped_servers_and_plugins_are_errors(either):
    either.write("opencode.json", {"mcp": {"db": {"enabled": True}}, "plugin": ["./gone"]})
    answer = either.json("check")
    assert (answer["ok"], codes(answer)) == (False, ["item_dropped", "item_dropped"])
    [found] = either.json("check", "db")["diagnostics"]
    assert "`db`" in found["message"]
