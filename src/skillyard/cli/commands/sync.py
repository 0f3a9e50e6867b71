"""Keep real copies of .agents/skills in .claude/skills. An edit made in a copy is
reported, and never overwritten.

examples:
  skillyard sync
  skillyard sync --check
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_sharing_options
from skillyard.features.share.syncing import sync


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="only report drift, and fail on it")
    add_sharing_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = sync(sharing.workspace, check=arguments.check, **sharing.options)
    return sharing.reply(result, is_check=arguments.check)
