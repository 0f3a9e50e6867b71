"""Put back the version before the last update or removal, offline. A second
rollback undoes the first.

example:
  skillyard rollback release-notes
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_names, add_sharing_options
from skillyard.features.share.removing import rollback


def configure(parser: ArgumentParser) -> None:
    add_names(parser, 1)
    add_sharing_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = rollback(sharing.workspace, *arguments.names, **sharing.options)
    return sharing.reply(result)
