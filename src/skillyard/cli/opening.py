"""Opens the workspace that the options describe, with the terminal to answer its questions."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from skillyard.cli.console import Console, Line
from skillyard.records import Reach, Request
from skillyard.workspace import Workspace


def add_skill_id(parser: ArgumentParser, name: str = "id", **options: Any) -> None:
    parser.add_argument(name, metavar="ID", help="a skill's id, as `list` shows it", **options)


def add_yes(parser: ArgumentParser, help: str = "do not ask first") -> None:
    parser.add_argument("-y", "--yes", action="store_true", help=help)


def add_write_options(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show it, and write nothing")
    add_yes(parser)


def open_workspace(arguments: Namespace, console: Console, *, may_ask: bool = True) -> Workspace:
    can_ask = may_ask and console.is_interactive
    approve = partial(_ask_approval, console) if can_ask else None
    workspace = Workspace(
        arguments.folder,
        host=arguments.host,
        agent=arguments.agent,
        trust=arguments.trust or (partial(_ask_trust, console) if can_ask else None),
        approve=(lambda request: True) if getattr(arguments, "yes", False) else approve,
    )
    console.locate(workspace.environment)
    return workspace


def context_of(workspace: Workspace) -> dict[str, Any]:
    return {"host": workspace.host.id, "agent": workspace.agent}


def heading(workspace: Workspace) -> str:
    return f"{workspace.host.title}, agent {workspace.agent}"


def reach_lines(reach: list[Reach], console: Console) -> list[Line]:
    origin = (item.path if item.path not in (None, item.name) else "" for item in reach)
    return console.table(
        [("", i.kind, i.name, at or "") for i, at in zip(reach, origin, strict=True)]
    )


def _ask_approval(console: Console, request: Request) -> bool:
    return console.confirm(f"Allow {request.action} `{request.subject}` ({request.reason})?")


def _ask_trust(console: Console, reach: list[Reach]) -> bool:
    if reach:
        console.tell(["This project could then run or reach:", *reach_lines(reach, console)])
    return console.confirm("Trust this project, and remember that?")
