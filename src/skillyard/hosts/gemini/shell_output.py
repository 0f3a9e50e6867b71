"""What Gemini CLI puts in a command in place of a shell block."""

import re
import shlex
from typing import TYPE_CHECKING

from skillyard.core.templates import Script
from skillyard.hosts.gemini.config import Config

if TYPE_CHECKING:
    from skillyard.system.processes import Finished

_COLOUR = r"\x1b\[[0-9;]*m"


def output(script: Script, finished: "Finished", config: Config) -> str:
    """By default the host runs a block in a pseudo-terminal, and takes success for a signal."""
    text = re.sub(_COLOUR, "", finished.output)
    shell = config.settings.section("tools").section("shell")
    has_terminal = shell.get("enableInteractiveShell") is not False
    if has_terminal:
        text = text.replace("\r\n", "\n").expandtabs().rstrip("\n")
    start = f"{text}\n[Shell command '{script.pasted(_quoted)}'"
    if finished.status:
        return f"{start} exited with code {finished.status}]"
    return f"{start} terminated by signal 0]" if has_terminal else text


def _quoted(word: str) -> str:
    """A word as the host quotes it for a shell."""
    if "'" in word and "!" in word:
        return shlex.quote(word)
    if "'" in word:
        escaped = re.sub(r'["\\$`]', r"\\\g<0>", word)
        return f'"{escaped}"'
    if re.search(r'["\s\\]', word):
        return f"'{word}'"
    return re.sub(r"[#!$&()*,:;<=>?@\[\]^`{|}~]", r"\\\g<0>", word)
