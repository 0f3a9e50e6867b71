"""Record your edits to an installed item as a diff in .agents/patches. Commit it
with the lock: `install` applies it, and `update` carries it forward.

example:
  skillyard patch release-notes
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_names, add_sharing_options
from skillyard.features.share.patching import patch


def configure(parser: ArgumentParser) -> None:
    add_names(parser, "+")
    add_sharing_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = patch(
        sharing.workspace, *arguments.names, globally=arguments.globally, dry_run=arguments.dry_run
    )
    return sharing.reply(result)
