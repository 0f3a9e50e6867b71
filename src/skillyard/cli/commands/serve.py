"""Offer the skills to an MCP client, as tools and `skill://` resources, and the
commands as prompts. A denied skill is absent, and an `ask` rule asks through
the client. Changes to the files are announced. HTTP is on loopback only, and
needs a bearer token: SKILLYARD_TOKEN, or else a new one that is printed.

examples:
  skillyard serve --agent plan
  skillyard serve --http 8765
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from skillyard.cli import streams
from skillyard.cli.console import Console
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply, diagnostic_lines
from skillyard.system.extras import require_extra

if TYPE_CHECKING:
    from skillyard.runtime.tools.toolbox import Toolbox


def configure(parser: ArgumentParser) -> None:
    help = "serve over HTTP instead of stdio; with no port, a free one"
    parser.add_argument("--http", metavar="PORT", nargs="?", type=port, const=0, help=help)
    help = "for a host that loads the skills itself"
    parser.add_argument("--no-catalog", action="store_true", help=help)


def port(text: str) -> int:
    """A port number. argparse puts this function's name in its message about a bad one."""
    number = int(text)
    if not 0 <= number <= 65535:
        raise ValueError(text)
    return number


def run(arguments: Namespace, console: Console) -> Reply:
    require_extra("mcp", "mcp")
    from skillyard.runtime.plugins.loading import running_plugins
    from skillyard.runtime.tools.toolbox import Toolbox

    workspace = open_workspace(arguments, console, may_ask=False)
    workspace.view.agent(workspace.agent)  # An unknown agent is refused before anything starts.
    with running_plugins(workspace, console.note) as plugins:
        for diagnostic in plugins.diagnostics:
            console.tell(diagnostic_lines(diagnostic))
        toolbox = Toolbox(workspace, plugins=plugins, loading=not arguments.no_catalog)
        if arguments.http is None:
            _over_stdio(toolbox)
        else:
            _over_http(toolbox, arguments.http, console)
    return Reply()


def _over_stdio(toolbox: "Toolbox") -> None:
    from skillyard.server.transports import serve_stdio

    help = "have an MCP client start this command, or add --http"
    streams.require_input(help)
    streams.require_output(help)
    serve_stdio(toolbox)


def _over_http(toolbox: "Toolbox", port: int, console: Console) -> None:
    from secrets import token_urlsafe

    from skillyard.server.transports import serve_http

    users_token = toolbox.workspace.environment.variables.get("SKILLYARD_TOKEN")
    token = users_token or token_urlsafe(32)
    shown_token = "$SKILLYARD_TOKEN" if users_token else token

    def announce(url: str) -> None:
        console.tell([f"Serving {url}", f"Authorization: Bearer {shown_token}"])

    serve_http(toolbox, port, token, announce)
