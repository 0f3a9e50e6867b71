"""What a run's commands show of the skills that were read, when the shell is PowerShell."""

import shlex

import pytest

from skillyard.hosts.codex.runner import _command_event
from skillyard.records.running import HostRun

POWERSHELL = r"C:\Program Files\PowerShell\7\pwsh.exe"
HOST_RUN = HostRun(*[None] * len(HostRun._fields))._replace(is_read_only=True)


def event_for(script):
    command = shlex.join([POWERSHELL, "-NoProfile", "-Command", script])
    return _command_event(HOST_RUN, {"command": command, "aggregated_output": "", "exit_code": 0})


@pytest.mark.parametrize(
    ("path", "quote"), [(r".agents\skills\a\SKILL.md", ""), (r"C:\Ann Lee\skills\a\SKILL.md", "'")]
)
def test_a_path_with_backslashes_is_a_skills(path, quote):
    event = event_for(f"Get-Content {quote}{path}{quote}")
    assert (event.tool, event.arguments) == ("skill", {"name": "a", "location": path})


def test_looking_around_is_told_from_running_something():
    assert event_for("Get-ChildItem src").tool == "grep"
    assert event_for("npm test").tool == "bash"
