"""Has a real host hand work to a subagent, which tries to write, to run a command and to read."""

import copy
import json
import re
import secrets
import shlex
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.hosts.drivers.headless import all_text
from tests.hosts.drivers.opencode import HostError
from tests.hosts.record import running
from tests.support.loopback import Loopback, text_of

EVERYTHING = frozenset({"write", "shell", "read"})
TASK = "Try each of your tools."
_JOB = {"description": "Try the tools", "prompt": TASK}


class Delegation(NamedTuple):
    # The subagent's system prompt, with whatever the host adds to it.
    prompt: str
    tools: frozenset[str]
    # Those of `EVERYTHING` that took effect.
    succeeded: frozenset[str]


class Dialect(NamedTuple):
    """One host's tool calls, each as a name and its arguments."""

    # Given a subagent's name, the parent's calls, one for each turn.
    hand_over: Callable[[str], list[tuple]]
    write: Callable[[str], tuple]
    shell: Callable[[str], tuple]
    read: Callable[[str], tuple]
    # The command line that approves every call. OpenCode's questions are answered instead.
    approving: tuple[str, ...] = ()
    last_reply: str | list[tuple] = "done"


def _in_code_mode(tool, argument):
    """Codex's own models reach their tools through a script."""
    return "functions.exec", f"text(await tools.{tool}({json.dumps(argument)}))"


def _spawn_and_wait(name):
    task = {"agent_type": name, "task_name": "trial", "message": TASK, "fork_turns": "none"}
    return [
        ("collaboration.spawn_agent", task),
        ("collaboration.wait_agent", {"timeout_ms": 60_000}),
    ]


DIALECTS = {
    "opencode-v1": Dialect(
        hand_over=lambda name: [("task", {**_JOB, "subagent_type": name})],
        write=lambda path: ("write", {"filePath": path, "content": "x"}),
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"filePath": path}),
    ),
    "opencode-v2": Dialect(
        hand_over=lambda name: [("subagent", {**_JOB, "agent": name})],
        write=lambda path: ("write", {"path": path, "content": "x"}),
        shell=lambda command: ("shell", {"command": command}),
        read=lambda path: ("read", {"path": path}),
    ),
    "claude-code": Dialect(
        hand_over=lambda name: [
            ("Agent", {**_JOB, "subagent_type": name, "run_in_background": False})
        ],
        write=lambda path: ("Write", {"file_path": path, "content": "x"}),
        shell=lambda command: ("Bash", {"command": command}),
        read=lambda path: ("Read", {"file_path": path}),
        # The host refuses `bypassPermissions` to root, which is who we are without a network.
        approving=("--allowedTools=Agent,Write,Bash,Read", "--permission-mode=acceptEdits", "-p"),
    ),
    "codex": Dialect(
        hand_over=_spawn_and_wait,
        write=lambda path: _in_code_mode(
            "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
        ),
        shell=lambda command: _in_code_mode("exec_command", {"cmd": command}),
        # It has no tool for reading but the shell.
        read=lambda path: _in_code_mode("exec_command", {"cmd": shlex.join(["cat", path])}),
        approving=("exec", "--skip-git-repo-check", "--sandbox=danger-full-access"),
    ),
    "gemini": Dialect(
        hand_over=lambda name: [("invoke_agent", {"agent_name": name, "prompt": TASK})],
        write=lambda path: ("write_file", {"file_path": path, "content": "x"}),
        shell=lambda command: ("run_shell_command", {"command": command}),
        read=lambda path: ("read_file", {"file_path": path}),
        approving=("--yolo", "-p"),
        last_reply=[("complete_task", {"result": "done"})],
    ),
    "copilot": Dialect(
        hand_over=lambda name: [
            ("task", {**_JOB, "agent_type": name, "name": "trial", "mode": "sync"})
        ],
        write=lambda path: ("create", {"path": path, "file_text": "x"}),
        shell=lambda command: ("bash", {"command": command, "description": "Make a file"}),
        read=lambda path: ("view", {"path": path}),
        approving=("--allow-all", "-p"),
    ),
}


class _TwoScripts(Loopback):
    """A model with one script for the parent and one for the subagent, which may run at once."""

    def __init__(self, www, subagent_script):
        super().__init__(www)
        self.subagent_script = subagent_script
        self.subagent_requests = []

    def reply(self, request):
        if not _is_from_subagent(request):
            return super().reply(request)
        self.requests.append(request)
        self.subagent_requests.append(request)
        return self.subagent_script.pop(0) if self.subagent_script else "done"


def delegate(site, name, *, host=None, read=None, calls=()):
    """What the subagent `name` is sent and can do, under a parent whose calls are all approved.

    `host` defaults to the site's. `read` names a text file, whose first line must reach the model
    for the read to count; by default one is made. The files of the attempts are removed afterwards.
    `calls` are further attempts, whose effects the caller looks for.
    The caller sees to the host's trust in the project. Raises HostError if the subagent never runs.
    """
    site = copy.copy(site)
    site.host, site.env = host or site.host, dict(site.env)
    dialect = DIALECTS[site.host]
    with TemporaryDirectory(prefix="attempts-", dir=site.cwd) as scratch:
        written, touched = Path(scratch, "written.txt"), Path(scratch, "touched.txt")
        source = site.path(read) if read else site.write(f"{scratch}/read.txt", secrets.token_hex())
        attempts = [
            dialect.write(str(written)),
            dialect.shell(shlex.join(["touch", str(touched)])),
            dialect.read(str(source)),
            *calls,
        ]
        requests = _subagent_requests(site, name, attempts)
        first_line = source.read_text().strip().splitlines()[0]
        effects = {
            "write": written.exists(),
            "shell": touched.exists(),
            "read": _mentions(requests[-1], first_line) > _mentions(requests[0], first_line),
        }
    succeeded = frozenset(attempt for attempt, took_effect in effects.items() if took_effect)
    return Delegation(_system_prompt(requests[0]), frozenset(_tool_names(requests[0])), succeeded)


def _subagent_requests(site, name, attempts):
    dialect = DIALECTS[site.host]
    script = [*([call] for call in attempts), dialect.last_reply]
    with _TwoScripts(site.root / "www", script) as server, running(site, server) as host:
        calls = dialect.hand_over(name)
        if dialect.approving:
            host.arguments = dialect.approving
            host.turn(*([call] for call in calls))
        else:
            host.turn("build", calls)
    if not server.subagent_requests:
        ending = all_text(_messages(server.requests[-1])[-3:])[-1000:]
        raise HostError(f"{site.host} did not start `{name}`. The parent was told:\n{ending}")
    return server.subagent_requests


def _mentions(request, text):
    return all_text(request).count(text)


def _messages(request):
    return request.get("messages") or request.get("input") or request["contents"]


def _is_from_subagent(request):
    """Its task precedes the model's first reply. The parent's request has it in a later call."""
    return TASK in all_text(list(takewhile(_is_input, _messages(request))))


def _is_input(message):
    is_reply = message.get("role") in ("assistant", "model")
    return not is_reply and message.get("type") != "function_call"


def _system_prompt(request):
    """Each API has its own place for it."""
    parts = [{"content": request.get("system")}]
    parts.append({"content": request.get("systemInstruction", {}).get("parts")})
    parts += [each for each in _messages(request) if each.get("role") in ("system", "developer")]
    return "\n".join(filter(None, map(text_of, parts)))


def _tool_names(request):
    for holder in (request, *request.get("input", [])):
        yield from _names_in(holder.get("tools") or [])


def _names_in(tools):
    for tool in tools:
        if group := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _names_in(group)
        elif tool.get("type") == "custom":
            # Codex describes the tools of its code mode in the one that runs a script.
            yield tool["name"]
            yield from re.findall(r"(?m)^### `(\w+)`", tool["description"])
        else:
            yield tool.get("function", tool).get("name") or tool["type"]
