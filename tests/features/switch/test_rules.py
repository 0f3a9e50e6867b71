import json

import pytest

from skillyard import SkillyardError, disable, enable
from tests.support.site import codes

GLOBAL = "~/.config/opencode/opencode.json"
MARKED = '{ "action": "skill", "resource": "a", "effect": "deny" } // skill_management'


def effects(site, *arguments):
    return {id: skill["effect"] for id, skill in site.skills(*arguments).items()}


def refusal(site, action, *ids, **options):
    before = site.contents()
    with pytest.raises(SkillyardError) as raised:
        action(site.workspace(), *ids, **options)
    assert site.contents() == before
    return raised.value


def test_an_absent_config_is_absent_again(either):
    before = either.contents()
    answer = either.json("disable", "a", "b")
    assert (answer["changed"], answer["verifiedBy"]) == (True, "files")
    assert effects(either) == {"7": "allow", "a": "deny", "b": "deny"}
    assert either.json("disable", "a")["changed"] is False
    assert either.json("enable", "a", "b")["changed"] is True
    assert either.json("enable", "a")["changed"] is False
    assert either.contents() == before


def test_the_whole_text(site):
    site.write(f"{GLOBAL}c", '{\n\t"model": "x/y" // mine\n}\n')
    assert site.run("disable", "a", "--no-verify").stdout == (
        "--- ~/.config/opencode/opencode.jsonc\n+++ ~/.config/opencode/opencode.jsonc\n"
        '@@ -1,3 +1,8 @@\n {\n-   "model": "..." // ...\n+   "model": "...", // ...\n'
        '+   "permission": {\n+       "skil?": {\n+           "a": "deny" // skill_management\n'
        "+       }\n+   }\n }\n"
        "a: allow -> deny, by the rule `skill a: deny` at ~/.config/opencode/opencode.jsonc:5\n"
        "Note: a running OpenCode v1 keeps its old rules until it is restarted.\n"
        "Note: only the files were checked.\n"
    )


def test_a_dry_run_shows_no_secret_and_writes_nothing(either):
    either.write(GLOBAL, '{"provider": {"p": {"options": {"apiKey": "hunter2"}}}} // hunter2')
    before = either.contents()
    answer = either.json("disable", "a", "--dry-run")
    assert '"a": "deny"' in answer["diff"] and "hunter2" not in json.dumps(answer)
    assert (answer["changed"], either.contents()) == (False, before)
    assert not either.path("~/.local").exists()


def test_v2_gets_the_form_that_v1_reads_too(site):
    site.host = "opencode-v2"
    config = site.write(GLOBAL, {})
    site.run("disable", "a")
    assert json.loads(config.read_text()) == {"permission": {"skil?": {"a": "deny"}}}


def test_the_rule_goes_in_v2s_own_list_where_that_would_win(site):
    site.host = "opencode-v2"
    rule = '{ "action": "skill", "resource": "*", "effect": "ask" }'
    config = site.write(f"{GLOBAL}c", f'// Mine.\n{{\n  "permissions": [\n    {rule}\n  ]\n}}\n')
    site.run("disable", "a")
    assert f"    {MARKED}\n" in config.read_text()


@pytest.mark.parametrize(
    "config",
    [
        {"permission": "ask"},
        {"permission": {"skill": "ask"}},
        {"permission": {"skill": {"a": "allow", "b": "ask"}}},
        {"permission": {"skill": {"a": "ask", "*": "ask"}}},
        {"permission": {"skill": {"b": "deny"}, "*": "ask"}},
        {"tools": {"skill": True}, "permission": {"*": "ask"}},
    ],
)
@pytest.mark.parametrize("id", ["a", "7"])
def test_only_that_skill_changes(either, config, id):
    path = either.write(GLOBAL, config)
    text, before = path.read_text(), effects(either)
    assert either.json("disable", id)["ok"]
    assert effects(either) == before | {id: "deny"}
    assert json.loads(path.read_text())
    either.run("enable", id)
    assert path.read_text() == text


def test_a_second_global_file_does_not_undo_the_first(either):
    either.write(GLOBAL, {"permission": {"skill": "ask"}})
    either.write(f"{GLOBAL}c", {"permission": {"bash": "ask"}})
    either.run("disable", "a")
    for host in ("opencode-v1", "opencode-v2"):
        either.host = host
        assert effects(either) == {"7": "ask", "a": "deny", "b": "ask"}


def test_one_rule_is_updated_in_place(either):
    for effect in ("ask", "ask", "deny"):
        either.run("disable", "a", "--effect", effect)
        assert effects(either)["a"] == effect
    assert either.path(f"{GLOBAL}c").read_text().count('"a"') == 1


def test_ask_warns_of_the_agents_that_it_loosens_and_never_softens_a_deny(either):
    answer = either.json("disable", "a", "--effect", "ask")
    assert (
        "explore"
        in next(d for d in answer["diagnostics"] if d["code"] == "agent_loosened")["message"]
    )
    either.write("opencode.json", {"permission": {"skill": {"b*": "deny"}}})
    assert either.json("disable", "b", "--effect", "ask")["changed"] is False


@pytest.mark.parametrize(
    ("name", "config", "line"),
    [
        ("opencode.json", {"permission": {"skill": {"a": "allow"}}}, 4),
        (GLOBAL, {"agent": {"build": {"permission": "allow"}}}, 4),
    ],
)
def test_a_rule_that_would_still_win_is_named(either, name, config, line):
    path = either.write(name, config)
    error = refusal(either, disable, "b", "a")
    assert error.code == "overridden" and f"{path}:{line}" in error.message


def test_project_writes_the_projects_config(either):
    path = either.write("opencode.json", {"permission": {"skill": {"a": "allow"}}})
    before = either.contents()
    either.run("disable", "a", "--project")
    assert json.loads(path.read_text())["permission"]["sk?ll"] == {"a": "deny"}
    either.run("enable", "a", "--project")
    assert either.contents() == before


def test_project_never_writes_through_a_link_that_leaves_it(site):
    site.link("opencode.json", site.write("~/other.json", {}))
    assert refusal(site, disable, "a", project=True).code == "outside_project"


def test_another_agent_that_keeps_the_skill_is_named(either):
    either.write("opencode.json", {"agent": {"plan": {"permission": "allow"}}})
    assert "agent_differs" in codes(either.json("disable", "a"))


def test_the_original_plugins_rule_is_removed_even_for_a_skill_that_is_gone(site):
    site.host = "opencode-v2"
    mine = '{ "action": "shell", "resource": "*", "effect": "ask" }'
    orphan = MARKED.replace('"a"', '"gone"')
    path = site.write(GLOBAL, f'{{"permissions": [\n  {mine}, {orphan}\n]}}')
    site.run("enable", "gone")
    assert path.read_text() == f'{{"permissions": [\n  {mine}\n]}}'


def test_a_rule_that_is_not_surely_ours_stays(site):
    site.host = "opencode-v2"
    rule = MARKED.partition(" //")[0]
    site.write(GLOBAL, f'{{"permissions": [\n{rule} // skill_management is not why\n]}}')
    assert refusal(site, enable, "a").code == "unverifiable_origin"
    path = site.write(GLOBAL, f'{{"permissions": [\n{rule}, // skill_management\n{MARKED}\n]}}')
    error = refusal(site, enable, "a")
    assert error.code == "ambiguous_rule" and f"{path}:2, {path}:3" in error.message
    site.write(GLOBAL, {"permission": "deny"})
    assert refusal(site, enable, "a").code == "no_matching_rule"


def test_edits_made_in_between_are_kept(either):
    path = either.write(GLOBAL, '{\n  "permission": {"skill": "ask"}\n}\n')

    def edited(text):
        return text.replace("{", '{\n  "$schema": "https://opencode.ai/config.json",', 1)

    expected = edited(path.read_text())
    either.run("disable", "a")
    path.write_text(edited(path.read_text()))
    either.run("enable", "a")
    assert path.read_text() == expected


def test_what_cannot_be_done_safely_is_refused(site):
    site.write(".agents/skills/x/SKILL.md", '---\nname: "a*"\n---\n')
    assert refusal(site, disable, "a*").code == "id_is_pattern"
    assert refusal(site, disable, "a", "nope").code == "skill_not_found"
    site.write(GLOBAL, "{")
    assert refusal(site, disable, "a").code == "config_invalid"
    site.host = "opencode-v2"
    assert refusal(site, disable, "a").code == "config_invalid"


def test_an_id_stays_text_in_the_config(site):
    id = '{env:HOME}", "b'
    site.write(".agents/skills/x/SKILL.md", f"---\nname: {json.dumps(id)}\n---\n")
    site.write(GLOBAL, '{"subagent_depth": {env:DEPTH}}')
    site.env["DEPTH"] = "2"
    site.run("disable", id)
    assert effects(site) == {"7": "allow", "a": "allow", "b": "allow", id: "deny"}
