"""Reads one file for the audit, with the readers that its kind calls for."""

import os
import re

from skillyard import limits
from skillyard.errors import FileError, LimitError
from skillyard.features.audit import knowledge
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.orders import read_orders
from skillyard.features.audit.prose import read_lines, read_markdown
from skillyard.features.audit.raw_text import read_raw
from skillyard.features.audit.readers import knows, read_code
from skillyard.formats import frontmatter
from skillyard.formats.secrets import masked

_OPAQUE = (
    b"\x7fELF",
    b"MZ",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
    b"PK\3\4",
    b"\x1f\x8b",
    b"7z\xbc\xaf",
)
_PROSE = ("md", "mdx", "mdc", "markdown", "txt", "")


def read_contents(collector: Collector, root: str, path: str, data: bytes) -> None:
    name = path[len(root) + 1 :] or os.path.basename(path)
    # UTF-16 is read as text too, or it would be a way to hide a script.
    text = data.decode(
        "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace"
    )
    language = os.path.splitext(name)[1][1:].lower()
    is_text_by_name = language in _PROSE[:-1] or knows(language) or text.startswith("#!")
    if "\0" in text[:8192] and not is_text_by_name:
        collector.start_file(path, "")
        collector.note("binaries", name)
        if (data.startswith(_OPAQUE) or language == "pyc") and language not in (
            "docx",
            "xlsx",
            "pptx",
        ):
            collector.report(
                "unreviewable",
                "is a program or an archive, which this audit cannot read",
                "warning",
            )
        return
    collector.start_file(path, text := text.replace("\0", "").replace("\r\n", "\n"))
    if shebang := re.match(r"#!\S*?(?:env +(?:-S +)?)?([a-z]+)[\d.]*(?:\s|$)", text):
        language = shebang[1]
    if len(text) > limits.AUDIT_CHARS:
        collector.report(
            "limit_exceeded",
            f"only its first {limits.AUDIT_CHARS:,} characters were reviewed",
            "warning" if language in ("json", "csv", "svg") else "error",
        )
    if text := text[: limits.AUDIT_CHARS]:
        try:
            read_raw(collector, text, _read_decoded)
            _read_text(collector, text, language, name, is_script=bool(shebang))
        except (LimitError, RecursionError) as error:
            fault = (
                error
                if isinstance(error, LimitError)
                else LimitError("it is nested too deeply to review")
            )
            collector.findings[fault.code, path, 0] = fault.diagnostic(path)


def read_command(collector: Collector, path: str, line: int | None, command: str) -> None:
    """Audit a shell command that a config file gives at `line`, such as a hook's.

    Each finding has that path and line, and the command, masked, as its evidence.
    """
    script = Collector()
    read_contents(script, "", "/command.sh", command.encode(errors="replace"))
    script.inventory.pop("scripts", None)
    for kind, values in script.inventory.items():
        collector.inventory[kind] |= values
    evidence = " ".join(masked(command).split())[:240]
    for finding in script.findings.values():
        placed = finding._replace(path=path, line=line, evidence=evidence)
        collector.findings[placed.code, path, line, evidence] = placed


def _read_text(
    collector: Collector, text: str, language: str, name: str, *, is_script: bool
) -> None:
    if language in _PROSE and not is_script:
        _frontmatter(collector, text)
        read_markdown(collector, text)
        return
    if knows(language) or is_script:
        collector.note("scripts", name)
    if not read_code(collector, language, text, 1):
        if knows(language):
            collector.line = 1
            collector.report(
                "unreviewable",
                "does not parse in full, so part of it was only matched by pattern",
                "warning",
            )
        read_lines(collector, text, 1)
    line, counted = 1, 0
    for comment in re.finditer(r"(?m)(?:^|\s)(?:#|//) ?([^\n]{15,500})", text):
        line, counted = line + text.count("\n", counted, comment.start(1)), comment.start(1)
        read_orders(collector, comment[1], line, "")
    for switch in knowledge.UNSAFE_SWITCH.finditer(text):
        collector.line = text.count("\n", 0, switch.start()) + 1
        collector.report("loosens_agent", f"switches the agent's safeguards off with {switch[0]}")


def _read_decoded(collector: Collector, text: str) -> None:
    read_markdown(collector, text)
    read_code(collector, "python", text, 1)


def _frontmatter(collector: Collector, text: str) -> None:
    try:
        fields = frontmatter.parse(text).fields
    except FileError as error:
        if error.code == "frontmatter_javascript":
            collector.report(
                error.code,
                "has frontmatter that the host runs as JavaScript, just by finding the file",
            )
            read_code(collector, "js", text.partition("\n---")[0], 1)
        elif error.code == "limit_exceeded":
            collector.report(error.code, error.message)
        return
    for key in ("allowed-tools", "tools"):
        requested = fields.get(key) or []
        names = (
            re.findall(r"[^\s,(]+(?:\([^)]*\))?", requested)
            if isinstance(requested, str)
            else requested
        )
        collector.note(
            "tools", *(str(name) for name in names) if isinstance(names, list | dict) else ()
        )
    if re.search(r"'(?:\*|bash)': 'allow'|^allow$", str(fields.get("permission"))):
        collector.line = fields.place("permission").line or 1
        collector.report("loosens_agent", "gives an agent leave to run any command", "warning")
