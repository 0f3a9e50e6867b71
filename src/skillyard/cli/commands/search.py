"""Rank the skills that the agent may load, by name, description and body. With
--kind it ranks subagents, commands, plugins and servers too. With `-` it
answers each line of standard input.

examples:
  skillyard search turn a csv into a chart
  skillyard search review --kind all
  skillyard search - --json < queries.txt
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import add_kind, open_workspace
from skillyard.cli.reply import Reply, deliver, on_one_line
from skillyard.cli.streams import input_lines
from skillyard.features.search.searching import Match, search
from skillyard.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", metavar="QUERY", nargs="+", help="any text")
    add_kind(parser, "search this kind, or all; default: skills")
    parser.add_argument("--limit", metavar="N", type=int, default=5, help="results; default: 5")
    parser.add_argument(
        "--offer", action="store_true", help="what `connect --search` adds to a message"
    )


def run(arguments: Namespace, console: Console) -> Reply:
    is_piped = arguments.words == ["-"]
    workspace = open_workspace(arguments, console, may_ask=not is_piped)
    if not is_piped:
        return _answer(" ".join(arguments.words), workspace, arguments, console)
    for line in input_lines(help="give the query in place of `-`"):
        reply = _answer(line.strip(), workspace, arguments, console)
        deliver(reply, console, arguments.json)
    return Reply(is_delivered=True)


def _answer(query: str, workspace: Workspace, arguments: Namespace, console: Console) -> Reply:
    if arguments.offer:
        from skillyard.features.search.offering import offer

        offered = offer(workspace, query)
        return Reply(offered._asdict(), offered.text.splitlines)
    results = search(
        workspace, query, limit=arguments.limit, kinds=arguments.kinds, on_progress=console.progress
    )
    return Reply({"query": query, "results": results}, lambda: _text(results, arguments, console))


def _text(results: list[Match], arguments: Namespace, console: Console) -> list[Line]:
    if not results:
        return ["Nothing matches." if arguments.kinds else "No skill matches."]
    return console.table([_row(match) for match in results], right=[0], fit=True)


def _row(match: Match) -> list[str | Styled]:
    score = Styled(f"{match.score:.1f}", "dim")
    name = match.id if match.kind == "skill" else f"{match.id} ({match.kind})"
    return [score, Styled(name, "bold"), on_one_line(match.description or "")]
