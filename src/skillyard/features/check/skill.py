"""Lints one skill file."""

import os
import re
from collections.abc import Iterator

from skillyard.core.skills.policy import BodyLimit, Header
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.check.cut_values import cut_values
from skillyard.features.check.specification import check_specification
from skillyard.formats import frontmatter
from skillyard.formats.advice import quoting_advice
from skillyard.formats.frontmatter import Document
from skillyard.system.files import Files

_OCCASION = (
    r"when(ever)?|if|trigger\w*|before|after|during|while|asks?|asked|needs?|wants?|mentions?"
)
# "Use for", "load this skill to".
_PURPOSE = (
    r"(use[ds]?|useful|invoked?|activates?|apply|ideal|load)( \w+){0,3} (for|to|on|in|at|once)"
)
_SAYS_WHEN = re.compile(rf"(?i)\b({_OCCASION}|{_PURPOSE})\b")


def check_skill(path: str, view: View, *, is_strict: bool = False) -> list[Diagnostic]:
    policy = view.unchecked_setup.skills
    files = view.environment.files
    try:
        data = files.read(path)
        header = policy.read_header(data, path)
    except FileError as error:
        return [error.diagnostic(path)]
    if header.fault:
        return [header.fault.diagnostic(path)]
    text = data.decode("utf-8-sig", "replace")
    try:
        document = frontmatter.parse(text, path)
    except FileError as error:
        return [error.diagnostic(path, "warning")]  # This host is more lenient than most.
    return [
        *_repaired(document, text),
        *cut_values(path, text.removesuffix(document.body), document.fields.values()),
        *_garbled(path, data, text),
        *check_specification(path, document.fields, is_strict=is_strict),
        *_without_occasion(path, header, document, view),
        *_cut_body(path, document.body, policy.body_limit),
        *_in_evals(os.path.dirname(path), files),
    ]


def _in_evals(folder: str, files: Files) -> list[Diagnostic]:
    """The host does not read these, so their faults are no errors here. `test` refuses them."""
    if not files.exists(os.path.join(folder, "evals")):
        return []
    from skillyard.core.eval_files import read_cases

    _, faults = read_cases(folder, files)
    return [fault._replace(severity="warning") for fault in faults]


def _repaired(document: Document, text: str) -> Iterator[Diagnostic]:
    if document.repaired:
        problem = "this is invalid YAML: some hosts repair it, and others drop or misread the skill"
        line = text.split("\n")[(document.repaired.line or 1) - 1]
        help = quoting_advice(line)
        yield Diagnostic("yaml_repaired", "warning", problem, *document.repaired, help)


def _garbled(path: str, data: bytes, text: str) -> Iterator[Diagnostic]:
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        problem = "bytes that are not UTF-8 reach the model garbled"
        yield Diagnostic("encoding", "error", problem, path, line, help="save it as UTF-8")


def _without_occasion(
    path: str, header: Header, document: Document, view: View
) -> Iterator[Diagnostic]:
    """A skill that is meant for the user alone to call needs no wording for a model."""
    description = None if header.hidden else header.description
    if not (description and _may_be_english(description)) or _SAYS_WHEN.search(description):
        return
    from skillyard.hosts.folders import is_marked_manual

    if not is_marked_manual(path, document.fields, view.environment.files):
        place = document.fields.places.get("description", Place(path, 1))
        problem = "the description does not say when to use the skill"
        help = "add `Use when ...`, in a user's words"
        yield Diagnostic("description_when", "warning", problem, *place, help)


def _may_be_english(text: str) -> bool:
    """English is nearly all ASCII, apart from a dash or a curly quote."""
    return len(text.encode(errors="replace")) < 1.02 * len(text) + 3


def _cut_body(path: str, body: str, limit: BodyLimit | None) -> Iterator[Diagnostic]:
    lines = body.count("\n")
    size = len(body.encode(errors="replace"))
    if limit and (lines > limit.lines or size > limit.size):
        problem = (
            f"the body has {lines:,} lines and {size:,} bytes; "
            f"the host cuts it at {limit.lines:,} or {limit.size:,}"
        )
        help = "move the details into files that the skill links to"
        yield Diagnostic("body_cut", "warning", problem, path, 1, help=help)
