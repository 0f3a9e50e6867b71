"""Call one of the model's tools, and print what the model would get. Its
arguments are a JSON object, given here or on standard input.

example:
  skillyard call skill_management '{"action": "list"}'
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Block, Console
from skillyard.cli.options import add_yes, open_workspace
from skillyard.cli.reply import Reply
from skillyard.cli.streams import input_lines
from skillyard.errors import SkillyardError
from skillyard.runtime.tools.toolbox import Toolbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="such as `skill` or `skill_management`")
    parser.add_argument("arguments", metavar="JSON", nargs="?", help="the tool's arguments")
    add_yes(parser, "approve whatever the call asks for; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    toolbox = Toolbox(open_workspace(arguments, console))
    given = arguments.arguments or "".join(input_lines(help="give the JSON as an argument"))
    result = toolbox.call(arguments.tool, given)
    fields = {"text": result.text, "request": result.request}
    if result.error:
        help = "add --yes" if result.request else None
        return Reply(fields, error=SkillyardError(result.text, code=result.error, help=help))
    return Reply(fields, lambda: [Block(result.text)])
