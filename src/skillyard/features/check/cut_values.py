"""A name or description that ends early, because YAML takes the rest for a comment."""

import re
from collections.abc import Iterable, Iterator

from skillyard.errors import Diagnostic
from skillyard.formats.advice import quoting_advice

# `description: Fixes issue #12`, where YAML takes `#12` for a comment.
CUT_VALUE = r"""(?m)^(?:name|description):[ \t]+[^\s"'|>#][^\n]*?[ \t](?P<lost>#[^\s#][^\r\n]*)"""


def cut_values(path: str, head: str, values: Iterable[object]) -> Iterator[Diagnostic]:
    """`values` are what the host has read from the frontmatter, `head`."""
    if " #" not in head:
        return
    read = list(map(str, values))
    for cut in re.finditer(CUT_VALUE, head):
        lost = cut["lost"]
        if not any(lost.strip() in value for value in read):
            line = head.count("\n", 0, cut.start()) + 1
            column = cut.start("lost") - cut.start() + 1
            problem = f"the host drops `{lost[:40]}`, which it takes for a comment"
            help = quoting_advice(cut[0])
            yield Diagnostic("value_cut", "error", problem, path, line, column, help)
