"""The `bash` tool."""

import os

from skillyard import limits
from skillyard.runtime.tools.tool import Call, Tool, number, text
from skillyard.system.processes import run


def _bash(call: Call) -> str:
    script, folder, environment = (
        call.arguments["command"],
        call.path("workdir"),
        call.workspace.environment,
    )
    access = call.access
    call.require(
        [*access.shell(script, folder), *access.place(os.path.realpath(folder), is_reading=False)]
    )
    added = call.plugins.call("shell.env", {"cwd": folder, **call.ids}, {"env": {}})["env"]
    asked_for = call.arguments.get("timeout", limits.SHELL_SECONDS * 1000) / 1000
    finished = run(
        [environment.shell(), "-c", script],
        folder,
        {**environment.variables, **{name: str(value) for name, value in added.items()}},
        seconds=min(asked_for, call.memory.seconds_left()),
        most_bytes=limits.SHELL_OUTPUT_BYTES,
        merge_errors=True,
    )
    output = finished.output[: limits.TOOL_OUTPUT_CHARS]
    notes = ["(The output was cut here.)"] if output != finished.output else []
    if finished.stopped or finished.status:
        notes.append(
            f"(Stopped: {finished.stopped}.)"
            if finished.stopped
            else f"(Exit status {finished.status}.)"
        )
    return "\n".join([output, *notes]) or "(No output.)"


BASH = Tool(
    "bash",
    "Run a shell command, with no input. Its output and errors come back together.",
    {
        "command": text("The command."),
        "description": text("What it does, in a few words."),
        "workdir": text("The folder to run it in. By default, the working folder."),
        "timeout": number("The most milliseconds that it may take."),
    },
    ("command",),
    _bash,
    is_read_only=False,
)
