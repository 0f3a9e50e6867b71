"""Each host's markup and reports, as the real hosts give them, and whose text is whose."""

import json

from skillyard.errors import NOWHERE
from skillyard.hosts.claude_code import attribution as claude_code
from skillyard.hosts.codex import attribution as codex
from skillyard.hosts.gemini import attribution as gemini
from skillyard.hosts.opencode import attribution as opencode
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Hook, Item, Plugin, Run, Server
from skillyard.records.measuring import Probe


def hook(command, plugin=None, event="SessionStart", **settings):
    run = Run("hook", event, NOWHERE, settings, command)
    return Item("hook", event, NOWHERE, None, Hook(event, None), runs=(run,), plugin=plugin)


def mcp(id):
    return Item("mcp", id, NOWHERE, None, Server(None, None))


def code(path, is_tool=False):
    record = Plugin(str(path), is_tool=is_tool)
    return Item("plugin", "code", NOWHERE, None, record, files=(str(path),))


def request(*texts, tools=()):
    return Request({"messages": list(texts), "tools": [{"name": name} for name in tools]})


def tool_size(name):
    return len(f'{{"name":"{name}"}}')


def characters(reading):
    return [share.size and share.size.characters for share in reading.shares]


def response(output):
    row = {"subtype": "hook_response", "hook_event": "SessionStart", "outcome": "success"}
    return row | {"stdout": f"{output}\n"}


def logged(command, output, after="", status=0):
    finished = f"Hooks: SessionStart:startup [{command}]{after} finished with status {status} (1ms)"
    success = json.dumps(f"Hook SessionStart:startup (SessionStart) success:\n{output}")
    return f"T [DEBUG] {finished}\n" + (f"T [DEBUG] {success}\n" if output else "")


def test_claude_code_gives_each_hook_its_text_and_label():
    answer = json.dumps({"hookSpecificOutput": {"additionalContext": "From kit."}})
    long = "word " * 4000
    plain = "SessionStart:startup hook success: Plain.\n\n"
    context = "SessionStart hook additional context: From kit.\n\n"
    saved = "SessionStart:startup hook success: <persisted-output>\nSaved.\n\n"
    saved += f"Preview (first 2KB):\n{long[:2000]}\n...\n</persisted-output>\n\n"
    items = [hook('"${ROOT}/a.sh" go', "kit@m"), hook("./b"), hook("./long"), hook("exit 1")]
    log = logged("./b", "Plain.") + logged('"/kit/a.sh" go', answer, " (plugin kit@m)")
    log += logged("./long", long) + logged("exit 1", "", status=1)
    rows = [response(answer), response("Plain."), response(long)]
    reading = claude_code.attribute(items, request(f"{plain}{saved}{context}# Next"), rows, log)
    assert characters(reading) == [len(context), len(plain), len(saved), 0]
    assert reading.shares[-1].note == "it failed with status 1"


def test_hooks_that_cannot_be_told_apart_share_the_text_and_say_so():
    sent = "SessionStart:startup hook success: Plain.\n\n"
    items = [hook("./a"), hook("./b"), hook("./c", event="UserPromptSubmit")]
    reading = claude_code.attribute(items, request(sent), [response("Plain.")], log="")
    assert characters(reading) == [21, len(sent) - 21, 0]
    assert "any of 2 hooks" in reading.shares[0].note


def test_claude_code_gives_each_server_its_names_and_instructions():
    heading = "# MCP Server Instructions\n\nThese servers say:\n\n"
    block = "## a.b\nUse it.\n\n## Not a server\nMore."
    text = f"mcp__a_b__find\nmcp__a__x\n\n{heading}{block}\n\nThe following skills are available"
    statuses = {"a.b": "connected", "a": "connected", "slow": "pending", "login": "needs-auth"}
    servers = [{"name": name, "status": status} for name, status in statuses.items()]
    rows = [{"subtype": "init", "mcp_servers": servers}]
    sent = request(text, tools=["Read", "mcp__a__whole", "mcp__unknown__x"])
    reading = claude_code.attribute(list(map(mcp, statuses)), sent, rows, "")
    first = len(f"mcp__a_b__find\n{heading}{block}\n\n")
    second = len("mcp__a__x\n") + tool_size("mcp__a__whole")
    assert characters(reading) == [first, second, None, None]
    assert reading.shares[2].note == "it did not start in time"
    assert reading.unowned["mcp"].characters == tool_size("mcp__unknown__x")


def test_codex_counts_a_long_context_as_it_was_cut():
    long = "x" * 50_000
    cut = f"Warning: truncated output\n{long[:200]}"
    run = {"displayOrder": 1, "eventName": "sessionStart", "status": "completed"}
    run["entries"] = [{"kind": "context", "text": long}, {"kind": "warning", "text": "Not sent."}]
    rows = [{"method": "hook/completed", "params": {"run": run}}]
    for name, status in {"a-b": "ready", "a": "ready", "bad": "failed"}.items():
        params = {"name": name, "status": status}
        rows.append({"method": "mcpServer/startupStatus/updated", "params": params})
    sent = request("<tools>\n- goals: Own.\n- mcp__a\n- mcp__a_b: Use it.\n</tools>", cut)
    items = [hook("./quiet"), hook("./long"), mcp("a-b"), mcp("a"), mcp("bad")]
    reading = codex.attribute(items, sent, rows, [{"displayOrder": 1, "command": "./long"}])
    lines = [len("- mcp__a_b: Use it.\n"), len("- mcp__a\n")]
    assert characters(reading) == [0, len(cut), *lines, None]


def hook_call(name, output, event="SessionStart", **more):
    call = {"event.name": "gemini_cli.hook_call", "hook_event_name": event, "hook_name": name}
    call |= {"success": True, "hook_output": json.dumps({"hookSpecificOutput": output}), **more}
    return json.dumps({"attributes": call}, indent=2) + "\n"


def test_gemini_knows_a_hook_by_its_name_or_command_and_counts_its_escapes():
    log = hook_call("greeter", {"additionalContext": "<b>"})
    log += hook_call("/kit/run", {"additionalContext": "Two."})
    items = [hook("./a", name="greeter"), hook("${extensionPath}/run", "kit"), mcp("a b"), mcp("c")]
    sent = request("<hook_context>&lt;b&gt;\nTwo.</hook_context>", tools=["mcp_a_b_find"])
    sizes = [len("&lt;b&gt;\n") + 14, len("Two.\n") + 15, tool_size("mcp_a_b_find"), None]
    assert characters(gemini.attribute(items, sent, log)) == sizes


def test_gemini_counts_the_messages_that_a_hook_adds_before_the_model():
    given = json.dumps({"llm_request": {"messages": [{"content": "Hi"}]}})
    answer = {"llm_request": {"messages": [{"content": "Hi"}, {"content": "Added."}]}}
    log = hook_call("./a", answer, "BeforeModel", hook_input=given)
    reading = gemini.attribute([hook("./a", event="BeforeModel")], request("Hi", "Added."), log)
    assert characters(reading) == [len("Added.")]


def opencode_reading(items, sent, control, counted=0):
    servers = {item.id: {"status": "connected"} for item in items if item.kind == "mcp"}
    probe = Probe("opencode", "build", None, items, [], 1, counted)
    return opencode.attribute(probe, opencode.FirstRequest(sent, servers), control)


def test_opencode_needs_no_second_run_for_servers_and_tool_files():
    block = '  <server name="a.b">\n    Use it.\n  </server>\n'
    tagged = f"<mcp_instructions>\n{block}</mcp_instructions>\n"
    listed = "- apply (1 tool)\n  - tools.apply.x({\n  text: string,\n}): Promise<unknown>\n"
    tools = ["apply_patch", "a_b_find", "calc_add"]
    sent = request(f"{listed}- opencode (8 tools)\n\n{tagged}", tools=tools)
    items = [mcp("a.b"), mcp("apply"), code("/tools/calc.js", is_tool=True)]
    assert not opencode.needs_control(items, sent)
    sizes = [len(tagged) + tool_size("a_b_find"), len(listed), tool_size("calc_add")]
    assert characters(opencode_reading(items, sent, None)) == sizes


def test_opencode_gives_a_line_to_the_plugin_that_spells_it_out(site):
    line = "Always run the tests before you answer."
    items = [code(site.write("a.js", f'push("{line}")')), code(site.write("b.js", "compute()"))]
    control = request("Own prompt.")
    told = opencode_reading(items, request(f"Own prompt.{line}"), control)
    assert characters(told) == [len(line), 0]
    shared = opencode_reading(items, request("Own prompt.", f"{line}\n", "x" * 600), control)
    assert characters(shared) == [len(line) + 301, 300]
    assert "any of 2 plugins" in shared.shares[1].note


def test_a_plugin_that_removes_text_is_not_counted_twice():
    items = [code("/none.js")]
    assert characters(opencode_reading(items, request("ab"), request("abcde"))) == [-3]
    assert characters(opencode_reading(items, request("ab"), request("abcde"), counted=-3)) == [0]


def test_what_a_full_list_of_tools_changes_goes_to_the_server_and_not_to_a_plugin():
    control = request("# Code Mode\nWhole.\n- opencode (1 tool)\n  - tools.opencode.a()\n")
    cut = "- big (9 tools, 1 shown)\n  - tools.big.b()\n- opencode (1 tool, none shown)\n"
    sent = request(f"# Code Mode\nPartial, so search for the rest.\n{cut}")
    assert opencode.needs_control([mcp("big")], sent)
    reading = opencode_reading([mcp("big"), code("/none.js")], sent, control)
    assert characters(reading) == [sent.size.characters - control.size.characters, 0]
