"""The list in which the user picks among what a source offers."""

import sys
from collections.abc import Callable, Iterator, Sequence
from textwrap import wrap
from typing import Any

import questionary
from prompt_toolkit import Application
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Window
from prompt_toolkit.output import create_output
from questionary.prompts.common import InquirerControl

from skillyard.cli.console import Console
from skillyard.cli.reply import plural
from skillyard.cli.widths import cut_to, padded, widest
from skillyard.features.share.records import Choice
from skillyard.formats.printable import first_few

_KEYS = "\n  space: on/off, a: all/none, ?: details, enter: go on, q: leave"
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
    _add_details(question.application, choices, lambda choice: _details(choice, console, width))
    picked: list[str] = question.unsafe_ask()
    return picked


def _add_details(
    application: Application[Any], choices: Sequence[Choice], describe: Callable[[Choice], str]
) -> None:
    """Below the list, in a window of their own, so that a long list cannot push them out."""
    layout = application.layout
    rows = next(each for each in layout.find_all_controls() if isinstance(each, InquirerControl))
    is_shown = False

    def toggle(event: KeyPressEvent) -> None:
        nonlocal is_shown
        is_shown = not is_shown

    def text() -> str:
        return describe(choices[rows.pointed_at])

    def height() -> int:
        return text().count("\n") + 1

    window = Window(FormattedTextControl(text), height=height)
    assert isinstance(layout.container, HSplit)
    layout.container.children.append(ConditionalContainer(window, Condition(lambda: is_shown)))
    bindings = application.key_bindings
    assert isinstance(bindings, KeyBindings)
    bindings.add("?", eager=True)(toggle)
    for key in ("q", "escape"):
        bindings.add(key)(lambda event: event.app.exit(result=[]))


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
    return "".join(f"\n  {line}" for line in [size, *lines])
