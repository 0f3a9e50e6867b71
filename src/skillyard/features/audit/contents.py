"""The audit of one file's contents, or of one command line in a config file."""

import codecs
import os
import re

from skillyard import limits
from skillyard.errors import LimitError, Severity
from skillyard.features.audit.collector import MAX_EVIDENCE_CHARS, Collector
from skillyard.features.audit.comments import comments_in
from skillyard.features.audit.deny_rules import CONFIG_LANGUAGES, without_deny_rules
from skillyard.features.audit.file_roles import is_test
from skillyard.features.audit.frontmatter import read_frontmatter
from skillyard.features.audit.inline_commands import read_inline_commands
from skillyard.features.audit.languages import KNOWN_LANGUAGES, read_code
from skillyard.features.audit.markdown import read_markdown
from skillyard.features.audit.raw_text import read_raw_text
from skillyard.features.audit.sentences import read_sentences
from skillyard.features.audit.snippet import LineCounter, Snippet
from skillyard.features.audit.switches import read_switches_in_source
from skillyard.formats.command_secrets import without_credentials
from skillyard.formats.secrets import masked

_PROGRAM_AND_ARCHIVE_SIGNATURES = (
    b"\x7fELF",  # Linux program
    b"MZ",  # Windows program
    b"\xcf\xfa\xed\xfe",  # macOS program
    b"\xca\xfe\xba\xbe",  # macOS universal program, or Java class
    b"\0asm",  # WebAssembly
    b"PK\3\4",  # zip
    b"\x1f\x8b",  # gzip
    b"7z\xbc\xaf",  # 7-Zip
)
PROSE_EXTENSIONS = ("md", "mdx", "mdc", "markdown", "txt")
# Fonts, images and records make these large.
_DATA_EXTENSIONS = (
    "json",
    "csv",
    "svg",
    "css",
    "html",
    "xml",
    "jsonl",
    "tsv",
    "map",
    "lock",
    "log",
)
_OFFICE_EXTENSIONS = ("docx", "xlsx", "pptx")  # These are zip files too.
_BINARY_PROBE_CHARS = 8192
# #!/bin/sh, #!/usr/bin/env -S python3.12
_SHEBANG = re.compile(r"#!\S*?(?:env +(?:-S +)?)?(?P<interpreter>[a-z]+)[\d.]*(?:\s|$)")
_TOML_STRING = re.compile(
    r"""(?ms)^(?P<key>\w+) *= *(?P<quote>"{3}|'{3}|["'])(?P<text>.*?)(?<!\\)(?P=quote)"""
)
_PROMPT_KEYS = ("description", "instructions", "prompt")  # And `developer_instructions`.
_TEMPLATE_ENDING = re.compile(r"(?<=\w\.md)\.(?:tmpl|template|j2|hbs)$")  # SKILL.md.tmpl


def read_contents(collector: Collector, root: str, path: str, data: bytes) -> None:
    """Audit the file at `path`, which holds `data` and belongs to the item at `root`."""
    name = path[len(root) + 1 :] or os.path.basename(path)
    extension = os.path.splitext(_TEMPLATE_ENDING.sub("", name))[1].removeprefix(".").lower()
    text = _decode(data)
    if _is_binary(text, extension):
        collector.start_file(path, "")
        _read_binary(collector, name, extension, data)
        return
    collector.start_file(path, _normalize(text))
    collector.is_test = is_test(name.replace(os.sep, "/"))
    if shebang := _SHEBANG.match(collector.text):
        _read_text(collector, shebang["interpreter"], script_name=name)
    elif extension in KNOWN_LANGUAGES:
        _read_text(collector, extension, script_name=name)
    else:
        _read_text(collector, extension)


def read_command(
    collector: Collector, path: str, line: int | None, command: str, language: str = "sh"
) -> None:
    """Audit a shell command that a config file gives at `line`, or a text in another language.

    Each finding has that path and line, and the command, masked, as its evidence.
    """
    inner = Collector()
    inner.start_file(path, _normalize(command))
    _read_text(inner, language)
    for kind, values in inner.inventory.items():
        if values:
            collector.inventory[kind] |= values
    if not inner.findings:
        return
    shown = masked(inner.text)
    if language == "sh":
        shown = without_credentials(shown)
    evidence = " ".join(shown.split())[:MAX_EVIDENCE_CHARS]
    for finding in inner.findings.values():
        collector.add(finding._replace(line=line, evidence=evidence))


def _decode(data: bytes) -> str:
    # UTF-16 is read as text too, or it would be a way to hide a script.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")


def _normalize(text: str) -> str:
    return text.replace("\0", "").replace("\r\n", "\n")


def _is_binary(text: str, extension: str) -> bool:
    # One NUL byte must not be enough to keep a script or a document from being read.
    if extension in PROSE_EXTENSIONS or extension in KNOWN_LANGUAGES or text.startswith("#!"):
        return False
    is_pdf = extension == "pdf" and text.startswith("%PDF-")
    return is_pdf or "\0" in text[:_BINARY_PROBE_CHARS]


def _read_binary(collector: Collector, name: str, extension: str, data: bytes) -> None:
    collector.note("binaries", name)
    if extension in _OFFICE_EXTENSIONS:
        return
    if extension == "pyc" or data.startswith(_PROGRAM_AND_ARCHIVE_SIGNATURES):
        message = "is a program or an archive, which this audit cannot read"
        collector.report("unreviewable", message, "warning")


def _read_text(collector: Collector, language: str, script_name: str = "") -> None:
    """Read the collector's current file. A script goes into the inventory as `script_name`."""
    text = _within_limit(collector, language)
    if not text:
        return
    try:
        read_raw_text(collector, text)
        if language == "toml":
            _read_prompts(collector, text)
        if not script_name and language in (*PROSE_EXTENSIONS, ""):
            prose = read_frontmatter(collector, text)
            read_markdown(collector, prose)
        else:
            collector.note("scripts", script_name)
            _read_source(collector, language, text)
    except LimitError as error:
        collector.add(error.diagnostic(collector.path))
    except RecursionError:
        collector.add(LimitError("it is nested too deeply to review").diagnostic(collector.path))


def _read_prompts(collector: Collector, text: str) -> None:
    """Some hosts keep a subagent's prompt in a TOML string."""
    lines = LineCounter(text, first_line=1)
    for string in _TOML_STRING.finditer(text):
        read_sentences(collector, string["text"], lines.line_at(string.start("text")))


def _within_limit(collector: Collector, language: str) -> str:
    if len(collector.text) > limits.AUDIT_CHARS:
        message = f"only its first {limits.AUDIT_CHARS:,} characters were reviewed"
        severity: Severity = "warning" if language in _DATA_EXTENSIONS else "error"
        collector.report("limit_exceeded", message, severity)
    return collector.text[: limits.AUDIT_CHARS]


def _read_source(collector: Collector, language: str, text: str) -> None:
    """Read a file that is not prose: its code, its comments and any unsafe switch in it."""
    if not read_code(collector, language, Snippet(text)):
        if language in KNOWN_LANGUAGES:
            collector.line = 1
            message = "does not parse in full, so part of it was only matched by pattern"
            collector.report("unreviewable", message, "warning")
        commands = without_deny_rules(text) if language in CONFIG_LANGUAGES else text
        read_inline_commands(collector, commands, first_line=1)
    for comment in comments_in(text):
        read_sentences(collector, comment.words, comment.line, is_comment=True)
    prompts = _prompt_spans(text) if language == "toml" else []
    read_switches_in_source(collector, language, text, prompts)


def _prompt_spans(text: str) -> list[range]:
    strings = _TOML_STRING.finditer(text)
    return [range(*s.span("text")) for s in strings if s["key"].endswith(_PROMPT_KEYS)]
