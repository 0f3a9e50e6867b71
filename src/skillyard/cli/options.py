"""The options that several commands take, and the workspace that they describe."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from skillyard import limits
from skillyard.cli.console import Console, Line
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.records.approval import Approve, Request
    from skillyard.records.trust import Reach


def add_skill_id(parser: ArgumentParser, name: str = "id", nargs: str | None = None) -> None:
    parser.add_argument(name, metavar="ID", nargs=nargs, help="an id, as `list` shows it")


def add_kind(parser: ArgumentParser, help: str) -> None:
    """`kinds_named` reads what it collects."""
    parser.add_argument(
        "--kind", dest="kinds", metavar="KIND", action="append", default=[], help=help
    )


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


def add_plugins_option(parser: ArgumentParser) -> None:
    parser.add_argument("--plugins", action="store_true", help="run plugins, to see what they add")


def as_typed(words: list[str]) -> str:
    """Arguments as they would be typed after a command. The shell's grouping is kept."""
    if len(words) == 1:
        return words[0]
    return " ".join(map(_quoted_if_grouped, words))


def _quoted_if_grouped(word: str) -> str:
    if " " in word and '"' not in word:
        return f'"{word}"'
    return word


def open_workspace(arguments: Namespace, console: Console, *, may_ask: bool = True) -> Workspace:
    """Its questions go to the terminal, if there is one and `may_ask` allows it."""
    ask_trust = None
    approve: Approve | None = None
    if may_ask and console.is_interactive:
        ask_trust = partial(_ask_trust, console)
        approve = partial(_ask_approval, console)
    if getattr(arguments, "yes", False):
        approve = _approve_everything
    workspace = Workspace(
        arguments.folder,
        host=arguments.host,
        agent=arguments.agent,
        offline=arguments.offline,
        trust=arguments.trust or ask_trust,
        approve=approve,
        notify=console.note,
    )
    console.locate(workspace.environment)
    return workspace


def open_with_plugins(arguments: Namespace, console: Console) -> Workspace:
    """With `--plugins` they run for as long as it takes to read the config through them."""
    workspace = open_workspace(arguments, console)
    if arguments.plugins:
        from skillyard.runtime.plugins.loading import running_plugins

        with running_plugins(workspace, console.note) as plugins:
            amended = workspace.view
        amended.reader.diagnostics += plugins.diagnostics
        workspace.view = amended
    return workspace


def context_of(workspace: Workspace) -> dict[str, Any]:
    """The JSON fields that say whom an answer is about."""
    return {"host": workspace.host.id, "agent": workspace.agent}


def heading(workspace: Workspace) -> str:
    """The words that say whom an answer is about."""
    return f"{workspace.host.title}, agent {workspace.agent}"


def reach_lines(reach: "list[Reach]", console: Console) -> list[Line]:
    """A table of what a project could run or reach, with the file that names each."""
    rows = []
    for item in reach:
        named_in = item.path if item.path != item.name else None
        rows.append(("", item.kind, item.name, named_in or ""))
    return console.table(rows)


def _approve_everything(request: "Request") -> bool:
    return True


def _ask_approval(console: Console, request: "Request") -> bool:
    return console.confirm(f"Allow {request.action} `{request.subject}` ({request.reason})?")


def _ask_trust(console: Console, reach: "list[Reach]") -> bool:
    if reach:
        console.tell(["This project could then run or reach:", *reach_lines(reach, console)])
    return console.confirm("Trust this project, and remember that?")
