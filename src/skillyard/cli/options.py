"""Opens the workspace that the options describe, with the terminal to answer its questions."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from skillyard import limits
from skillyard.cli.console import Console, Line
from skillyard.records.approval import Request
from skillyard.records.trust import Reach
from skillyard.workspace import Workspace


def add_skill_id(parser: ArgumentParser, name: str = "id", **options: Any) -> None:
    parser.add_argument(name, metavar="ID", help="a skill's id, as `list` shows it", **options)


def add_yes(parser: ArgumentParser, help: str = "answer yes, if there is a question") -> None:
    parser.add_argument("-y", "--yes", action="store_true", help=help)


def add_all_hosts(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("--all-hosts", action="store_true", help=help)


def add_global(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-g", "--global", dest="globally", action="store_true", help="for you, in every project"
    )


def add_write_options(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show it, and write nothing")
    add_yes(parser)


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="PROVIDER/MODEL", help="default: the config's `model`")
    help = f"the most seconds for a run; default: {limits.RUN_SECONDS}"
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, default=limits.RUN_SECONDS, help=help
    )


def as_typed(words: list[str]) -> str:
    """Arguments as they would be typed after a command. The shell's grouping is kept."""
    is_grouped = (len(words) > 1 and " " in word and '"' not in word for word in words)
    return " ".join(
        f'"{w}"' if grouped else w for w, grouped in zip(words, is_grouped, strict=True)
    )


def open_workspace(arguments: Namespace, console: Console, *, may_ask: bool = True) -> Workspace:
    can_ask = may_ask and console.is_interactive
    approve = partial(_ask_approval, console) if can_ask else None
    workspace = Workspace(
        arguments.folder,
        host=arguments.host,
        agent=arguments.agent,
        offline=arguments.offline,
        trust=arguments.trust or (partial(_ask_trust, console) if can_ask else None),
        approve=(lambda request: True) if getattr(arguments, "yes", False) else approve,
    )
    console.locate(workspace.environment)
    return workspace


def add_plugins_option(parser: ArgumentParser) -> None:
    parser.add_argument("--plugins", action="store_true", help="run plugins, to see what they add")


def open_with_plugins(arguments: Namespace, console: Console) -> Workspace:
    """With `--plugins` they run for as long as it takes to read the config through them."""
    workspace = open_workspace(arguments, console)
    if arguments.plugins:
        from skillyard.runtime.plugins.loading import running_plugins

        with running_plugins(workspace, lambda line: console.tell([line])) as plugins:
            amended = workspace.view
        amended.reader.diagnostics += plugins.diagnostics
        workspace.view = amended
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
