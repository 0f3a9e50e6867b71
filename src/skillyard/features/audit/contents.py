"""Reads one file for the audit, with the readers that its kind calls for."""

import os
import re

from skillyard import limits
from skillyard.errors import FileError, LimitError
from skillyard.features.audit import knowledge
from skillyard.features.audit.orders import read_orders
from skillyard.features.audit.prose import read_lines, read_markdown
from skillyard.features.audit.raw_text import read_raw
from skillyard.features.audit.readers import knows, read_code
from skillyard.features.audit.scene import Scene
from skillyard.formats import frontmatter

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


def read_contents(scene: Scene, root: str, path: str, data: bytes) -> None:
    name = path[len(root) + 1 :] or os.path.basename(path)
    # UTF-16 is read as text too, or it would be a way to hide a script.
    text = data.decode(
        "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace"
    )
    language = os.path.splitext(name)[1][1:].lower()
    is_text_by_name = language in _PROSE[:-1] or knows(language) or text.startswith("#!")
    if "\0" in text[:8192] and not is_text_by_name:
        scene.open(path, "")
        scene.note("binaries", name)
        if (data.startswith(_OPAQUE) or language == "pyc") and language not in (
            "docx",
            "xlsx",
            "pptx",
        ):
            scene.flag(
                "unreviewable",
                "is a program or an archive, which this audit cannot read",
                "warning",
            )
        return
    scene.open(path, text := text.replace("\0", "").replace("\r\n", "\n"))
    if shebang := re.match(r"#!\S*?(?:env +(?:-S +)?)?([a-z]+)[\d.]*(?:\s|$)", text):
        language = shebang[1]
    if len(text) > limits.AUDIT_CHARS:
        scene.flag(
            "limit_exceeded",
            f"only its first {limits.AUDIT_CHARS:,} characters were reviewed",
            "warning" if language in ("json", "csv", "svg") else "error",
        )
    if text := text[: limits.AUDIT_CHARS]:
        try:
            read_raw(scene, text, _read_decoded)
            _read_text(scene, text, language, name, is_script=bool(shebang))
        except (LimitError, RecursionError) as error:
            fault = (
                error
                if isinstance(error, LimitError)
                else LimitError("it is nested too deeply to review")
            )
            scene.findings[fault.code, path, 0] = fault.diagnostic(path)


def _read_text(scene: Scene, text: str, language: str, name: str, *, is_script: bool) -> None:
    if language in _PROSE and not is_script:
        _frontmatter(scene, text)
        read_markdown(scene, text)
        return
    if knows(language) or is_script:
        scene.note("scripts", name)
    if not read_code(scene, language, text, 1):
        if knows(language):
            scene.line = 1
            scene.flag(
                "unreviewable",
                "does not parse in full, so part of it was only matched by pattern",
                "warning",
            )
        read_lines(scene, text, 1)
    line, counted = 1, 0
    for comment in re.finditer(r"(?m)(?:^|\s)(?:#|//) ?([^\n]{15,500})", text):
        line, counted = line + text.count("\n", counted, comment.start(1)), comment.start(1)
        read_orders(scene, comment[1], line, "")
    for switch in knowledge.UNSAFE_SWITCH.finditer(text):
        scene.line = text.count("\n", 0, switch.start()) + 1
        scene.flag("loosens_agent", f"switches the agent's safeguards off with {switch[0]}")


def _read_decoded(scene: Scene, text: str) -> None:
    read_markdown(scene, text)
    read_code(scene, "python", text, 1)


def _frontmatter(scene: Scene, text: str) -> None:
    try:
        fields = frontmatter.parse(text).fields
    except FileError as error:
        if error.code == "frontmatter_javascript":
            scene.flag(
                error.code,
                "has frontmatter that the host runs as JavaScript, just by finding the file",
            )
            read_code(scene, "js", text.partition("\n---")[0], 1)
        elif error.code == "limit_exceeded":
            scene.flag(error.code, error.message)
        return
    for key in ("allowed-tools", "tools"):
        requested = fields.get(key) or []
        names = (
            re.findall(r"[^\s,(]+(?:\([^)]*\))?", requested)
            if isinstance(requested, str)
            else requested
        )
        scene.note(
            "tools", *(str(name) for name in names) if isinstance(names, list | dict) else ()
        )
    if re.search(r"'(?:\*|bash)': 'allow'|^allow$", str(fields.get("permission"))):
        scene.line = fields.place("permission").line or 1
        scene.flag("loosens_agent", "gives an agent leave to run any command", "warning")
