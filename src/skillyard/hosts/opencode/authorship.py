"""Tells several plugins' additions apart, where their source spells the text out."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from skillyard.errors import FileError
from skillyard.hosts.shared.measuring.ledger import Index, Ledger
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item
from skillyard.system.files import DISK

# A shorter line could be in any file by chance.
_TELLING_CHARS = 20


def add_quoted(ledger: Ledger, plugins: Sequence[Index], request: Request, bare: Request) -> None:
    """Give each new line and tool to the plugin whose source has it, if only one's does."""
    sources = {index: _source(ledger.items[index]) for index in plugins}
    for sign, text in _additions(request, bare):
        spellings = (sign, json.dumps(sign, ensure_ascii=False)[1:-1])
        authors = [i for i, source in sources.items() if any(s in source for s in spellings)]
        if len(authors) == 1:
            ledger.add("plugin", authors, text)


def _source(plugin: Item) -> str:
    texts = []
    for path in filter(DISK.is_file, plugin.files):
        with suppress(FileError):
            texts.append(DISK.text(path))
    return "\n".join(texts)


def _additions(request: Request, bare: Request) -> Iterator[tuple[str, str]]:
    """Each addition, after the part of it that a source would have."""
    known = {tool.name for tool in bare.tools}
    for tool in request.tools:
        if tool.name not in known and tool.description:
            yield tool.description.strip().partition("\n")[0], tool.text
    now = _lines(request)
    before = _lines(bare)
    changed = before - now
    for line in (now - before).elements():
        # Text that is appended to the prompt goes on in its last line.
        start = max((old for old in changed if line.startswith(old)), key=len, default="")
        added = line.removeprefix(start)
        if len(added.strip()) >= _TELLING_CHARS:
            yield added.strip(), f"{added}\n"


def _lines(request: Request) -> Counter[str]:
    return Counter(line for text in request.texts for line in text.split("\n"))
