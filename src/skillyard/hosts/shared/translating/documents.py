"""The text of the files that a translator writes."""

import json
import re
from collections.abc import Mapping

from skillyard.formats.bundle import File
from skillyard.records.translating import NewFile

# YAML or TOML takes none of these in a string. And one host ends frontmatter at any `---`.
_NEEDS_ESCAPE = r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-"
_UNFIT_FOR_LITERAL = r"'''|[\0-\x08\x0b-\x1f\x7f]"


def quoted(value: object) -> str:
    """JSON's strings, numbers and lists are those of YAML and TOML too."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(_NEEDS_ESCAPE, lambda found: f"\\u{ord(found[0]):04x}", text)


def markdown(fields: Mapping[str, object], body: str) -> str:
    """A field that is None is left out."""
    lines = "".join(_yaml_entry(key, value) for key, value in fields.items() if value is not None)
    return f"---\n{lines}---\n\n{body}\n"


def toml(fields: Mapping[str, object], body_key: str, body: str) -> str:
    """The body comes last, and stays readable where TOML allows that."""
    lines = [f"{key} = {quoted(value)}" for key, value in fields.items() if value is not None]
    fence = "'" * 3
    literal = f"{fence}\n{body}\n{fence}"
    lines.append(f"{body_key} = {quoted(body) if re.search(_UNFIT_FOR_LITERAL, body) else literal}")
    return "".join(f"{line}\n" for line in lines)


def new_file(path: str, text: str) -> NewFile:
    return NewFile(path, File(text.encode(errors="replace")))


def _yaml_entry(key: str, value: object) -> str:
    if not isinstance(value, Mapping):
        return f"{key}: {quoted(value)}\n"
    entries = (f"  {quoted(name)}: {quoted(inner)}\n" for name, inner in value.items())
    return f"{key}:\n{''.join(entries)}"
