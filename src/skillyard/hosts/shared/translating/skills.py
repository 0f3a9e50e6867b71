"""The mark with which most hosts keep a skill from the model."""

import re

from skillyard.formats.bundle import Bundle
from skillyard.records.skills import SKILL_FILE
from skillyard.records.translating import UntranslatableError

_KEY = b"disable-model-invocation"
_FRONTMATTER = rb"(?s)(?:\xef\xbb\xbf)?---[ \t]*(?P<newline>\r?\n)(?P<fields>.*?\n)---"


def with_manual_mark(files: Bundle) -> Bundle:
    main = files[SKILL_FILE]
    found = re.match(_FRONTMATTER, main.data)
    if not found:
        raise UntranslatableError("it has no frontmatter to mark as for you alone to call")
    mark = _KEY + b": true"
    fields, count = re.subn(rb"(?m)^%s:[^\r\n]*" % _KEY, mark, found["fields"])
    if not count:
        fields += mark + found["newline"]
    data = main.data[: found.start("fields")] + fields + main.data[found.end("fields") :]
    return {**files, SKILL_FILE: main._replace(content=data)}
