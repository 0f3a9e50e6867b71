"""Switching, asking and driving the real Claude Code."""

import os
from collections.abc import Generator, Iterator, Sequence

from skillyard.core.config.owned_rules import Slot
from skillyard.errors import SkillyardError
from skillyard.hosts.claude_code.config import Layout, slug
from skillyard.hosts.shared import headless
from skillyard.hosts.shared.json_editor import JsonSwitch
from skillyard.records.control import History, HostRun, Load, Question
from skillyard.records.rules import Rule
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment

_HEADLESS = ["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
_ARGUMENTS = {"skill": "name", "file_path": "filePath"}


class ClaudeSwitch(JsonSwitch):
    public_keys = ("skillOverrides",)

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        layout = Layout(environment)
        return [layout.local_settings if project else layout.user_settings]

    def connection_file(self, environment: Environment) -> str:
        return Layout(environment).state_file

    def slot(self, id: str) -> Slot:
        return Slot(
            ("skillOverrides",),
            id,
            '"off"',
            lambda m: bool(m.key and m.key.value == id) and m.node.value == "off",
        )

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        with headless.stand_ins(environment, ".claude/skills", question.skills):
            command = [question.program, "/context", *_HEADLESS, "--strict-mcp-config"]
            rows = headless.json_lines(headless.output_of(command, environment))
        if not (
            usage := next((row["context_usage"] for row in rows if "context_usage" in row), None)
        ):
            raise SkillyardError("`/context` gave no list")
        shown = {skill["name"] for skill in usage.get("skills", [])}
        yield headless.as_rules(
            {id: id in shown or name in shown for id, name in question.skills.items()}
        )

    def drive(self, host_run: HostRun, environment: Environment) -> Transcript:
        command = [host_run.program, *_HEADLESS, "--permission-mode=default"]
        command += [f"--model={host_run.model}"] * bool(host_run.model)
        if host_run.is_read_only:
            command += [
                "--tools=Skill,Read,Glob,Grep",
                "--disallowedTools=Bash",
                "--strict-mcp-config",
            ]
        command += [f"--allowedTools=Skill{',Bash,Edit,Write' * host_run.approves}"]

        def failure(rows: headless.Rows) -> object:
            ends = (row for row in rows if row.get("type") == "result" and row.get("is_error"))
            return next((row.get("result") or row.get("subtype") for row in ends), None)

        return headless.watch(
            host_run, command, environment, lambda rows: _events(host_run, rows), failure
        )

    def history(self, environment: Environment) -> History:
        layout = Layout(environment)
        projects = os.path.join(layout.user_folder, "projects")
        slugs = os.listdir(projects) if os.path.isdir(projects) else []
        here = slug(environment.project)
        folders = {environment.project if name.startswith(here) else name for name in slugs}
        # These counts outlive the transcripts, but do not say in which project a load was.
        loads = [
            Load(id, environment.project, use["lastUsedAt"] / 1000, use["usageCount"])
            for id, use in layout.state.get("skillUsage", {}).items()
        ]
        return History(folders, loads)


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    refused = {d["tool_use_id"] for row in rows for d in row.get("permission_denials", [])}
    calls = {}
    for row in (row for row in rows if row.get("type") in ("assistant", "user")):
        content = row["message"]["content"]
        for part in content if isinstance(content, list) else ():
            if part["type"] == "text" and row["type"] == "assistant":
                yield Event("text", host_run.agent, part["text"])
            elif part["type"] == "tool_use":
                calls[part["id"]] = part
            elif call := calls.get(part.get("tool_use_id")):
                arguments = {
                    _ARGUMENTS.get(key, key): value for key, value in call["input"].items()
                }
                outcome = row.get("tool_use_result")
                if isinstance(outcome, dict) and "commandName" in outcome:
                    arguments["name"] = outcome["commandName"]
                error = (
                    "approval_required"
                    if call["id"] in refused
                    else "failed"
                    if part.get("is_error")
                    else None
                )
                yield Event(
                    "tool",
                    host_run.agent,
                    str(part.get("content")),
                    call["name"].lower(),
                    arguments,
                    error,
                )


SWITCH = ClaudeSwitch()
