"""Switching, asking and driving the real Gemini CLI."""

import json
import os
import re
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from glob import glob
from itertools import groupby
from tempfile import TemporaryDirectory

from skillyard.core.config.owned_rules import Slot
from skillyard.hosts.gemini.host import user_folder
from skillyard.hosts.shared import headless
from skillyard.hosts.shared.json_editor import JsonSwitch
from skillyard.hosts.shared.reading import json_rows
from skillyard.records.control import History, HostRun, Load, Question
from skillyard.records.rules import Rule
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment
from skillyard.system.files import read_text
from skillyard.system.writing import replace_file

_TOOLS = {
    "activate_skill": "skill",
    "read_file": "read",
    "list_directory": "glob",
    "grep_search": "grep",
    "run_shell_command": "bash",
    "write_file": "write",
    "replace": "edit",
}
_ACTING = ["run_shell_command", "write_file", "replace"]
_POLICY = '[[rule]]\ntoolName = {}\ndecision = "{}"\npriority = 999\n'


class GeminiSwitch(JsonSwitch):
    public_keys = ("skills",)

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        folder = os.path.join(environment.cwd, ".gemini") if project else user_folder(environment)
        return [os.path.join(folder, "settings.json")]

    def connection_file(self, environment: Environment) -> str:
        return self.files(environment, project=False)[0]

    def slot(self, id: str) -> Slot:
        return Slot(
            ("skills", "disabled"), None, json.dumps(id), lambda item: item.node.value == id
        )

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        is_ours = environment.cwd == environment.neutral.cwd
        with headless.stand_ins(environment, ".agents/skills", question.skills):
            command = [question.program, "skills", "list", "--all"]
            listing = headless.output_of(
                command, _trusting(environment) if is_ours else environment
            )
        states = re.findall(
            r"(?m)^(.*) \[(Enabled|Disabled)\]", re.sub(r"\x1b\[[\d;]*m", "", listing)
        )
        yield headless.as_rules({id: state == "Enabled" for id, state in states})

    def drive(self, host_run: HostRun, environment: Environment) -> Transcript:
        rules = _POLICY.format('"activate_skill"', "allow")
        if host_run.is_read_only or host_run.approves:
            rules += _POLICY.format(json.dumps(_ACTING), "allow" if host_run.approves else "deny")

        def failure(rows: headless.Rows) -> object:
            return next(
                (
                    row["error"]["message"]
                    for row in rows
                    if row["type"] == "result" and "error" in row
                ),
                None,
            )

        with TemporaryDirectory() as folder:
            replace_file(policy := os.path.join(folder, "test.toml"), rules.encode(), durable=False)
            command = [host_run.program, "--output-format=stream-json", "--approval-mode=default"]
            command += [
                *[f"--model={host_run.model}"] * bool(host_run.model),
                f"--admin-policy={policy}",
            ]
            return headless.watch(
                host_run,
                command,
                _trusting(environment),
                lambda rows: _events(host_run, rows),
                failure,
            )

    def history(self, environment: Environment) -> History:
        top, folders, loads = os.path.join(user_folder(environment), "tmp"), set(), {}
        for name in glob("*/chats/session-*.jsonl", root_dir=top):
            marker = os.path.join(top, os.path.dirname(os.path.dirname(name)), ".project_root")
            folders.add(cwd := read_text(marker).strip())
            # A row is written again at each change, so the last one for a call counts.
            for row in json_rows(os.path.join(top, name), b'"activate_skill"'):
                for call in row.get("toolCalls", []):
                    if call["name"] == "activate_skill" and call["status"] == "success":
                        time = datetime.fromisoformat(call["timestamp"]).timestamp()
                        loads[call["id"]] = Load(call["args"]["name"], cwd, time)
        return History(folders, list(loads.values()))


def _trusting(environment: Environment) -> Environment:
    """For a folder that Skillyard made."""
    return environment._replace(
        variables={**environment.variables, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    )


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    calls = {row["tool_id"]: row for row in rows if row["type"] == "tool_use"}
    for is_speech, group in groupby(rows, lambda row: row.get("role") == "assistant"):
        if is_speech:
            yield Event("text", host_run.agent, "".join(row["content"] for row in group))
            continue
        for row in (row for row in group if row["type"] == "tool_result"):
            call = calls[row["tool_id"]]
            arguments = {
                "filePath" if k == "file_path" else k: v for k, v in call["parameters"].items()
            }
            is_withheld = call["tool_name"] in _ACTING and row.get("error", {}).get("type") in (
                "tool_not_registered",
                "policy_violation",
            )
            error = (
                None
                if row["status"] == "success"
                else "approval_required"
                if is_withheld
                else "failed"
            )
            tool = _TOOLS.get(call["tool_name"], call["tool_name"])
            yield Event("tool", host_run.agent, row.get("output", ""), tool, arguments, error)


SWITCH = GeminiSwitch()
