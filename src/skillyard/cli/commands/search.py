"""Rank the skills that the agent may load, by name, description and body. With
`-` it answers each line of standard input.

examples:
  skillyard search turn a csv into a chart
  skillyard search - --json < queries.txt
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply, deliver
from skillyard.features.search.searching import Match, search


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", metavar="QUERY", nargs="+", help="any text")
    parser.add_argument("--limit", metavar="N", type=int, default=5, help="results; default: 5")
    parser.add_argument(
        "--offer", action="store_true", help="what `connect --search` adds to a message"
    )


def run(arguments: Namespace, console: Console) -> Reply:
    is_piped = arguments.words == ["-"]
    workspace = open_workspace(arguments, console, may_ask=not is_piped)

    def answer(query: str) -> Reply:
        if arguments.offer:
            from skillyard.features.search.offering import offer

            offered = offer(workspace, query)
            return Reply(offered._asdict(), offered.text.splitlines)
        results = search(workspace, query, limit=arguments.limit, on_progress=console.progress)
        return Reply({"query": query, "results": results}, lambda: _lines(results, console))

    if not is_piped:
        return answer(" ".join(arguments.words))
    for line in sys.stdin.buffer:
        deliver(answer(line.decode("utf-8-sig", "replace").strip()), console, arguments.json)
        sys.stdout.flush()
    return Reply(is_delivered=True)


def _lines(results: list[Match], console: Console) -> Iterator[Line]:
    rows = [
        (
            Styled(f"{m.score:.1f}", "dim"),
            Styled(m.id, "bold"),
            " ".join((m.description or "").split()),
        )
        for m in results
    ]
    yield from console.table(rows, right=[0], fit=True) if rows else ["No skill matches."]
