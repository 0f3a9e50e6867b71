"""The `bash` tool."""

import os

from skillyard import limits
from skillyard.runtime.tools.tool import Call, Tool, number, text
from skillyard.system.processes import Finished, run


def _bash(call: Call) -> str:
    script = call.arguments["command"]
    folder = call.path("workdir")
    checks = [
        *call.access.shell(script, folder),
        *call.access.place(os.path.realpath(folder), is_reading=False),
    ]
    call.require(checks)
    milliseconds = call.arguments.get("timeout", limits.SHELL_SECONDS * 1000)
    variables = _variables(call, folder)
    finished = run(
        [call.workspace.view.shell(), "-c", script],
        folder,
        variables,
        seconds=min(milliseconds / 1000, call.memory.seconds_left()),
        most_bytes=limits.SHELL_OUTPUT_BYTES,
        merge_errors=True,
    )
    return _report(finished)


def _variables(call: Call, folder: str) -> dict[str, str]:
    """The workspace's environment variables, with those that plugins add."""
    added = call.plugins.call("shell.env", {"cwd": folder, **call.ids}, {"env": {}})["env"]
    variables = dict(call.workspace.environment.variables)
    for name, value in added.items():
        variables[name] = str(value)
    return variables


def _report(finished: Finished) -> str:
    lines = [finished.output[: limits.TOOL_OUTPUT_CHARS]]
    if len(finished.output) > limits.TOOL_OUTPUT_CHARS:
        lines.append("(The output was cut here.)")
    if finished.stopped:
        lines.append(f"(Stopped: {finished.stopped}.)")
    elif finished.status:
        lines.append(f"(Exit status {finished.status}.)")
    return "\n".join(lines) or "(No output.)"


BASH = Tool(
    name="bash",
    description="Run a shell command, with no input. Its output and errors come back together.",
    properties={
        "command": text("The command."),
        "description": text("What it does, in a few words."),
        "workdir": text("The folder to run it in. By default, the working folder."),
        "timeout": number("The most milliseconds that it may take."),
    },
    required=("command",),
    answer=_bash,
    is_read_only=False,
)
