"""Check and audit a folder of skills, then write a static site with a page for
each. OpenCode, the skills CLI and `skillyard add` can all install from it.

example:
  skillyard publish .agents/skills --out site --url https://example.com/skills
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_write_options
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_accept_risk
from skillyard.features.publish.addresses import FRONT_PAGE
from skillyard.features.publish.publishing import publish


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="DIR", help="a skill, or a folder of them")
    parser.add_argument("--out", metavar="SITE", required=True, help="the folder to write")
    parser.add_argument("--title", default="Skills", help="the site's heading")
    help = "where the site will be, so that its commands are whole without JavaScript"
    parser.add_argument("--url", metavar="ADDRESS", help=help)
    add_accept_risk(parser)
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = publish(
        sharing.workspace,
        arguments.source,
        arguments.out,
        title=arguments.title,
        url=arguments.url,
        **sharing.options,
    )
    reply = sharing.reply(result)

    def text() -> Iterator[Line]:
        yield from reply.text()
        if not arguments.dry_run:
            folder = arguments.out.rstrip("/\\")
            yield f"Open {folder}/{FRONT_PAGE}, or put that folder on any static host."

    return reply._replace(text=text)
