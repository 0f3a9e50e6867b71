"""Install skills, or a team's whole set-up, as real files pinned in
skillyard.lock. It shows the contents and the audit first, and runs nothing.

examples:
  skillyard add acme/skills@release-notes
  skillyard add git@git.example.com:team/setup.git#v2 --owner dana
  skillyard add acme/marketplace --plugin review-kit
  skillyard add https://skills.example.com --global
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from skillyard.cli.console import Console
from skillyard.cli.reply import Reply
from skillyard.cli.sharing import Sharing, add_sharing_options
from skillyard.features.share.adding import add
from skillyard.features.share.records import Choice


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
    help = "only this Claude Code plugin, whole; other hosts get its skills"
    parser.add_argument("--plugin", metavar="NAME", action="append", default=[], help=help)
    parser.add_argument("--as", dest="name", metavar="NAME", help="install it under this name")
    help = "do not bring the other skills that a skill needs"
    parser.add_argument("--no-deps", dest="with_needs", action="store_false", help=help)
    parser.add_argument("--skills-only", action="store_true", help="no other part of a set-up")
    parser.add_argument("--owner", metavar="WHO", help="who reviews its updates")
    add_sharing_options(parser, is_reviewed=True)


def run(arguments: Namespace, console: Console) -> Reply:
    sharing = Sharing(arguments, console)
    result = add(
        sharing.workspace,
        arguments.source,
        skills=arguments.skill,
        pick=arguments.pick,
        plugins=arguments.plugin,
        name=arguments.name,
        with_needs=arguments.with_needs,
        choose=partial(_choose, console) if console.has_screen else None,
        skills_only=arguments.skills_only,
        owner=arguments.owner,
        **sharing.options,
    )
    return sharing.reply(result)


def _choose(console: Console, choices: list[Choice]) -> list[str]:
    from skillyard.cli.picker import pick

    return pick(choices, console)
