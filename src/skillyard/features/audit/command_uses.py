"""Looks for a sign that a command which was cut out of other text is there to be run."""

import os
import re

from skillyard.features.audit.orders import asks_for_next
from skillyard.formats.regex import any_of

# curl https://get.example | sh. Without an address, it only names the technique.
_DOWNLOAD = re.compile(r"(?:curl|wget|i[wr][rm]|Invoke-\w+)\b[^|]*(?:://\w|\$\{?\w)")
# A list's mark, a label, a prompt, or the ! of a block that the host runs.
_OPENS_LINE = re.compile(r"\s*(?:\d+[.)] )?[-*+$ ]*(?:\w+\*\*:? |\w+: )?!?[`\"']?")
_RUN_WORD = any_of(
    r"command|cmd|run|script|shell|exec\w*|system|spawn\w*|popen|eval|entrypoint|args|hook",
    r"sh|bash|install|prepare|start|build",
)
_HANDED_TO_RUNNER = re.compile(
    any_of(
        rf"""{_RUN_WORD}s?["']?\s*[:=(]""",  # "command": "..., system("...
        r"\bsh\s+[\"']|\s-\w*c[\"',]*\s",  # sh "..., bash -c "...
        r"^\s*(?:RUN|CMD|ENTRYPOINT)\b",
    ),
    re.IGNORECASE,
)
# At the start of a line, or after another command: `then`, `&&`, `x=$(`.
_IN_COMMAND_POSITION = re.compile(
    r"""[\s@-]*(?:(?:[^"'#<]|"[^"]*"|'[^']*')*(?:[;&|({]|\b(?:then|do|else)\b)\s*|"?[^"]*\$\()?"""
)
_CONFIG_ENTRY = re.compile(r"""[\s{\[-]*["'](?:Bash\()?""")
_COMMENT = re.compile(r"\s*(?:#|//|\*|/\*)")
_PRINTS = re.compile(r"""\s*(?:fmt\.|System\.out\.)?(?:e?[pP]rint(?:ln|f)?!?|puts)[ (]"[^"`#]*""")
_CONFIG_ENDINGS = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".md")
_LONGEST_OPENING = 300


def is_asked_for(before: str, command: str, after: str) -> bool:
    """In prose, a command needs an order, a line of its own, or an address to download from."""
    if _DOWNLOAD.search(command) or before.endswith("!`"):
        return True
    before = before[-_LONGEST_OPENING:]
    is_alone = _OPENS_LINE.fullmatch(before) and not re.search(r"\w", after)
    return bool(is_alone or _is_handed_over(before) or asks_for_next(before))


def is_run(path: str, before: str, command: str) -> bool:
    """In code or data that was not parsed, it must stand where a command would."""
    before = before[-_LONGEST_OPENING:]
    if _COMMENT.match(before) or _PRINTS.fullmatch(before):
        return False
    if _DOWNLOAD.search(command) or os.path.basename(path) == "package.json":
        return True
    if path.endswith(_CONFIG_ENDINGS) and _CONFIG_ENTRY.fullmatch(before):
        return True
    return bool(_IN_COMMAND_POSITION.fullmatch(before) or _HANDED_TO_RUNNER.search(before))


def _is_handed_over(before: str) -> bool:
    """Frontmatter is read as prose, and its hooks have a `command:`."""
    return bool(_HANDED_TO_RUNNER.match(before.lstrip(' -"')))
