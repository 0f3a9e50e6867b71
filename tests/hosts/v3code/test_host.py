import pytest


@pytest.fixture(autouse=True)
def v3code(site):
    site.host = "v3code"


def test_its_own_names_rank_above_opencodes(site):
    site.skill("a", ".v3code/skills")
    site.skill("b", "~/.config/v3code/skill")
    site.write("opencode.json", {"permission": {"skill": {"a": "deny", "b": "deny"}}})
    site.write("v3code.jsonc", {"permission": {"skill": {"a": "ask"}}})
    assert {id: s["effect"] for id, s in site.skills().items()} == {"a": "ask", "b": "deny"}


def test_the_alias_works_except_for_the_two_skill_flags(site):
    site.skill("a", ".claude/skills")
    site.env |= {"V3CODE_DISABLE_EXTERNAL_SKILLS": "1", "V3CODE_DISABLE_CLAUDE_CODE_SKILLS": "1"}
    site.env["V3CODE_PERMISSION"] = '{"skill": "ask"}'
    assert site.skills()["a"]["effect"] == "ask"
