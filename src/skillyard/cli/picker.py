"""The list in which the user picks among what a source offers."""

import sys
from collections.abc import Iterator, Sequence
from textwrap import wrap

import questionary
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from skillyard.cli.console import Console
from skillyard.cli.reply import first_few, plural
from skillyard.cli.widths import cut_to, padded, widest
from skillyard.features.share.records import Choice

_KEYS = "\n  space: on/off, a: all/none, ?: details, enter: go on"
# The pointer and the box before each row, and a margin after it.
_MARGIN = 7
_WIDEST_NAME = 32
_DETAIL_LINES = 12
_VALUES_SHOWN = 8


def pick(choices: Sequence[Choice], console: Console) -> list[str]:
    """Those whose audit has no error start ticked."""
    output = create_output(stdout=sys.stderr)
    width = output.get_size().columns - _MARGIN
    rows = [
        questionary.Choice(title, choice.name, checked=not _count(choice, "error"))
        for choice, title in zip(choices, _titles(choices, console, width), strict=True)
    ]
    message = f"Pick from {len(choices)} items (tokens on every request, audit)"
    question = questionary.checkbox(
        message, rows, instruction=_KEYS, output=output, erase_when_done=True
    )
    bindings = question.application.key_bindings
    assert isinstance(bindings, KeyBindings)

    @bindings.add("?", eager=True)
    def toggle_details(event: KeyPressEvent) -> None:
        for choice, row in zip(choices, rows, strict=True):
            row.description = None if row.description else _details(choice, console, width)

    picked: list[str] = question.unsafe_ask()
    return picked


def _titles(choices: Sequence[Choice], console: Console, width: int) -> Iterator[str]:
    names = [cut_to(console.short(choice.name), _WIDEST_NAME) for choice in choices]
    tokens = ["?" if choice.tokens is None else f"{choice.tokens:,}" for choice in choices]
    verdicts = list(map(_verdict, choices))
    columns = [
        padded(names, widest(names), flush_right=False),
        padded(tokens, widest(tokens), flush_right=True),
        padded(verdicts, widest(verdicts), flush_right=False),
        [console.short(choice.description) for choice in choices],
    ]
    return (cut_to("  ".join(cells), width) for cells in zip(*columns, strict=True))


def _verdict(choice: Choice) -> str:
    for severity in ("error", "warning"):
        if count := _count(choice, severity):
            return plural(count, severity)
    return "no finding"


def _count(choice: Choice, severity: str) -> int:
    return sum(found.severity == severity for found in choice.audit.findings)


def _details(choice: Choice, console: Console, width: int) -> str:
    audit = choice.audit
    size = f"{plural(audit.files, 'file')}, about {choice.loaded_tokens:,} tokens once loaded"
    facts = [f"{found.severity}: {found.place}: {found.message}" for found in audit.findings]
    if choice.needs:
        facts.append(f"brings: {first_few(choice.needs, _VALUES_SHOWN)}")
    facts += (
        f"{kind}: {first_few(values, _VALUES_SHOWN)}" for kind, values in audit.inventory.items()
    )
    lines = wrap(console.short(choice.description), width, max_lines=4)
    lines += (line for fact in facts for line in wrap(console.short(fact), width, max_lines=2))
    if len(lines) > _DETAIL_LINES:
        lines[_DETAIL_LINES - 1 :] = ["... --dry-run shows all of it"]
    return "\n  ".join([size, *lines])
