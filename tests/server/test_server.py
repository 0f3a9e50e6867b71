import anyio
import httpx2
import pytest
from mcp import MCPError, types
from mcp.extensions.skills.client import SkillsClientExtension

from tests.support.mcp_client import connected, http_server

pytestmark = pytest.mark.anyio
every_way = pytest.mark.parametrize(
    ("transport", "mode"), [(t, m) for t in ("stdio", "http") for m in ("auto", "legacy")]
)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def skills(site):
    for name in ("open", "guarded", "secret"):
        site.skill(name, body=f"Body of {name}.")
    site.write(".agents/skills/open/ref/a b.bin", b"\xff\x00")
    site.write("opencode.json", {"permission": {"skill": {"guarded": "ask", "secret": "deny"}}})


async def text_of(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


@every_way
async def test_a_client_that_cannot_ask(site, transport, mode):
    async with connected(site, transport, mode=mode) as client:
        tools, resources = (
            (await client.list_tools()).tools,
            (await client.list_resources()).resources,
        )
        assert [tool.name for tool in tools] == [
            "skill",
            "skill_file",
            "skill_search",
            "skill_management",
        ]
        assert "About open." in tools[0].description and "secret" not in tools[0].description
        assert [resource.name for resource in resources] == ["guarded", "open"]
        assert "Body of open." in await text_of(client, "skill", name="open")
        assert "cannot ask" in await text_of(client, "skill", name="guarded")
        assert "cannot ask" in await text_of(
            client, "skill_management", action="disable", id="open"
        )
        for uri in ("guarded/SKILL.md", "secret/SKILL.md", "open/%2e%2e/secret/SKILL.md"):
            with pytest.raises(MCPError):
                await client.read_resource(f"skill://{uri}")


@every_way
async def test_approval_goes_through_elicitation(site, transport, mode):
    answers = ["decline", "accept", "accept", "accept"]

    async def answer(context, params):
        return types.ElicitResult(action=answers.pop(0), content={})

    async with connected(site, transport, mode=mode, elicitation_callback=answer) as client:
        assert "not approved" in await text_of(client, "skill", name="guarded")
        assert "Body of guarded." in await text_of(client, "skill", name="guarded")
        assert (
            "Body of" in (await client.read_resource("skill://guarded/SKILL.md")).contents[0].text
        )
        await text_of(client, "skill_management", action="disable", id="open")
        assert "no skill `open`" in await text_of(client, "skill", name="open")
    assert answers == []


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_the_skills_extension(site, transport):
    site.skill("no-spec", description="x" * 1025)
    async with connected(site, transport) as client:
        skills = client.extension(SkillsClientExtension)
        assert [skill.name for skill in (await skills.list_skills()).skills] == ["guarded", "open"]
        skill = (await skills.get_skill("skill://open/SKILL.md")).skill
        assert "Body of open." in (await skills.read_file(skill)).text
        assert (await skills.read_file(skill, "ref/a b.bin")).content == b"\xff\x00"
        with pytest.raises(MCPError, match="Unknown skill"):
            await skills.get_skill("skill://secret/SKILL.md")


async def test_private_files_are_no_resources(site):
    site.write(".gitignore", "token.json")
    for name in ("token.json", ".envrc"):
        site.write(f".agents/skills/open/{name}", "hunter2")
    async with connected(site, "stdio") as client:
        skills = client.extension(SkillsClientExtension)
        skill = (await skills.get_skill("skill://open/SKILL.md")).skill
        assert skill.meta == {"skillyard/privateFiles": 2}
        assert "token.json" not in repr(skill)
        with pytest.raises(MCPError, match="private"):
            await client.read_resource("skill://open/token.json")


@every_way
async def test_a_new_skill_is_announced(site, transport, mode):
    heard = anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            heard.set()

    async with connected(site, transport, mode=mode, message_handler=on_message) as client:
        await client.list_tools()
        with anyio.fail_after(20):
            if mode == "legacy":
                assert client.server_capabilities.tools.list_changed
                site.skill("later", "~/.claude/skills")
                await heard.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    site.skill("later", "~/.claude/skills")
                    await anext(aiter(changes))
            while "later" not in (await client.list_tools()).tools[0].description:
                await anyio.sleep(0.1)


async def test_commands_are_prompts_and_their_shell_blocks_need_trust(site):
    site.write(".opencode/command/hi.md", "---\ndescription: Greets.\n---\nHello $1, see @n.txt")
    site.write(".opencode/command/sh.md", "!`touch ran`")
    site.write("n.txt", "A note.")
    async with connected(site) as client:
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["hi", "sh"]
        text, attached = (await client.get_prompt("hi", {"arguments": "you"})).messages
        assert (
            text.content.text == "Hello you, see @n.txt" and "1: A note." in attached.content.text
        )
        with pytest.raises(MCPError, match="not trusted"):
            await client.get_prompt("sh")
    assert not site.path("ran").exists()


async def test_a_plugins_config_and_guard_hold_in_the_server(site):
    code = """
def config(config):
    config["permission"]["skill"]["guarded"] = "deny"
def tool_execute_before(output):
    print("noise")
    raise ValueError("closed")
"""
    site.write("~/.config/opencode/plugins/p.py", code)
    async with connected(site) as client:
        assert [resource.name for resource in (await client.list_resources()).resources] == ["open"]
        assert "closed" in await text_of(client, "skill", name="open")
        with pytest.raises(MCPError, match="closed"):
            await client.read_resource("skill://open/SKILL.md")


@every_way
async def test_the_resource_template_gives_a_readable_address(site, transport, mode):
    async with connected(site, transport, mode=mode) as client:
        (template,) = (await client.list_resource_templates()).resource_templates
        uri = template.uri_template.replace("{skill}", "open").replace("{+path}", "SKILL.md")
        assert "About open." in (await client.read_resource(uri)).contents[0].text


async def test_http_needs_the_token(site):
    async with http_server(site) as url, httpx2.AsyncClient(trust_env=False) as http:
        assert url.startswith("http://127.0.0.1:")
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert (await http.post(url, json={}, headers=headers)).status_code == 401
