"""Show the instruction files (AGENTS.md, its fallbacks, and the config's
`instructions`) in the order that the model gets them, and those passed over.

example:
  skillyard instructions -C packages/api
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import context_of, heading, open_workspace
from skillyard.cli.reply import Reply, column_titles, diagnostic_lines, plural


def configure(parser: ArgumentParser) -> None:
    """`instructions` has only the options of every command."""


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    files = workspace.instructions()
    _, file_diagnostics = workspace.view.instructions
    diagnostics = [*workspace.view.config_diagnostics, *file_diagnostics]

    def text() -> Iterator[Line]:
        count = plural(len(files), "instruction file")
        tokens = sum(file.tokens for file in files)
        summary = f"{count}, about {tokens:,} tokens on every request"
        yield [Styled(f"{heading(workspace)}: ", "bold"), summary]
        if files:
            rows = [(file.scope, f"{file.tokens:,}", file.source) for file in files]
            yield ""
            yield from console.table([column_titles("SCOPE", "TOKENS", "FILE"), *rows], right=[1])
        if diagnostics:
            yield ""
        for found in diagnostics:
            yield from diagnostic_lines(found)

    fields = {**context_of(workspace), "instructions": files}
    return Reply(fields, text, diagnostics, shows_diagnostics=True)
