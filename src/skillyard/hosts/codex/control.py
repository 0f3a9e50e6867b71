"""Switching, asking and driving the real Codex."""

import json
import os
import re
import subprocess
from collections.abc import Generator, Iterator, Sequence
from threading import Timer
from typing import Any

from skillyard.errors import FileError, Place, SkillyardError
from skillyard.hosts.codex import edits
from skillyard.hosts.codex.config import user_folder
from skillyard.hosts.shared import headless
from skillyard.hosts.shared.reading import RESTART_NOTE, SERVER_NOTE
from skillyard.records.control import Connection, Draft, History, HostRun, Question
from skillyard.records.rules import Effect, Rule
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment
from skillyard.system.processes import stop

_NAME_LINE = r"""(?m)^name:[ \t]*["']?(.+?)["']?\s*$"""
_ONLY_LOOKS = r"""(?:\S*sh -l?c )?["']?(?:ls|cat|rg|grep|find|head|sed|pwd)\b"""


class CodexSwitch:
    readers: Sequence[str] = ()
    restart_note: str | None = RESTART_NOTE

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        if project:
            message = "Codex ignores a project's rules, so a project cannot switch a skill off"
            raise SkillyardError(message, code="unsupported", help="leave out --project")
        return [self.connection_file(environment)]

    def additions(
        self, drafts: Sequence[Draft], id: str, effect: Effect, environment: Environment
    ) -> Iterator[Draft]:
        try:
            new = edits.put(drafts[0], id, _rule(id))
        except FileError:
            new = edits.put_inline(drafts[0], id)
        yield new

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        return edits.take(draft, id, _rule(id))

    def redacted(self, draft: Draft) -> str | None:
        return draft.text and edits.redacted(draft.text)

    def connection_file(self, environment: Environment) -> str:
        return os.path.join(user_folder(environment), "config.toml")

    def connection(self, draft: Draft, link: Connection | None) -> Draft:
        bare = next((without for _, without in edits.take(draft, SERVER_NOTE, "")), draft)
        if not link:
            return bare
        settings = {"command": link.server[0], "args": link.server[1:], "env_vars": ["CODEX_HOME"]}
        lines = (f"{key} = {edits.quoted(value)}" for key, value in settings.items())
        return edits.put(bare, SERVER_NOTE, edits.block("[mcp_servers.skillyard]", *lines))

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        with headless.stand_ins(environment, ".agents/skills", question.skills):
            shown = {
                skill["name"]
                for skill in list_skills(question.program, environment)
                if skill["enabled"]
            }
        yield headless.as_rules({id: id in shown for id in question.skills})

    def drive(self, host_run: HostRun, environment: Environment) -> Transcript:
        # Codex has no skill tool and loads by its shell, which its own sandbox then holds in.
        sandbox = "workspace-write" if host_run.approves else "read-only"
        command = [
            host_run.program,
            "exec",
            "--json",
            "--skip-git-repo-check",
            "--ephemeral",
            f"--sandbox={sandbox}",
        ]
        command += [*[f"--model={host_run.model}"] * bool(host_run.model), "-"]

        def failure(rows: headless.Rows) -> object:
            return next(
                (row["error"]["message"] for row in rows if row["type"] == "turn.failed"), None
            )

        return headless.watch(
            host_run, command, environment, lambda rows: _events(host_run, rows), failure
        )

    def history(self, environment: Environment) -> History:
        from skillyard.hosts.codex.history import read_history

        return read_history(os.path.join(user_folder(environment), "sessions"))


def _rule(id: str) -> str:
    return edits.block("[[skills.config]]", f"name = {edits.quoted(id)}", "enabled = false")


def list_skills(program: str, environment: Environment) -> list[dict[str, Any]]:
    """The server quits at the end of its input, so that is held open until it has answered."""
    requests = [
        {
            "id": 1,
            "method": "initialize",
            "params": {"clientInfo": {"name": "skillyard", "version": "1"}},
        },
        {
            "id": 2,
            "method": "skills/list",
            "params": {"cwds": [environment.cwd], "forceReload": True},
        },
    ]
    with subprocess.Popen(
        [program, "app-server"],
        cwd=environment.cwd,
        env=environment.variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as server:
        assert server.stdin and server.stdout
        (timer := Timer(headless.ANSWER_SECONDS, stop, [server])).start()
        try:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            for line in server.stdout:
                for row in (r for r in headless.json_lines(line.decode()) if r.get("id") == 2):
                    return list(row["result"]["data"][0]["skills"])
        finally:
            timer.cancel()
            stop(server)
    raise SkillyardError("its app server gave no list")


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    for item in (row["item"] for row in rows if row["type"] == "item.completed"):
        if item["type"] == "agent_message":
            yield Event("text", host_run.agent, item["text"])
        elif item["type"] == "file_change":
            yield Event("tool", host_run.agent, "", "edit", {"changes": item["changes"]})
        elif item["type"] == "command_execution":
            command, output = item["command"], item["aggregated_output"]
            error = "failed" if item["exit_code"] else None
            if read := re.search(r"([^/\s'\"]+)/SKILL\.md", command):
                named = re.search(_NAME_LINE, output)
                yield Event(
                    "tool", host_run.agent, output, "skill", {"name": (named or read)[1]}, error
                )
            elif host_run.is_read_only and re.match(_ONLY_LOOKS, command):
                yield Event("tool", host_run.agent, output, "grep", {"command": command}, error)
            else:
                yield Event("tool", host_run.agent, output, "bash", {"command": command}, error)


SWITCH = CodexSwitch()
