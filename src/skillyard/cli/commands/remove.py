"""Delete an item's files, or those of a whole source, and no others. A file that
you edited is kept in Skillyard's trash.

examples:
  skillyard remove release-notes
  skillyard remove acme/skills
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_names, add_sharing_options
from skillyard.features.share.removing import remove


def configure(parser: ArgumentParser) -> None:
    add_names(parser, "+")
    add_sharing_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = remove(sharing.workspace, *arguments.names, **sharing.options)
    return sharing.reply(result)
