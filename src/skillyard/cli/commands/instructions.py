"""Show the instruction files (AGENTS.md, its fallbacks, and the config's
`instructions`) in the order that the model gets them, those that arrive later
in a conversation, and those passed over.

example:
  skillyard instructions -C packages/api
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import context_of, heading, open_workspace
from skillyard.cli.reply import Reply, column_titles, diagnostic_lines, grouped, plural
from skillyard.features.instructions import LaterInstruction, later_instructions


def configure(parser: ArgumentParser) -> None:
    """`instructions` has only the options of every command."""


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    files = workspace.instructions()
    later = later_instructions(workspace)
    diagnostics = [*workspace.view.config_diagnostics, *later.diagnostics]

    def text() -> Iterator[Line]:
        count = plural(len(files), "instruction file")
        tokens = sum(file.tokens for file in files)
        summary = f"{count}, about {tokens:,} tokens on every request"
        yield [Styled(f"{heading(workspace)}: ", "bold"), summary]
        yield from incomplete_lines(diagnostics)
        if files:
            rows = [(file.scope, f"{file.tokens:,}", file.source) for file in files]
            yield ""
            yield from console.table([column_titles("SCOPE", "TOKENS", "FILE"), *rows], right=[1])
        yield from _later_lines(later.files, console)
        if notes := [found for found in diagnostics if not found.is_gap]:
            yield ""
        for found, *alike in grouped(notes):
            yield from diagnostic_lines(found, alike=alike)

    fields = {"instructions": files, "later": later.files, "complete": later.complete}
    return Reply({**context_of(workspace), **fields}, text, diagnostics, shows_diagnostics=True)


def _later_lines(files: Sequence[LaterInstruction], console: Console) -> Iterator[Line]:
    if not files:
        return
    tokens = sum(file.tokens for file in files)
    yield ""
    yield [Styled("Later: ", "bold"), f"{plural(len(files), 'file')}, up to {tokens:,} more tokens"]
    yield ""
    rows = [(file.scope, f"{file.tokens:,}", file.source, file.when) for file in files]
    titles = column_titles("SCOPE", "TOKENS", "FILE", "ARRIVES WHEN")
    yield from console.table([titles, *rows], right=[1])
