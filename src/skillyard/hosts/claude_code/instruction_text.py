"""What Claude Code makes of the text of one instruction file."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.errors import FileError

# The host imports a file only if it has one of these extensions, or none.
_TEXT_EXTENSIONS = """adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config
    cpp cs css csv cts cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle
    graphql h hbs hpp hrl hs htm html hxx ini jade java js json jsx kt kts latex less lhs lock log
    lua make makefile md mjs ml mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r
    rake rb rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml
    yml zsh"""

# A block of code, up to its closing fence or the end of the file.
_FENCED = r"^[ \t]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
# `<!-- note -->` at the start of a line, with the rest of that line and the blank lines after it.
_COMMENT_BLOCK = r"^ {0,3}<!--.*?(?:-->[^\n]*\n*|\Z)"
_COMMENT = r"(?s)<!--.*?(?:(?P<end>-->)|\Z)"
# `<div>` alone on its line, and what follows up to a blank line.
_HTML_BLOCK = r"^ {0,3}</?(?:div|details|table|p)\b[^\n]*(?:\n[^\n]+)*"
# Lines indented by four spaces after a blank line, unless they go on with a list.
_INDENTED_CODE = r"^(?![-*+] |\d+[.)] |\s)(?P<before>[^\n]+\n\n+)(?:(?: {4}|\t)[^\n]*\n*)+"
# `code`, which cannot reach past a blank line.
_CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?:(?!\n\n).)+?(?<!`)(?P=ticks)(?!`)"
# `@docs/style.md`, also in emphasis or a link's text. A backslash lets a space into the name.
_IMPORT = r"(?:^|[\s*\[])@([\w.~/-](?:\\ |[^\s\\#*\]\0])*)"
_CLOSING_PUNCTUATION = ".,;:!?)"


class Text(NamedTuple):
    """`fault` is why the host cannot read the frontmatter."""

    body: str
    patterns: tuple[str, ...] = ()
    fault: FileError | None = None


def read_text(data: bytes, path: str) -> Text:
    """A file without its frontmatter and without the comments that stand on their own lines."""
    from skillyard.hosts.claude_code import frontmatter
    from skillyard.hosts.claude_code.path_rules import patterns

    fields, fault = frontmatter.read_fields(data, path)
    body = frontmatter.read_body(data)
    if "<!--" in body:
        body = re.sub(f"(?ms){_FENCED}|{_COMMENT_BLOCK}", _without_comments, _with_lf(body))
    return Text(body.strip(), patterns(fields), fault)


def is_text_file(path: str) -> bool:
    extension = os.path.splitext(path)[1].removeprefix(".")
    return not extension or extension.lower() in _TEXT_EXTENSIONS.split()


def imported_names(body: str) -> Iterator[str]:
    if "@" not in body:
        return
    prose = re.sub(f"(?ms){_FENCED}|{_HTML_BLOCK}", "", _with_lf(body))
    prose = re.sub(f"(?m){_INDENTED_CODE}", r"\g<before>", prose)
    prose = re.sub(f"(?s){_CODE_SPAN}", " ", prose)
    for name in re.findall(_IMPORT, re.sub(_COMMENT, " ", prose)):
        yield name.replace("\\ ", " ").rstrip(_CLOSING_PUNCTUATION)


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _without_comments(block: re.Match[str]) -> str:
    if block["fence"]:
        return block[0]
    rest = re.sub(_COMMENT, lambda comment: "" if comment["end"] else comment[0], block[0])
    return rest if rest.strip() else ""
