import json

import pytest
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from skillyard import Toolbox
from skillyard.adapters.pydantic_ai import Skills


@pytest.fixture(autouse=True)
def skills(site):
    for name in ("open", "guarded", "secret"):
        site.skill(name)
        site.write(f".agents/skills/{name}/ref.md", f"Reference of {name}.")
    site.write("opencode.json", {"permission": {"skill": {"guarded": "ask", "secret": "deny"}}})


def manage(toolbox, approve=None, **arguments):
    return json.loads(toolbox.call("skill_management", arguments, approve).text)


def test_to_a_model_a_denied_skill_is_one_that_does_not_exist(site):
    toolbox = Toolbox(site.workspace(approve=lambda request: True))
    for tool, more in (("skill", {}), ("skill_file", {"path": "ref.md"})):
        denied = toolbox.call(tool, {"name": "secret", **more})
        unknown = toolbox.call(tool, {"name": "zzzzzz", **more})
        assert denied.error and denied.text == unknown.text.replace("zzzzzz", "secret")
    for arguments in ({"action": "list"}, {"action": "inspect", "id": "secret"}):
        text = toolbox.call("skill_management", arguments).text
        assert '"secret"' in text and "About secret" not in text


@pytest.mark.parametrize(
    "path", ["../secret/ref.md", "out", "/etc/hostname", ".env", "inner/SKILL.md", "a\0b/../../x"]
)
def test_skill_file_cannot_leave_the_folder_or_get_round_a_rule(site, path):
    site.link(".agents/skills/open/out", site.write("~/private", "PRIVATE"))
    site.write(".agents/skills/open/.env", "PRIVATE")
    site.write(".agents/skills/open/inner/SKILL.md", "---\nname: secret\n---\nPRIVATE")
    toolbox = Toolbox(site.workspace())
    assert toolbox.call("skill_file", {"name": "open", "path": path}).error == "outside_skill"
    reference = toolbox.call("skill_file", {"name": "open", "path": "ref.md"})
    assert reference.text == "Reference of open."


def test_a_guarded_skills_files_open_once_it_is_approved(site):
    toolbox = Toolbox(site.workspace())
    read = {"name": "guarded", "path": "ref.md"}
    assert toolbox.call("skill_file", read).error == "approval_required"
    toolbox.call("skill", '{"name": "guarded"}', lambda request: True)
    assert toolbox.call("skill_file", read).text == "Reference of guarded."


def test_a_write_needs_approval_and_a_dry_run_does_not(site):
    toolbox = Toolbox(site.workspace())
    before = site.contents()
    write = {"action": "disable", "id": "open"}
    assert '"open": "deny"' in manage(toolbox, **write, dryRun=True)["diff"]
    assert toolbox.call("skill_management", write).request.subject == "disable open"
    assert manage(toolbox, lambda request: False, **write)["error"]["code"] == "not_approved"
    assert site.contents() == before
    assert manage(toolbox, lambda request: True, **write)["changed"]
    assert toolbox.call("skill", {"name": "open"}).error == "skill_not_found"


@pytest.mark.parametrize(
    "wrong", [{"dryRun": "true"}, {"dry_run": True}, {"project": True}, {"effect": "allow"}]
)
def test_a_mistyped_argument_never_becomes_a_write(site, wrong):
    arguments = {"action": "disable", "id": "open", **wrong}
    result = Toolbox(site.workspace()).call("skill_management", arguments, lambda request: True)
    assert result.error == "usage"


def test_a_disable_from_elsewhere_holds_at_the_next_call(site):
    toolbox = Toolbox(site.workspace())
    assert not toolbox.call("skill", {"name": "open"}).error
    site.run("disable", "open")
    assert toolbox.call("skill", {"name": "open"}).error


def test_the_tools_answer_for_the_calling_agent(site):
    answer = site.json("call", "skill_management", '{"action": "list"}', "--agent", "plan")
    assert json.loads(answer["text"])["agent"] == "plan"
    definitions = Toolbox(site.workspace(agent="explore")).definitions()
    assert [tool["name"] for tool in definitions] == ["skill", "skill_file"]


def test_a_pydantic_ai_agent(site, server):
    site.write("AGENTS.md", "Be brief.")
    server.script = [[("skill", {"name": "open"}), ("skill", {"name": "guarded"})]]
    model = OpenAIChatModel("mock", provider=OpenAIProvider(base_url=server.url, api_key="unused"))
    with Agent(model, toolsets=[Skills(site.workspace())]).run_stream_sync("hello") as result:
        assert result.get_output() == "done"
    [system] = server.sent("system")
    assert "Be brief." in system and "About open." in system and "secret" not in system
    loaded, refused = server.sent("tool")
    assert loaded.startswith("<skill_content") and "needs approval" in refused
