"""OpenCode v2's commands."""

from skillyard.hosts.opencode.commands import OpenCodeCommands


class V2Commands(OpenCodeCommands):
    builtins = ("init", "review", "goal")
    placeholder = r"\$(ARGUMENTS|[1-9]\d*)"
