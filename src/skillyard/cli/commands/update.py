"""Move installed items to what their sources have now, after showing the diff and
any new audit findings. Pinned commits stay, and your edits are merged or kept.

examples:
  skillyard update --dry-run
  skillyard update release-notes
  skillyard update acme/skills --to v2.0.0
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_names, add_sharing_options
from skillyard.features.share.updating import update


def configure(parser: ArgumentParser) -> None:
    add_names(parser, "*")
    parser.add_argument("--to", metavar="REF", help="move to this tag, branch or commit")
    add_sharing_options(parser, is_reviewed=True)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = update(sharing.workspace, *arguments.names, to=arguments.to, **sharing.options)
    return sharing.reply(result)
