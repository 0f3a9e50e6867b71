"""The entries of `permissions` and `allowed-tools` that bear on filling in a command."""

import os
import re
from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.hosts.claude_code.command_files import fields_at
from skillyard.hosts.claude_code.config import Config
from skillyard.records.commands import Command
from skillyard.records.rules import Effect, Rule
from skillyard.system.environment import Environment

# `Bash`, `Bash(git diff:*)` or `Read(./secrets/**)`, in a list with commas or spaces.
_ENTRY = r"(?<![^\s,])(?P<tool>Bash|Read)(?:\((?P<subject>.*?)\))?(?![^\s,])"
_WEAKEST_FIRST: tuple[Effect, ...] = ("allow", "ask", "deny")


def command_rules(command: Command, config: Config) -> list[Rule]:
    environment = config.layout.environment
    rules = []
    for entry, effect, place in _entries(command, config):
        for found in re.finditer(_ENTRY, entry):
            subject = found["subject"] or "*"
            if found["tool"] == "Bash":
                pattern = re.sub(r":\*$", " *", subject)
                rules.append(Rule("bash", pattern, effect, *place, "shared"))
            elif effect != "allow":
                patterns = _path_patterns(subject, environment)
                rules += (Rule("read", pattern, effect, *place, "shared") for pattern in patterns)
    return rules


def _entries(command: Command, config: Config) -> Iterator[tuple[str, Effect, Place]]:
    path = command.place.path or ""
    fields = fields_at(path, config.layout.environment.files)
    tools = fields.get("allowed-tools")
    for entry in tools if isinstance(tools, list) else [tools]:
        yield str(entry), "allow", fields.place("allowed-tools")._replace(path=path)
    for effect in _WEAKEST_FIRST:
        for layer in config.layers:
            for entry, place in layer.settings.section("permissions").listed(effect):
                yield str(entry), effect, place


def _path_patterns(subject: str, environment: Environment) -> Iterator[str]:
    """The host's are as in a .gitignore. These match no less, so that no refusal is lost."""
    subject = subject.replace("**/", "*").removesuffix("/")
    if subject.startswith("//"):
        starts = [subject.removeprefix("/")]
    elif subject.startswith("~/"):
        starts = [environment.resolve(subject)]
    else:
        relative = subject.removeprefix("./").removeprefix("/")
        starts = [os.path.join(environment.project, relative), f"*/{relative}"]
    for start in starts:
        yield start
        yield f"{start}/*"
