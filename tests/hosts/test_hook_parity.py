"""One plugin and one scripted model give the same hook calls under `run` and the real host."""
# ruff: noqa: E501

import json
import subprocess

import pytest

from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed

RECORDER = """
import { appendFileSync } from "node:fs"
const note = (...row) => appendFileSync(process.env.HOOK_LOG, JSON.stringify(row) + "\\n")
const events = ["session.created", "file.edited", "session.idle"]
export const Recorder = async () => ({
  config: async (config) => note("config", config.model),
  event: async ({ event }) => { if (events.includes(event.type)) note("event", event.type) },
  "command.execute.before": async (input, { parts }) => note("command", input.command, input.arguments, parts[0].text),
  "chat.message": async (input, { parts }) => note("message", input.agent, parts.map((p) => p.text)),
  "experimental.chat.messages.transform": async (_, { messages }) => note("messages", messages[0].parts[0].text),
  "experimental.chat.system.transform": async (input) => note("system", input.model.id),
  "chat.params": async (input) => note("params", input.agent),
  "chat.headers": async (input) => note("headers", input.agent),
  "tool.execute.before": async (input, { args }) => {
    note("before", input.tool, input.callID, args)
    if (input.tool === "glob") throw new Error("blocked")
    if (input.tool === "bash") args.command += " changed"
  },
  "shell.env": async (input) => note("env", input.cwd),
  "tool.execute.after": async (input, output) => note("after", input.tool, input.args, input.tool === "bash" && output.output),
  "experimental.text.complete": async (_, { text }) => note("text", text),
})
"""
CALLS = [
    ("skill", {"name": "notes"}),
    ("write", {"filePath": "a.txt", "content": "one"}),
    ("read", {"filePath": "a.txt"}),
    ("edit", {"filePath": "a.txt", "oldString": "one", "newString": "two"}),
    ("glob", {"pattern": "*"}),
    ("read", {"filePath": "missing.txt"}),
    ("bash", {"command": "echo", "description": "Echo"}),
]


@pytest.mark.hosts
def test_the_same_calls_in_the_same_order(site, model):
    site.offer("node")
    site.skill("notes")
    site.write(".opencode/plugin/recorder.js", RECORDER)
    site.write(".opencode/command/c.md", "Do $1")
    theirs = [
        installed("opencode-v1"),
        "run",
        "--title",
        "t",
        "--agent",
        "build",
        "--command",
        "c",
        "it",
    ]
    logs = []
    for command in (theirs, site.command("run", "/c", "it", "--yes")):
        model.requests.clear()
        model.script[:] = [[call] for call in CALLS]
        site.path("a.txt").unlink(missing_ok=True)
        log = site.write("/hooks.jsonl")
        env = host_environment(site, model) | {"HOOK_LOG": str(log)}
        subprocess.run(
            command, cwd=site.cwd, env=env, stdin=subprocess.DEVNULL, check=True, timeout=120
        )
        rows = [json.loads(line) for line in log.read_text().splitlines()]
        # The host delivers events on the side, so only their own order is fixed.
        logs.append(sorted(rows, key=lambda row: row[0] == "event"))
    assert logs[1] == logs[0] and len(logs[0]) > 50
