# ruff: noqa: E501
import json
import subprocess

import pytest

from skillyard import limits, run
from tests.hosts.install import installed
from tests.support.site import codes

ECHO = [("bash", {"command": "echo one"})]
AUDIT = """
export const Audit = async ({ client }) => ({
  "tool.execute.after": async (input) => {
    await client.app.log({ body: { service: "audit", level: "info", message: "edited " + input.args.filePath } })
  },
})
"""


@pytest.fixture(params=["node", pytest.param("bun", marks=pytest.mark.hosts)])
def runtime(site, request):
    site.offer("node" if request.param == "node" else str(installed("bun")))
    return request.param


def js(site, hooks, name="p.js"):
    return site.write(
        f".opencode/plugin/{name}", f"export const P = async ({{ client, $ }}) => ({{ {hooks} }})"
    )


def ran(site, model, *replies):
    model.script[:] = replies
    return run(site.workspace(approve=lambda request: True), "go")


def test_a_plugin_that_is_listed_and_found_fires_once(site, model, runtime):
    site.write("package.json", {"type": "commonjs"})
    site.write(".opencode/plugin/audit-edits.js", AUDIT)
    site.write("opencode.json", {"plugin": ["./.opencode/plugin/audit-edits.js"]})
    model.script = [[("write", {"filePath": "a.txt", "content": ""})]]
    assert site.run("run", "go", "--yes").stderr.count("edited a.txt") == 1


def test_both_languages_share_one_chain_in_load_order(site, model, runtime):
    site.write(
        "~/.config/opencode/plugins/z.py",
        'def tool_execute_before(output):\n    output["args"]["command"] += " two"',
    )
    js(site, '"tool.execute.before": async (_, output) => { output.args.command += " three" }')
    js(site, '"tool.execute.before": async (_, output) => { output.args = {} }', "q.js")
    site.write(
        ".opencode/plugin/r.py",
        'async def tool_execute_after(output):\n    output["output"] += "four"',
    )
    assert ran(site, model, ECHO).events[0].text == "one two three\nfour"


def test_a_throw_blocks_the_call_and_the_turn_goes_on(site, model, runtime):
    js(
        site,
        '"tool.execute.before": async () => { console.log("noise"); throw new Error("no shell") }',
    )
    transcript = ran(site, model, [("bash", {"command": "touch ran"})])
    assert "no shell" in model.sent("tool")[0] and (transcript.error, transcript.text) == (
        None,
        "done",
    )
    assert not site.path("ran").exists()


def test_the_chat_command_and_shell_hooks(site, model, runtime):
    site.write(".opencode/command/c.md", "Do $1")
    js(
        site,
        """
        "command.execute.before": async ({ command }, { parts }) => { parts[0].text += ` /${command}` },
        "chat.message": async (_, { parts }) => { parts.push({ type: "text", text: "More." }) },
        "chat.params": async (_, output) => { output.temperature = 0.25 },
        "chat.headers": async (_, { headers }) => { headers["x-team"] = "a" },
        "experimental.chat.system.transform": async (_, { system }) => { system.push("Last.") },
        "experimental.text.complete": async (_, output) => { output.text += "!" },
        "shell.env": async (_, { env }) => { env.WORD = await $`printf %s ${"a; b"} "${"'c"}"`.text() },
        """,
    )
    model.script = [[("bash", {"command": 'echo "$WORD"'})]]
    assert site.run("run", "/c", "it", "--yes").stdout == "done!\n"
    assert (model.sent("user"), model.sent("tool")) == (["Do it /c\n\nMore."], ["a; b'c\n"])
    assert model.sent("system")[0].endswith("\nLast.")
    assert (model.requests[0]["temperature"], model.headers["x-team"]) == (0.25, "a")


def test_custom_tools(site, model, runtime):
    tool = '{ description: "d", args: { n: { type: "number" } }, execute: async ({ n }, c) => `${n} ${c.agent}` }'
    js(site, f"tool: {{ own: {tool} }}")
    site.write(".opencode/tools/calc.js", f"export default {tool}\nexport const add = {tool}")
    python = 'def tool():\n    return {"py": {"description": "d", "execute": lambda args, context: "ok"}}'
    site.write(".opencode/plugin/t.py", python)
    site.write("opencode.json", {"permission": {"calc_add": "deny"}})
    calls = [(name, {"n": 2}) for name in ("own", "calc", "py", "calc_add")]
    assert [e.error or e.text for e in ran(site, model, calls).events[:4]] == [
        "2 build",
        "2 build",
        "ok",
        "denied",
    ]


@pytest.mark.hosts
def test_a_tool_that_uses_the_helper_package(site, model, runtime):
    site.link(".opencode/node_modules", installed("helpers").parents[1])
    code = """import { tool } from "@opencode-ai/plugin"
        export default tool({ description: "d", execute: async ({ a }) => a,
          args: { a: tool.schema.string(), b: tool.schema.number().optional() } })"""
    site.write(".opencode/tools/t.js", code)
    assert ran(site, model, [("t", {"a": "x"})]).events[0].text == "x"
    assert model.requests[0]["tools"][-1]["function"]["parameters"]["required"] == ["a"]


def test_v2s_tool_hooks_see_v2s_names(site, model, runtime):
    site.host = "opencode-v2"
    site.write("b.txt", "in b")
    code = """export default { id: "p", async setup(ctx) {
      await ctx.tool.hook("execute.before", (call) => {
        if (call.tool === "shell") throw new Error("no shell")
        if (call.tool === "read") call.input = { path: call.input.path.replace("a", "b") }
      })
      await ctx.tool.transform((tools) => tools.add({ name: "who", description: "d",
        input: { type: "object", properties: {} }, execute: async (_, call) => ({ content: call.agent }) }))
    } }"""
    site.write(".opencode/plugins/p.js", code)
    blocked, read, who = ran(
        site, model, [*ECHO, ("read", {"filePath": "a.txt"}), ("who", {})]
    ).events[:3]
    assert (blocked.error, "in b" in read.text, who.text) == ("blocked", True, "build")


def test_an_npm_package_is_installed_into_our_cache(site, model):
    site.offer("node", "npm")
    manifest = {
        "name": "audit",
        "version": "1.0.0",
        "type": "module",
        "exports": {".": {"import": "./i.js"}},
    }
    site.write("/pkg/package.json", manifest | {"scripts": {"postinstall": "exit 1"}})
    site.write("/pkg/i.js", AUDIT)
    subprocess.run(["npm", "pack", "--silent"], cwd=site.path("/pkg"), env=site.env, check=True)
    site.write("/www/audit.tgz", site.path("/pkg/audit-1.0.0.tgz").read_bytes())
    version = manifest | {"dist": {"tarball": f"{model.url}/audit.tgz"}}
    site.write(
        "/www/audit",
        {"name": "audit", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}},
    )
    site.env["npm_config_registry"] = model.url
    site.write("opencode.json", {"plugin": ["audit"]})
    assert "cannot be fetched" in site.json("run", "go", "--offline")["error"]["message"]
    model.script = [[("read", {"filePath": "opencode.json"})]]
    assert "edited opencode.json" in site.run("run", "go").stderr
    assert site.json("run", "go", "--offline")["ok"] and not site.path("node_modules").exists()


def test_an_entry_point(site, model):
    site.write("/lib/guard.py", "def tool_execute_before():\n    raise ValueError('closed')")
    site.write("/lib/guard-1.dist-info/METADATA", "Name: guard\nVersion: 1\n")
    site.write("/lib/guard-1.dist-info/entry_points.txt", "[skillyard]\nguard = guard\n")
    site.env["PYTHONPATH"] = str(site.path("/lib"))
    model.script = [ECHO]
    assert site.json("run", "go", "--yes")["events"][0]["error"] == "blocked"


@pytest.mark.parametrize("language", ["js", "py"])
def test_the_config_hook_applies_with_the_option_and_with_trust(either, language):
    either.offer("node")
    either.skill("brought", "lib")
    added = {
        "skills": {"paths": ["lib"]},
        "command": {"c": {"template": "T"}},
        "permission": {"skill": "ask"},
    }
    if language == "js":
        plugin = js(
            either, f"config: async (config) => {{ Object.assign(config, {json.dumps(added)}) }}"
        )
    else:
        plugin = either.write(
            ".opencode/plugin/p.py", f"def config(config):\n    config.update({added})"
        )
    # The host never loads a Python plugin, so one leaves no gap in what is known of the host.
    gaps = ["not_evaluated"] if language == "js" else []
    assert codes(either.json("list")) == gaps
    assert codes(either.json("list", "--plugins")) == ["untrusted", *gaps]
    assert not either.skills("--plugins")
    either.run("trust")
    rule = either.json("inspect", "brought", "--plugins")["rule"]
    assert (rule["effect"], rule["path"]) == ("ask", str(plugin))
    assert "c" in [command["name"] for command in either.json("commands", "--plugins")["commands"]]


FAILURES = {
    "bad.js": [
        "export const P = (",
        "export const P = 5",
        'export const P = async () => ({ "tool.execute.before": () => process.exit(0) })',
        'export const P = async () => ({ "tool.execute.before": () => { for (;;); } })',
        'export const P = async () => ({ "chat.params": async () => { Promise.reject(new Error("x")); await new Promise(() => {}) } })',
    ],
    "bad.py": [
        "import nothing_of_the_kind",
        "def tool_execute_before(wrong): pass",
        "def tool(): return {'t': {'description': 'It has nothing to execute.'}}",
        "from skillyard import hookimpl\n@hookimpl\ndef tool_execute_befor(): pass",
        "def tool_execute_before(): raise SystemExit",
        "import time\ndef tool_execute_before(): time.sleep(5)",
    ],
}


@pytest.mark.parametrize(("name", "code"), [(n, c) for n, codes in FAILURES.items() for c in codes])
def test_nothing_goes_on_unguarded(site, model, monkeypatch, name, code):
    monkeypatch.setattr(limits, "HOOK_SECONDS", 3)
    site.offer("node")
    path = site.write(f".opencode/plugin/{name}", code)
    error = ran(site, model, [("bash", {"command": "touch ran"})]).error
    assert error.code == "plugin_failed" and str(path) in error.message
    assert not site.path("ran").exists()


def test_what_cannot_be_served_is_named(site, model, runtime):
    js(site, "auth: {}, event: async () => { try { await client.session.list() } catch {} }")
    messages = " ".join(found.message for found in ran(site, model).diagnostics)
    assert "`auth`" in messages and "`client.session.list`" in messages
    site.write(".opencode/plugin/typed.ts", "export const P = async (x: unknown) => ({})")
    error = ran(site, model).error
    assert error is None or (
        runtime == "node" and "typed.ts" in error.message and "Bun" in error.message
    )
