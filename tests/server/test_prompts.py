"""Commands as prompts, in a host whose commands are skills too."""

import pytest
from mcp import types

from skillyard import SkillyardError
from skillyard.server.prompts import get_prompt, list_prompts


def test_a_denied_command_is_unknown_to_a_client(site):
    site.host = "claude-code"
    for name in ("open", "denied", "off"):
        site.write(f".claude/commands/{name}.md", "Hello $0")
    site.write(".claude/skills/a/SKILL.md", "---\nname: alias\n---\nX")
    rules = {"deny": ["Skill(denied)", "Skill(a)"]}
    site.write(".claude/settings.json", {"permissions": rules, "skillOverrides": {"off": "off"}})
    workspace = site.workspace()

    def get(name):
        asked = types.GetPromptRequestParams(name=name, arguments={"arguments": "you"})
        return get_prompt(workspace, asked, lambda request: True)

    assert [prompt.name for prompt in list_prompts(workspace).prompts] == ["open"]
    assert get("open").messages[0].content.text == "Hello you"
    errors = []
    for name in ("denied", "off", "alias", "absent"):
        with pytest.raises(SkillyardError) as raised:
            get(name)
        errors.append((raised.value.code, raised.value.message.replace(name, "NAME")))
    assert len(set(errors)) == 1
