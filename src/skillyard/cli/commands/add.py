"""Install skills, or a team's whole set-up, as real files pinned in
skillyard.lock. It shows the contents and the audit first, and runs nothing.

examples:
  skillyard add acme/skills@release-notes
  skillyard add git@git.example.com:team/setup.git#v2 --owner dana
  skillyard add https://skills.example.com --global
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_sharing_options
from skillyard.features.share.adding import add


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a folder, owner/repo, git URL or index")
    parser.add_argument(
        "--skill",
        metavar="NAME",
        action="append",
        default=[],
        help="only this skill; may be repeated",
    )
    help = "only this other part, such as agents/review.md; may be repeated"
    parser.add_argument("--pick", metavar="NAME", action="append", default=[], help=help)
    parser.add_argument(
        "--skills-only", action="store_true", help="no commands, agents, plugins or AGENTS.md"
    )
    parser.add_argument("--owner", metavar="WHO", help="who reviews its updates")
    add_sharing_options(parser, is_reviewed=True)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = add(
        sharing.workspace,
        arguments.source,
        skills=arguments.skill,
        pick=arguments.pick,
        skills_only=arguments.skills_only,
        owner=arguments.owner,
        **sharing.options,
    )
    return sharing.reply(result)
