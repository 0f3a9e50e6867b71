"""Codex's catalog: its built-in skills, its rules, its table of roots and its budget."""

import json

import pytest

from skillyard.hosts.codex import builtins
from tests.hosts.codex.comparison import listed, rows
from tests.hosts.codex.setups import CONFIG, append, cache_plugin, prepend
from tests.support.site import codes

SYSTEM = "~/.codex/skills/.system"


def switch_off(site, key, value):
    append(site, f"[[skills.config]]\n{key} = {json.dumps(str(value))}\nenabled = false")


def test_the_hosts_own_skills_are_no_finding(site):
    for name in (*builtins.SKILLS, "of-another-version"):
        site.skill(name, root=SYSTEM)
    assert (codes(site.json("list")), codes(site.json("check")), site.skills()) == ([], [], {})


def test_a_skill_among_the_hosts_own_loads_while_they_are_of_this_version(site, confirm):
    site.write(f"{SYSTEM}/{builtins.MARKER_NAME}", builtins.MARKER + b"\n")
    site.skill("mine", root=SYSTEM)
    assert (listed(site, "skill"), codes(site.json("list"))) == (["mine"], [])
    confirm()


def test_a_file_does_not_replace_a_built_in_skill_and_a_path_switches_one_off(site, confirm):
    site.skill("imagegen")
    switch_off(site, "path", "skills/.system/openai-docs/SKILL.md")
    switch_off(site, "name", "review-agent")
    skills = [(s["id"], s["scope"]) for s in site.json("list")["skills"] if s["listed"]]
    assert skills == [
        ("imagegen", "builtin"),
        ("imagegen", "project"),
        ("skill-creator", "builtin"),
        ("skill-installer", "builtin"),
    ]
    assert "rule_unmatched" not in codes(site.json("check"))
    confirm()


def test_of_two_paths_to_one_file_the_host_keeps_the_first(site, confirm):
    site.link(".agents/skills/a", site.skill("a", root="~/.agents/skills").parent)
    site.link("~/.codex/skills/b", site.skill("b", root=".codex/skills").parent)
    assert {id: skill["scope"] for id, skill in site.skills().items()} == {
        "a": "user",
        "b": "project",
    }
    confirm()


def test_a_rule_is_cited_at_its_own_line_and_matches_a_plugins_skill(site, confirm):
    path = site.skill("b", root="~/.agents/skills/config")
    site.write(CONFIG, 'developer_instructions = """\n[[skills.config]]\nname = "c"\n"""\n')
    switch_off(site, "path", path)
    switch_off(site, "name", "kit:x")
    switch_off(site, "name", "idle:x")
    switch_off(site, "name", "y")
    switch_off(site, "path", path.parent)
    cache_plugin(site, "kit@m", skills=["x", "y"])
    cache_plugin(site, "idle@m", table="enabled = false")
    assert [site.json("inspect", id)["rule"]["line"] for id in ("b", "kit:x")] == [6, 10]
    found = [d for d in site.json("check")["diagnostics"] if d["code"] == "rule_unmatched"]
    assert [(d["line"], d["help"]) for d in found] == [
        (18, "rules match the id, which is `kit:y`"),
        (22, "name the SKILL.md in that folder"),
    ]
    confirm()


def test_a_copy_that_a_path_switches_off_is_not_called_listed(site, confirm):
    switch_off(site, "path", site.skill("demo"))
    site.skill("demo", root="~/.codex/skills", body="Another body.")
    said = site.run("inspect", "demo").stdout + site.run("list").stdout
    assert "config.toml:2" in said
    assert "listed too" not in said
    assert "lists them all" not in said
    assert site.json("load", "demo")["body"].strip() == "Another body."
    confirm()


def test_a_rule_of_another_action_is_no_twin(site):
    site.host = "opencode-v1"
    site.write(".agents/skills/folder/SKILL.md", "---\nname: id\ndescription: About.\n---\nBody.\n")
    site.write(
        "opencode.json", {"permission": {"skill": {"folder": "deny"}, "task": {"id": "deny"}}}
    )
    assert "rule_unmatched" in codes(site.json("check"))


def test_plugins_with_one_skill_share_a_row_of_the_table(site, confirm):
    for number in range(12):
        cache_plugin(site, f"p{number:02}@m", skills=["x", "y"] if number else ["x"])
    sizes = {id: row["characters"] for id, row in rows(site, "skill").items()}
    assert sizes["p00:x"] == len("- p00:x: (file: r1/p00/1.0.0/skills/x/SKILL.md)\n")
    assert sizes["p01:x"] == len("- p01:x: (file: r2/x/SKILL.md)\n")
    assert sizes["p11:x"] == len("- p11:x: (file: r12/x/SKILL.md)\n")
    confirm()


def test_over_budget_the_users_go_first_and_a_shorter_entry_still_fits(site, confirm):
    site.skill("zebra")
    for name in ("a-skill-with-a-long-name", "b"):
        site.skill(name, root="~/.agents/skills")
    # The table of roots counts too, so the budget is set from what it takes here.
    table = "".join(f"- `r0` = `{folder}/.agents/skills`\n" for folder in (site.home, site.cwd))
    budget = max(len(table) - 141, 0) // 4 + 20
    append(site, f"[skills]\nmax_context_tokens = {budget}\nbundled.enabled = false")
    assert listed(site, "skill") == ["b", "zebra"]
    assert codes(site.json("check")).count("catalog_cut") == 1
    confirm()


def test_descriptions_share_what_is_left_evenly(site, confirm):
    site.skill("short", description="Brief.")
    site.skill("long", description="é" * 2000)
    site.skill("longer", description="word " * 400)
    append(site, "[features]\nomit_skill_descriptions = false\n[skills]\nmax_context_tokens = 600")
    cuts = {id: skill["cut"] for id, skill in site.skills().items()}
    kept = [int(cuts[id].split()[-2]) for id in ("long", "longer")]
    assert cuts["short"] is None
    assert abs(kept[0] - kept[1]) < 4
    confirm()


@pytest.mark.parametrize(
    ("settings", "are_all_listed"),
    [
        ("", False),
        ('model = "openai/gpt-6.2-sol-mini"', True),
        ("model_context_window = 500000", True),
        ('model = "unknown"\nmodel_context_window = 500000', False),
    ],
)
def test_the_budget_follows_the_models_window(site, confirm, settings, are_all_listed):
    for number in range(180):
        site.skill(f"{number:060}")
    prepend(site, settings)
    assert (len(listed(site, "skill")) == 180) == are_all_listed
    confirm(growth="model =" not in settings)


@pytest.mark.hosts
@pytest.mark.parametrize("features", ["", "omit_skill_descriptions = false"])
def test_the_catalog_is_exact_at_each_budget(site, codex, features):
    site.skill("own")
    cache_plugin(site, "kit@m", skills=["x", "y"], table=None)
    for tokens in (1, 90, 91, 130):
        site.write(CONFIG, f'[plugins."kit@m"]\n[features]\n{features}')
        append(site, f"[skills]\nmax_context_tokens = {tokens}")
        codex.look_again()
        block = f"<skills_instructions>{codex.listing()}</skills_instructions>"
        assert site.json("list")["characters"] == len(block), tokens
