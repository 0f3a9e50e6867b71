"""Print the text that the model would get for a custom command. Arguments never
become shell. A project's shell blocks need trust, and all obey your rules.

examples:
  skillyard expand migrate add a unique index on users.email
  skillyard expand review-diff --dry-run -- --staged
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Block, Console, Line, Styled
from skillyard.cli.options import add_yes, as_typed, open_workspace
from skillyard.cli.reply import Reply
from skillyard.features.commands.expansion import expand
from skillyard.records.commands import Attachment


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the command, with or without its `/`")
    parser.add_argument("words", metavar="ARGUMENTS", nargs="*", help="what follows its name")
    parser.add_argument("--dry-run", action="store_true", help="show shell blocks, and run none")
    add_yes(parser, "approve `ask` rules; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    expansion = expand(
        workspace, arguments.name, as_typed(arguments.words), dry_run=arguments.dry_run
    )

    def text() -> Iterator[Line]:
        yield Block(expansion.text)
        console.tell(
            Styled(f"Attached: {_described(each)}", "dim") for each in expansion.attachments
        )

    return Reply({"host": workspace.host.id, **expansion._asdict()}, text, expansion.diagnostics)


def _described(attachment: Attachment) -> str:
    path, first, last = attachment
    if last is None:
        return path if first == 1 else f"{path}, from line {first}"
    if last < first:
        return f"nothing of {path}, because the range runs backwards"
    return f"{path}, line {first}" if first == last else f"{path}, lines {first} to {last}"
