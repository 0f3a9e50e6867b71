import pytest

from tests.support.site import codes, skill_text


def test_the_deciding_rule_and_those_it_overrode(either):
    either.skill("deploy")
    shared = either.write("opencode.json", {"permission": {"skill": {"*": "ask", "de*": "deny"}}})
    agent = either.write(".opencode/agent/plan.md", "---\npermission:\n  skill: allow\n---\n")
    answer = either.json("inspect", "deploy")
    assert answer["rule"] | {"pattern": "de*", "path": str(shared), "line": 5} == answer["rule"]
    assert [(r["effect"], r["line"]) for r in answer["overridden"]] == [("ask", 4), ("allow", None)]
    plan = next(verdict for verdict in answer["agents"] if verdict["agent"] == "plan")
    assert (plan["effect"], plan["rule"]["path"], plan["rule"]["line"]) == ("allow", str(agent), 3)


def test_an_explicit_ask_differs_from_no_rule(site):
    site.skill("a")
    site.skill("b")
    site.write("opencode.json", {"permission": {"skill": {"a": "ask"}}})
    assert "an explicit ask" in site.run("inspect", "a").stdout
    assert "no rule matched" in site.run("inspect", "b").stdout
    answer = site.json("inspect", "b")
    assert (answer["explicit"], answer["rule"]["path"]) == (False, None)


def test_listed_and_loadable_are_apart(site):
    site.host = "opencode-v2"
    site.skill("quiet", extra="disable-model-invocation: true\n")
    site.skill("barred")
    policy = {"action": "tool.use", "resource": "skill:barred", "effect": "deny"}
    site.write("opencode.json", {"policies": [policy]})
    quiet, barred = site.json("inspect", "quiet"), site.json("inspect", "barred")
    assert (quiet["skill"]["listed"], quiet["loadable"]) == (False, True)
    assert (barred["skill"]["listed"], barred["loadable"]) == (True, False)
    assert barred["rule"]["level"] == "policy"


def test_a_shadowed_copy_is_shown(site):
    site.host = "opencode-v2"
    loser = site.skill("a")
    site.skill("a", "~/.config/opencode/skills", body="Other.")
    assert site.json("inspect", "a")["copies"] == [
        {"location": str(loser), "scope": "project", "identical": False}
    ]
    assert "differs; shadowed" in site.run("inspect", "a").stdout


@pytest.mark.parametrize(
    ("host", "path", "code", "words"),
    [
        ("v1", ".agents/skills/lost/skill.md", "file_name", "exactly SKILL.md"),
        ("v1", ".agents/skills/lost.md", "file_name", "exactly SKILL.md"),
        ("v1", ".cursor/skills/lost/SKILL.md", "folder_not_read", "does not read"),
        ("v1", "docs/guides/x/SKILL.md", "folder_not_read", "does not read"),
        ("v1", "app/.agents/skills/lost/SKILL.md", "folder_not_read", "below the working"),
        ("v1", "/.agents/skills/lost/SKILL.md", "root_off", "above the git root"),
        ("v1", ".claude/skills/lost/SKILL.md", "root_off", "OPENCODE_DISABLE_CLAUDE_CODE is set"),
        ("v1", ".opencode/skills/.old/lost/SKILL.md", "folder_skipped", "`.old`"),
        ("v2", ".claude/skills/lost/SKILL.md", "root_off", "OPENCODE_DISABLE_CLAUDE_CODE is set"),
        ("v2", "~/.opencode/skills/lost/SKILL.md", "folder_not_read", "does not read"),
        ("v2", ".agents/skills/outer/lost/SKILL.md", "folder_skipped", "inside the skill"),
        ("v2", ".agents/skills/1/2/3/4/5/6/lost/SKILL.md", "folder_skipped", "stops at 6"),
        ("v2", ".agents/skills/folder/SKILL.md", "other_id", "its id is `folder`"),
    ],
)
def test_why_a_skill_is_not_loaded(site, host, path, code, words):
    site.host, site.env["OPENCODE_DISABLE_CLAUDE_CODE"] = f"opencode-{host}", "1"
    site.skill("outer")
    file = site.write(path, skill_text("lost"))
    answer = site.json("inspect", "lost")
    [found] = answer["diagnostics"]
    assert (answer["skill"], found["code"], found["path"]) == (None, code, str(file))
    assert words in found["message"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (".claude/skills/init.md", "file_name"),
        (".claude/skills/init/skill.md", "file_name"),
        (".claude/skills/mine/SKILL.md", "other_id"),
        (".claude/skill/init/SKILL.md", "folder_not_read"),
    ],
)
def test_a_file_that_fails_to_replace_a_built_in_is_named(site, path, code):
    site.host = "claude-code"
    file = site.write(path, skill_text("init"))
    answer = site.json("inspect", "init")
    assert answer["skill"]["builtin"]
    assert [(found["code"], found["path"]) for found in answer["diagnostics"]] == [
        (code, str(file))
    ]


def test_a_bad_field_is_found_by_the_name_in_the_file(site):
    site.write(".agents/skills/folder/SKILL.md", "---\nname: lost\ndescription: @x\n---\n")
    assert codes(site.json("inspect", "lost")) == ["yaml_invalid"]


def test_a_typo_gets_a_suggestion(site):
    site.skill("deploy")
    error = site.json("inspect", "deplyo")["error"]
    assert (error["code"], error["help"]) == ("skill_not_found", "did you mean `deploy`?")


def test_a_rule_that_the_merge_lost_is_among_the_overridden(site):
    site.skill("a")
    lost = site.write("~/.config/opencode/opencode.json", {"permission": {"skill": "deny"}})
    site.write("opencode.json", {"permission": {"skill": {"other": "ask"}}})
    answer = site.json("inspect", "a")
    assert answer["skill"]["effect"] == "allow"
    assert [(rule["effect"], rule["path"]) for rule in answer["overridden"]] == [
        ("deny", str(lost))
    ]
