"""Make the files exactly what skillyard.lock pins, or fail. With no such lock it
adopts skills-lock.json.

examples:
  skillyard install
  skillyard install --check
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_sharing_options
from skillyard.features.share.installing import install


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="only report drift, and fail on it")
    help = "with --check, fail on any skill that is not in the lock"
    parser.add_argument("--all-locked", action="store_true", help=help)
    parser.add_argument("--adopt", action="store_true", help="take over skills-lock.json's skills")
    add_sharing_options(parser, is_reviewed=True)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = install(
        sharing.workspace,
        check=arguments.check,
        all_locked=arguments.all_locked,
        adopt=arguments.adopt,
        **sharing.options,
    )
    return sharing.reply(result, is_check=arguments.check)
