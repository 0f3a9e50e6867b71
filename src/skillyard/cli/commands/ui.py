"""Browse and filter the skills, read the reasons, the body and the findings, and
switch skills off and on. It needs the `ui` extra.

example:
  skillyard ui
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply
from skillyard.errors import UsageError
from skillyard.system.extras import require_extra


def configure(parser: ArgumentParser) -> None:
    """It has only the common options."""


def run(arguments: Namespace, console: Console) -> Reply:
    require_extra("ui", "textual")
    if not console.is_interactive or arguments.json:
        raise UsageError("`ui` needs a terminal", help="`skillyard list` prints the same facts")
    from skillyard.ui.app import Browser

    workspace = open_workspace(arguments, console, may_ask=False)
    workspace.skills()  # A config that stops the host is reported here, not on a blank screen.
    browser = Browser(workspace)
    browser.run()
    if browser.failure:
        raise browser.failure
    return Reply()
