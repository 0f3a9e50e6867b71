"""What an item runs or reaches, in words that hold no secret."""

import re
import shlex

from skillyard.formats.command_secrets import redacted
from skillyard.formats.secrets import masked
from skillyard.formats.tree import shown, to_plain
from skillyard.formats.urls import without_secrets
from skillyard.records.items import Run

_SHOWN_CHARS = 100
# The options of `npx`, `python` and the like after which the code's name still follows.
_PLAIN_OPTIONS = ("-y", "--yes", "-m", "run", "dlx", "exec", "x")
_CODE_NAME = r"[\w@$./{}-][\w@$./{}=:-]*"
_URL_PATH = r"""(://[^\s/"']+)/[^\s"')]*"""


def identity(run: Run) -> str:
    """All that makes it this run, apart from its line."""
    return repr((run.kind, run.name, run.command, run.code, _unordered(to_plain(run.definition))))


def in_words(run: Run) -> str:
    if run.kind == "MCP server" and run.command:
        return f"runs `{_cut(_program(shown(run.command)))}`"
    if run.command:
        _, opening, command = run.summary.partition(" (runs ")
        return f"runs `{_cut(command.removesuffix(')') if opening else run.summary)}`"
    _, opening, address = run.name.partition(" (reaches ")
    if opening:
        return f"reaches {address.removesuffix(')')}"
    if run.kind in ("url", "outside file", "reference"):
        # Some services put the key in the path.
        address = re.sub(_URL_PATH, r"\1/...", without_secrets(run.name))
        return f"reaches {address}"
    if run.kind in ("plugin", "tool"):
        return f"loads the code of {run.summary}"
    return f"sets the {run.kind} `{run.summary}`".replace("the setting ", "")


def _program(command: str) -> str:
    """The program, with the package or script that it starts. Later words may be tokens."""
    try:
        program, *words = shlex.split(command)
    except ValueError:
        return "..."
    kept = [program.partition(" ")[0]]
    while words and words[0] in _PLAIN_OPTIONS:
        kept.append(words.pop(0))
    is_runner = len(kept) > 1 or re.search(
        r"(?:^|/)(?:\w+x|node|bun|deno|python3?|\w*sh)$", program
    )
    if words and is_runner and re.fullmatch(_CODE_NAME, words[0]) and words[0][0] != "-":
        kept.append(words.pop(0))
    return redacted(masked(" ".join([*kept, "..."] if words else kept)))


def _cut(command: str) -> str:
    line = " ".join(masked(command).split())
    return line if len(line) <= _SHOWN_CHARS else f"{line[:_SHOWN_CHARS]}..."


def _unordered(value: object) -> object:
    if isinstance(value, dict):
        return sorted((str(key), repr(_unordered(inner))) for key, inner in value.items())
    return [_unordered(inner) for inner in value] if isinstance(value, list) else value
