"""Give a prompt, or a /command with arguments, to a small headless agent that
has the host's instructions, skills, rules and plugins. A shell command or write
that no rule of yours allows is asked about; with no terminal it is refused.

examples:
  skillyard run "Draft the release notes" --model anthropic/claude-sonnet-4-5
  skillyard run /migrate add an index --model ollama/qwen3 --yes
"""

from argparse import ArgumentParser, Namespace

from skillyard import limits
from skillyard.cli.console import Console, Styled
from skillyard.cli.options import add_model_options, add_yes, as_typed, context_of, open_workspace
from skillyard.cli.reply import Reply
from skillyard.records.transcript import Event


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", metavar="PROMPT", nargs="+", help="a prompt, or /command ARGUMENTS"
    )
    add_model_options(parser)
    help = f"the most requests to the model; default: {limits.RUN_STEPS}"
    parser.add_argument("--max-steps", metavar="N", type=int, default=limits.RUN_STEPS, help=help)
    add_yes(parser, "approve every ask; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    from skillyard.runtime.agent import runner

    def show(event: Event) -> None:
        if event.type == "text":
            console.stream("" if event.text.endswith("\n") else "\n")
            return
        subject = str(next(iter(event.arguments.values()), ""))
        console.tell([[Styled(f"> {event.tool} ", "cyan"), subject]])
        if event.error:
            console.tell([Styled(f"  {event.text[:300]}", "yellow")])

    workspace = open_workspace(arguments, console)
    first, *rest = arguments.words
    prompt = (
        f"{first} {as_typed(rest) if first.startswith('/') else ' '.join(rest)}" if rest else first
    )
    watcher = runner.Watcher(log=lambda line: console.tell([Styled(line, "dim")]))
    transcript = runner.run(
        workspace,
        prompt,
        model=arguments.model,
        max_steps=arguments.max_steps,
        timeout=arguments.timeout,
        watcher=watcher if arguments.json else watcher._replace(text=console.stream, event=show),
    )
    names = (
        "model",
        "text",
        "events",
        "skills",
        "files_read",
        "commands",
        "input_tokens",
        "output_tokens",
    )
    fields = {**context_of(workspace), **{name: getattr(transcript, name) for name in names}}
    return Reply(fields, diagnostics=transcript.diagnostics, error=transcript.error)
