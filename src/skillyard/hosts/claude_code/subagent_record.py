"""What is remembered of a subagent's file. It is apart so that a warm run loads no parser."""

from typing import NamedTuple


class Definition(NamedTuple):
    id: str
    path: str
    description: str = ""
    tools: tuple[str, ...] = ()
    # The host's words for the tools that it may use.
    tools_phrase: str = ""
    model: str | None = None
    # Why the host drops it, with the line and the help.
    fault: tuple[str, int | None, str | None] | None = None
    # Whether it declares hooks or servers of its own.
    has_parts: bool = False
    is_unread: bool = False
    has_only_these_tools: bool = False
    limits: tuple[str, ...] = ()
