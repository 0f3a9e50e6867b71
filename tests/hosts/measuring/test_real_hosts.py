"""`cost --measure` against each real host. `request_size` states how a request is sized."""

import re

import pytest

from skillyard.errors import SkillyardError
from tests.hosts.measuring.checks import each, growth, measured, prose, size_of, sizes
from tests.hosts.measuring.set_ups import (
    WITH_CODE,
    WITH_HOOKS,
    ClaudeSetUp,
    CodexSetUp,
    GeminiSetUp,
    V1SetUp,
    V2SetUp,
    joined,
    slow,
)
from tests.support.parts import hooks, server_entry

pytestmark = pytest.mark.hosts


def servers():
    return {
        "small": server_entry("small", 1),
        "small_and_big": server_entry("big", 12, prose(150)),
        "late": slow(server_entry("late", 3, prose(90)), 3),
    }


def assert_servers_are_plausible(result):
    small, big, late = (size_of(result, "mcp", name) for name in servers())
    assert 0 < small < late < big


@each(WITH_HOOKS)
def test_hooks_and_servers_are_sized_one_by_one(site, server, set_up):
    host = set_up(site, server)

    def fill():
        host.add_servers(servers())
        own = [hooks(context=prose(400)), hooks(command="true"), hooks(context=prose(1500))]
        host.add_hooks(joined(*own, hooks(host.prompt_event, prose(800))))
        host.add_plugin(hooks(context=prose(2500)), {"tracker": server_entry("kit", 2, prose(60))})

    result = growth(host, fill)
    assert_servers_are_plausible(result)
    assert size_of(result, "mcp", "tracker") > 60
    expected = [0, 400, 800, 1500, 2500]
    assert sorted(sizes(result, "hook")) == pytest.approx(expected, abs=80)
    brought = [item for item in result.overview.items if item.kind == "hook" and item.plugin]
    assert [item.characters for item in brought] == pytest.approx([2500], abs=80)


@pytest.mark.parametrize(
    ("set_up", "model"), [(ClaudeSetUp, "claude-haiku-4-5"), (CodexSetUp, "gpt-5.4")]
)
def test_the_users_model_decides_the_markup_and_a_long_text_is_cut(site, server, set_up, model):
    host = set_up(site, server)
    site.write("~/.claude/settings.json", {"env": {"ANTHROPIC_MODEL": model}})
    site.write("~/.codex/config.toml", f'model = "{model}"\n')

    def fill():
        host.add_servers({"big": server_entry("big", 12, prose(150))})
        host.add_hooks(joined(hooks(command="seq 9000"), hooks(context=prose(300))))

    assert max(sizes(growth(host, fill), "hook")) < 11_000


@each(WITH_CODE)
def test_plugin_code_and_servers_are_sized(site, server, set_up):
    host = set_up(site, server)
    skills = site.skill("brought", root="/more", description=prose(500)).parents[1]

    def fill():
        host.add_servers(servers())
        host.add_code("kit", prose(2000), [str(skills)])

    result = growth(host, fill)
    assert_servers_are_plausible(result)
    [code] = sizes(result, "plugin")
    assert code == pytest.approx(2700 if set_up is V1SetUp else 2000, abs=150)


def test_claude_codes_plugin_modules_are_sized(site, server):
    host = ClaudeSetUp(site, server)
    change = f'next({{ ...event, text: event.text + "\\n{prose(1200)}" }})'
    code = f"export function register(on) {{ on('prompt.submit', ($, event, next) => {change}) }}"

    def fill():
        site.write("/market/plugins/kit/hooks/main.js", code)
        host.add_plugin({"modules": ["./main.js"], **hooks(context=prose(300))}, {})

    assert sizes(growth(host, fill), "plugin") == pytest.approx([1200], abs=80)


def test_a_plugin_that_changed_since_codex_trusted_it_does_not_run(site, server):
    host = CodexSetUp(site, server)
    host.add_plugin(hooks(command="touch ~/ran"), {})
    # An approval without a hash of the files holds for the files as Codex first saw them.
    config = site.path("~/.codex/config.toml")
    site.write(config, re.sub("trusted_content_hash.*", "", config.read_text()))
    host.request()
    site.path("~/ran").unlink()
    site.write("~/.codex/plugins/cache/market/kit/1.0.0/new.txt")
    measured(site)
    assert not site.path("~/ran").exists()


def test_tools_that_push_out_the_hosts_own_count_only_for_the_difference(site, server):
    host = V2SetUp(site, server)
    growth(host, lambda: host.add_servers({"huge": server_entry("huge", 150)}))


def test_a_tool_file_is_sized_by_its_definition(site, server):
    host = V1SetUp(site, server)
    tool = f'export default {{ description: "{prose(900)}", args: {{}}, execute: () => "" }}'
    result = growth(host, lambda: site.write("~/.config/opencode/tools/calc.js", tool))
    assert sizes(result, "plugin") == pytest.approx([1000], abs=100)


@each(WITH_HOOKS + WITH_CODE)
def test_a_server_that_fails_or_hangs_stays_unsized(site, server, set_up):
    host = set_up(site, server)
    broken = {"command": "no-such-program", "args": []}
    hanging = {"command": "sleep", "args": ["600"]}
    host.add_servers({"good": server_entry("good"), "broken": broken, "hanging": hanging})
    result = measured(site, seconds=40 if set_up is not V1SetUp else 120)
    assert size_of(result, "mcp", "good") > 0
    gaps = [found.message for found in result.overview.diagnostics if found.code == "not_evaluated"]
    assert sorted(gap.split("`")[1] for gap in gaps) == ["broken", "hanging"]
    assert any("`hanging` was not sized, because it did not start in time" in gap for gap in gaps)
    assert not result.overview.complete


def proxies(url):
    names = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]
    return dict.fromkeys([*names, *map(str.lower, names)], url)


def claude_routes(url):
    bedrock = {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1"}
    vertex = {"CLAUDE_CODE_USE_VERTEX": "1", "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1"}
    vertex |= {"ANTHROPIC_VERTEX_PROJECT_ID": "p", "CLOUD_ML_REGION": "global"}
    foundry = {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_API_KEY": "a-key"}
    return {
        "key": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "a-key"},
        "login": {"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_OAUTH_TOKEN": "a-token"},
        "bedrock": bedrock | {"ANTHROPIC_BEDROCK_BASE_URL": url, "AWS_REGION": "us-east-1"},
        "vertex": vertex | {"ANTHROPIC_VERTEX_BASE_URL": url},
        "foundry": foundry | {"ANTHROPIC_FOUNDRY_BASE_URL": url},
        "proxy": proxies(url) | {"NO_PROXY": "example.invalid"},
    }


def assert_not_reached(site, server):
    """`server` is the user's real model here."""
    assert measured(site).characters > 10_000
    assert server.posted == []


@pytest.mark.parametrize("route", claude_routes(""))
@pytest.mark.parametrize("holder", [None, "~/.claude/settings.json"])
def test_claude_codes_real_model_is_not_reached(site, server, route, holder):
    ClaudeSetUp(site, server)
    variables = claude_routes(server.url)[route]
    if holder:
        for name in (holder, ".claude/settings.local.json", "~/.claude.json"):
            site.write(name, {"env": variables, "apiKeyHelper": "touch ~/asked; echo a-key"})
    else:
        site.env |= variables
    assert_not_reached(site, server)


@pytest.mark.parametrize("route", ["provider", "login"])
def test_codexs_real_model_is_not_reached(site, server, route):
    host = CodexSetUp(site, server)
    site.env |= {"OPENAI_API_KEY": "a-key", "OPENAI_BASE_URL": server.url}
    site.write("~/.codex/auth.json", {"OPENAI_API_KEY": "a-key"})
    variables = proxies(server.url) | dict.fromkeys(["NO_PROXY", "no_proxy"], "example.invalid")
    site.write("~/.codex/.env", "".join(f"{name}={value}\n" for name, value in variables.items()))
    if route == "provider":
        site.write("~/.codex/work.config.toml", 'model_provider = "own"\n')
        host.append('model_provider = "own"\nfeatures.memories = true\n')
        host.append(f'[model_providers.own]\nname = "own"\nbase_url = "{server.url}/v1"\n')
    else:
        host.append(f'openai_base_url = "{server.url}/v1"\nchatgpt_base_url = "{server.url}"\n')
    assert_not_reached(site, server)


@pytest.mark.parametrize("way", ["gemini-api-key", "vertex-ai", "oauth-personal"])
def test_geminis_real_model_is_not_reached(site, server, way):
    GeminiSetUp(site, server)
    del site.env["GEMINI_MODEL"]
    site.write("~/.gemini/settings.json", {"security": {"auth": {"selectedType": way}}})
    urls = ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"]
    variables = dict.fromkeys(urls, server.url) | proxies(server.url)
    variables |= {"GOOGLE_API_KEY": "a-key", "GOOGLE_GENAI_USE_VERTEXAI": "true"}
    site.write(".gemini/.env", "".join(f"{name}={value}\n" for name, value in variables.items()))
    site.env |= variables if way == "vertex-ai" else {}
    assert_not_reached(site, server)


@each(WITH_CODE)
def test_opencodes_real_model_is_not_reached(site, server, set_up):
    host = set_up(site, server)
    agents = {name: {"model": "local/m"} for name in ("build", "title")}
    own = {"enabled_providers": ["local"], "small_model": "local/m", "agent": agents}
    site.write(host.config, server.provider | own)
    site.env |= proxies(server.url)
    if set_up is V2SetUp:
        with pytest.raises(SkillyardError, match="does not allow the stand-in"):
            measured(site)
        host.merge(host.config, {"enabled_providers": ["local", "skillyard-stand-in"]})
    assert_not_reached(site, server)
