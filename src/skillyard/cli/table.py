"""Every command: its group and its one-line summary. Its module is imported only when it runs."""

from importlib import import_module
from types import ModuleType

GROUPS = {
    "Start here": {
        "list": "show what the agent gets, its cost, and what the host drops",
        "inspect": "explain one item: the deciding line, or why it is missing",
        "disable": "turn a skill, plugin, subagent or server off, and check it",
        "cost": "show what each request carries, what is unused, and what to cut",
        "add": "install skills or a team's set-up, reviewed and pinned",
    },
    "See more": {
        "instructions": "show the instruction files, in the order the model gets them",
        "commands": "show the custom commands, and where each comes from",
    },
    "Control": {
        "enable": "undo `disable`, leaving the config as it was",
        "trust": "let this project run its code and reach outside itself",
        "ui": "browse, filter and switch items in the terminal",
    },
    "Use": {
        "load": "print a skill as the model gets it, if the rules allow",
        "prompt": "print the instructions and the catalog as a system prompt",
        "search": "find the skills that fit a task",
        "expand": "print a custom command with its arguments filled in",
        "run": "give a prompt or a command to a small headless agent",
        "serve": "offer the skills to any MCP client",
        "connect": "give the host a `skill_management` tool",
        "call": "call one of the model's tools from a script",
    },
    "Write": {
        "new": "start a skill or a command",
        "check": "lint skills, commands and rules",
        "audit": "review someone else's skill, command or plugin, offline",
        "diff": "show what a change does to the agent, straight from git",
        "test": "check that a skill triggers, stays quiet nearby, and works",
    },
    "Share": {
        "install": "reproduce skillyard.lock exactly, or report drift",
        "update": "move to newer versions, after the diff and the audit",
        "patch": "record your edits to an installed item, so that they last",
        "rollback": "put back the version before, offline",
        "remove": "delete what was installed, and keep your edits",
        "sync": "give each host what you wrote for another",
        "publish": "write a site that people can read, and install from",
    },
    "Shell": {
        "completion": "print the tab-completion script for a shell",
    },
}
SUMMARIES = {name: summary for group in GROUPS.values() for name, summary in group.items()}


def command_module(name: str) -> ModuleType:
    return import_module(f"skillyard.cli.commands.{name}")
