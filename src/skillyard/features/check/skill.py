"""Lints one skill file."""

import os
import re
from collections.abc import Iterator

from skillyard.core.eval_files import read_cases
from skillyard.core.host import Host
from skillyard.errors import Diagnostic, FileError, Place, Severity
from skillyard.formats import frontmatter, markdown
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import read_bytes

NAME = r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*"
CUT_VALUE = r"""(?m)^(?:name|description):[ \t]+[^\s"'|>#][^\n]*?[ \t](#[^\s#][^\r\n]*)"""
_LENGTHS = {"description": 1024, "compatibility": 500}
_SAYS_WHEN = re.compile(
    r"(?i)\b(when(ever)?|if|trigger\w*|before|after|during|while|asks?|asked|needs?|wants?|mentions?"
    r"|(use[ds]?|useful|invoked?|activates?|apply|ideal|load)( \w+){0,3} (for|to|on|in|whenever))\b"
)


def check_skill(path: str, host: Host) -> list[Diagnostic]:
    try:
        data = read_bytes(path)
        header = host.read_header(data, path)
    except FileError as error:
        return [error.diagnostic(path)]
    if header.fault:
        return [header.fault.diagnostic(path)]
    text = data.decode(errors="replace").removeprefix("\ufeff")
    try:
        document = frontmatter.parse(text, path)
    except FileError as error:
        return [error.diagnostic(path, "warning")]  # This host is more lenient than most.
    return [
        *_misread(path, data, text, document),
        *_specification(path, document.fields),
        *_advice(path, header.description, document, host),
        *_dead_links(path, text, document.body),
        *_evals(path),
    ]


def _found(
    code: str, message: str, place: Place, help: str, severity: Severity = "warning"
) -> Diagnostic:
    return Diagnostic(code, severity, message, *place, help)


def _misread(
    path: str, data: bytes, text: str, document: frontmatter.Document
) -> Iterator[Diagnostic]:
    head = text[: len(text) - len(document.body)]
    if document.repaired:
        problem = "this is invalid YAML that OpenCode repairs; on v1 the skill vanishes at a reload"
        yield _found("yaml_repaired", problem, document.repaired, "put the value in double quotes")
    for cut in re.finditer(CUT_VALUE, head) if " #" in head else ():
        if not any(cut[1].strip() in str(value) for value in document.fields.values()):
            place = Place(
                path, head.count("\n", 0, cut.start()) + 1, cut.start(1) - cut.start() + 1
            )
            problem = f"the host drops `{cut[1][:40]}`, which it takes for a comment"
            yield _found("value_cut", problem, place, "put the value in double quotes", "error")
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        place = Place(path, text.count("\n", 0, text.index("\ufffd")) + 1)
        yield _found(
            "encoding",
            "bytes that are not UTF-8 reach the model garbled",
            place,
            "save it as UTF-8",
            "error",
        )


def _specification(path: str, fields: Map) -> Iterator[Diagnostic]:
    def place(key: str) -> Place:
        return fields.places.get(key, Place(path, 1))

    name, folder = fields.get("name"), os.path.basename(os.path.dirname(path))
    if not (isinstance(name, str) and re.fullmatch(NAME, name)):
        problem = (
            f"`{name}` is not 1 to 64 lower-case letters, digits and single hyphens"
            if name
            else "there is no `name`"
        )
        yield _found(
            "name_form", problem, place("name"), f"set `name: {tidy_name(str(name or folder))}`"
        )
    if name and name != folder and os.path.basename(path) == SKILL_FILE:
        help = f"rename the folder, or set `name: {folder}`"
        yield _found(
            "name_mismatch", f"`{name}` differs from its folder, `{folder}`", place("name"), help
        )
    if not str(fields.get("description") or "").strip():
        yield _found(
            "description_missing",
            "without a description no model will pick it",
            place("description"),
            "say when to use it",
        )
    for key, most in _LENGTHS.items():
        if len(value := str(fields.get(key, ""))) > most:
            yield _found(
                "field_length",
                f"`{key}` has {len(value):,} characters",
                place(key),
                f"keep it to {most:,}",
            )
    for key in ("license", "compatibility", "allowed-tools"):
        if not isinstance(fields.get(key, ""), str):
            yield _found(
                "field_form", f"`{key}` should be text", place(key), "write it as one string"
            )
    metadata = fields.get("metadata", {})
    if not (
        isinstance(metadata, dict) and all(isinstance(value, str) for value in metadata.values())
    ):
        yield _found(
            "field_form",
            "`metadata` should map keys to text",
            place("metadata"),
            "put each value in quotes",
        )


def tidy_name(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower())[:64].strip("-") or "my-skill"


def _advice(
    path: str, description: str | None, document: frontmatter.Document, host: Host
) -> Iterator[Diagnostic]:
    # The test knows English only.
    is_english = (
        description and len(description.encode(errors="replace")) < 1.02 * len(description) + 3
    )
    if description and is_english and not _SAYS_WHEN.search(description):
        place, help = (
            document.fields.places.get("description", Place(path, 1)),
            "add `Use when ...`, in a user's words",
        )
        yield _found(
            "description_when", "the description does not say when to use the skill", place, help
        )
    lines, size = document.body.count("\n"), len(document.body.encode(errors="replace"))
    if host.body_limit and (lines > host.body_limit[0] or size > host.body_limit[1]):
        limit = "the host cuts it at {:,} or {:,}".format(*host.body_limit)
        problem = f"the body has {lines:,} lines and {size:,} bytes; {limit}"
        yield _found(
            "body_cut",
            problem,
            Place(path, 1),
            "move the details into files that the skill links to",
        )


def _dead_links(path: str, text: str, body: str) -> Iterator[Diagnostic]:
    def is_dead(target: str) -> bool:
        return not os.path.exists(os.path.join(os.path.dirname(path), target))

    prose = (
        "".join(region.text for region in markdown.regions(body) if region.language is None)
        if "]" in body
        else ""
    )
    if any(map(is_dead, markdown.likely_links(prose))):
        offset = text.count("\n", 0, len(text) - len(body))
        for target, line in markdown.relative_links(body):
            if is_dead(target):
                yield _found(
                    "link_dead",
                    f"`{target}` does not exist",
                    Place(path, offset + line),
                    "add the file, or correct the link",
                )


def _evals(path: str) -> Iterator[Diagnostic]:
    """The host does not read these, so they are no error here. `test` refuses them."""
    for fault in read_cases(os.path.dirname(path))[1]:
        yield fault._replace(severity="warning")
