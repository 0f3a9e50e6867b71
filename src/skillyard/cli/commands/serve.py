"""Offer the skills to an MCP client, as tools and `skill://` resources, and the
commands as prompts. A denied skill is absent, and an `ask` rule asks through
the client. Changes to the files are announced. HTTP is on loopback only, and
needs a bearer token: SKILLYARD_TOKEN, or else a new one that is printed.

examples:
  skillyard serve --agent plan
  skillyard serve --http 8765
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply, diagnostic_lines


def configure(parser: ArgumentParser) -> None:
    help = "serve over HTTP instead of stdio; with no port, a free one"
    parser.add_argument("--http", metavar="PORT", nargs="?", type=int, const=0, help=help)
    help = "for a host that loads the skills itself"
    parser.add_argument("--no-catalog", action="store_true", help=help)


def run(arguments: Namespace, console: Console) -> Reply:
    from secrets import token_urlsafe

    from skillyard.runtime.plugins.loading import running_plugins
    from skillyard.runtime.tools.toolbox import Toolbox
    from skillyard.server.transports import serve_http, serve_stdio

    workspace = open_workspace(arguments, console, may_ask=False)
    workspace.view.agent(workspace.agent)
    chosen = workspace.environment.variables.get("SKILLYARD_TOKEN")
    token = chosen or token_urlsafe(32)

    def announce(url: str) -> None:
        console.tell(
            [f"Serving {url}", f"Authorization: Bearer {'$SKILLYARD_TOKEN' if chosen else token}"]
        )

    with running_plugins(workspace, lambda line: console.tell([line])) as plugins:
        console.tell(line for found in plugins.diagnostics for line in diagnostic_lines(found))
        toolbox = Toolbox(workspace, plugins=plugins, loading=not arguments.no_catalog)
        if arguments.http is None:
            serve_stdio(toolbox)
        else:
            serve_http(toolbox, arguments.http, token, announce)
    return Reply()
