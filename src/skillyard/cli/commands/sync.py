"""Give each host in use what you wrote for another. Originals are never changed.
An edit made in a copy is reported, and never overwritten.

Without --kind, or `kinds` under [sync] in skillyard.toml, it only keeps real
copies of .agents/skills in .claude/skills.

examples:
  skillyard sync
  skillyard sync --kind all --dry-run
  skillyard sync --kind agent,mcp --trust
  skillyard sync --kind all --check
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_kind
from skillyard.cli.reply import DRY_RUN_NOTE, Reply
from skillyard.cli.sharing import Sharing, add_sharing_options, failure
from skillyard.cli.synced import synced_lines
from skillyard.features.sync.syncing import sync


def configure(parser: ArgumentParser) -> None:
    add_kind(parser, "carry this kind, or `all`; may be repeated")
    parser.add_argument("--check", action="store_true", help="only report drift, and fail on it")
    parser.add_argument(
        "--no-verify", dest="verify", action="store_false", help="do not ask the real hosts"
    )
    add_sharing_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = sync(
        sharing.workspace,
        kinds=arguments.kinds,
        check=arguments.check,
        verify=arguments.verify,
        **sharing.options,
    )
    is_done = not (arguments.dry_run or arguments.check)

    def text() -> Iterator[Line]:
        yield from synced_lines(result, console, is_done=is_done)
        if arguments.dry_run:
            yield DRY_RUN_NOTE

    return Reply(result._asdict(), text, result.diagnostics, failure(result.diagnostics))
