"""Turn skills, plugins, subagents or MCP servers off with the host's own switch,
in the global config or with --project in the project's. None of their files is
touched. The edit is judged first, and then confirmed by the real host if that
is installed; what the host does not pick up is rolled back.

examples:
  skillyard disable windows-shell --dry-run
  skillyard disable deploy migrate --effect ask
  skillyard disable 'seo*' --kind skill
  skillyard disable superpowers --all-hosts
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply
from skillyard.cli.switching import add_switch_options, switch_options, switched_reply
from skillyard.features.switch.switching import disable


def configure(parser: ArgumentParser) -> None:
    help = "hide the skill, or ask before each load; default: deny"
    parser.add_argument("--effect", choices=["deny", "ask"], default="deny", help=help)
    add_switch_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result = disable(
        workspace, *arguments.ids, effect=arguments.effect, **switch_options(arguments)
    )
    return switched_reply(result, workspace, console)
