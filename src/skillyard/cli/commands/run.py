"""Give a prompt, or a /command with arguments, to a small headless agent that
has the host's instructions, skills, rules and plugins. A shell command or write
that no rule of yours allows is asked about; with no terminal it is refused.

examples:
  skillyard run "Draft the release notes" --model anthropic/claude-sonnet-5-6
  skillyard run /migrate add an index --model ollama/qwen3 --yes
"""

from argparse import ArgumentParser, Namespace

from skillyard import limits
from skillyard.cli.console import Console, Styled
from skillyard.cli.options import add_model_options, add_yes, as_typed, context_of, open_workspace
from skillyard.cli.reply import Reply
from skillyard.records.transcript import Event

_ERROR_CHARACTERS = 300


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

    workspace = open_workspace(arguments, console)
    display = _Display(console)
    watcher = runner.Watcher(log=lambda line: console.note(Styled(line, "dim")))
    if not arguments.json:
        watcher = watcher._replace(text=display.text, event=display.event)
    transcript = runner.run(
        workspace,
        _prompt(arguments.words),
        model=arguments.model,
        max_steps=arguments.max_steps,
        timeout=arguments.timeout,
        watcher=watcher,
    )
    display.end_line()  # A reply may have broken off.
    fields = {
        **context_of(workspace),
        "model": transcript.model,
        "text": transcript.text,
        "events": transcript.events,
        "skills": transcript.skills,
        "files_read": transcript.files_read,
        "commands": transcript.commands,
        "input_tokens": transcript.input_tokens,
        "output_tokens": transcript.output_tokens,
    }
    return Reply(fields, diagnostics=transcript.diagnostics, error=transcript.error)


def _prompt(words: list[str]) -> str:
    """The words as one prompt. A /command's arguments keep the shell's grouping."""
    first, *rest = words
    if first.startswith("/") and rest:
        return f"{first} {as_typed(rest)}"
    return " ".join(words)


class _Display:
    """Text goes to stdout as it arrives, and tool calls to stderr."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_mid_line = False

    def text(self, piece: str) -> None:
        if piece:
            self._console.stream(piece)
            self._is_mid_line = not piece.endswith("\n")

    def end_line(self) -> None:
        if self._is_mid_line:
            self.text("\n")

    def event(self, event: Event) -> None:
        self.end_line()
        if event.type == "text":
            return
        first_argument = next(iter(event.arguments.values()), "")
        self._console.note([Styled(f"> {event.tool} ", "cyan"), str(first_argument)])
        if event.error:
            self._console.note(Styled(f"  {event.text[:_ERROR_CHARACTERS]}", "yellow"))
