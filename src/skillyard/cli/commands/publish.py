"""Check and audit a folder of skills, then write a static site that OpenCode, the
skills CLI and `skillyard add` can all read.

example:
  skillyard publish .agents/skills --out site
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.options import add_write_options
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_accept_risk
from skillyard.features.publish.publishing import publish


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="DIR", help="a skill, or a folder of them")
    parser.add_argument("--out", metavar="SITE", required=True, help="the folder to write")
    parser.add_argument("--title", default="Skills", help="the page's heading")
    add_accept_risk(parser)
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = publish(
        sharing.workspace, arguments.source, arguments.out, title=arguments.title, **sharing.options
    )
    return sharing.reply(result)
