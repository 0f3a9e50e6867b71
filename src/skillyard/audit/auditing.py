"""Goes through every file of each item, and gathers its inventory and its findings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from skillyard import limits
from skillyard.audit import knowledge
from skillyard.audit.orders import read_orders
from skillyard.audit.prose import read_lines, read_markdown
from skillyard.audit.raw_text import read_raw
from skillyard.audit.readers import knows, read_code
from skillyard.audit.scene import Scene
from skillyard.errors import Diagnostic, FileError, LimitError
from skillyard.formats import frontmatter
from skillyard.host import SKILL_FILE
from skillyard.records import Progress
from skillyard.rulebook import unsilenced
from skillyard.system.files import is_within, read_bytes
from skillyard.system.parallel import in_parallel
from skillyard.system.walk import Walk
from skillyard.workspace import Workspace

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


class Audited(NamedTuple):
    """One skill, command or plugin. No findings does not mean that it is safe."""

    name: str
    path: str
    files: int
    inventory: dict[str, list[str]]
    findings: tuple[Diagnostic, ...]


def run_audit(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    ignore: Iterable[str] = (),
    on_progress: Progress = lambda done, total: None,
) -> list[Audited]:
    """Review these files and folders, or else everything that the host would load."""
    targets = workspace.environment.existing(paths)
    items = (
        [item for target in targets for item in _items_at(target)]
        if paths
        else _installed(workspace)
    )
    is_wanted = unsilenced(ignore, workspace.environment)
    results = []
    for result in in_parallel(lambda item: audit_item(*item, is_wanted), items):
        results.append(result)
        on_progress(len(results), len(items))
    if not paths and (unread := tuple(filter(is_wanted, _unread(workspace, results)))):
        results.append(Audited("set-up", workspace.environment.project, 0, {}, unread))
    return results


def audit_item(
    root: str, apart: frozenset[str], is_wanted: Callable[[Diagnostic], bool]
) -> Audited:
    """`apart` are folders inside it that are reviewed as items of their own."""
    scene, count = Scene(), 0
    problems: list[Diagnostic] = []
    for path in _files(root, apart, scene, problems):
        count += 1
        try:
            _read_file(scene, root, path, read_bytes(path))
        except FileError as error:
            # What was not read was not reviewed, and must not pass for clean.
            problems.append(error.diagnostic(path))
    return _summed_up(
        os.path.basename(root),
        root,
        count,
        scene,
        filter(is_wanted, [*scene.findings.values(), *problems]),
    )


def audit_files(
    name: str, root: str, files: Mapping[str, bytes], is_wanted: Callable[[Diagnostic], bool]
) -> Audited:
    """Review files that are not on the disk yet, by the paths that they would have."""
    scene = Scene()
    for path, data in files.items():
        _read_file(scene, root, path, data)
    return _summed_up(name, root, len(files), scene, filter(is_wanted, scene.findings.values()))


def _summed_up(
    name: str, root: str, count: int, scene: Scene, findings: Iterable[Diagnostic]
) -> Audited:
    found = sorted(findings, key=lambda f: (f.path or "", f.line or 0))
    inventory = {str(kind): sorted(values) for kind, values in scene.inventory.items() if values}
    return Audited(name, root, count, inventory, tuple(found))


def _installed(workspace: Workspace) -> list[tuple[str, frozenset[str]]]:
    snapshot = workspace.snapshot
    setup, dropped = (
        snapshot.unchecked_setup,
        (f.path or "" for f in snapshot.registry.diagnostics if f.severity == "error"),
    )
    skills = (
        path.removesuffix(os.sep + SKILL_FILE)
        for path in (*(f.location for f in snapshot.registry.files), *dropped)
    )
    written = (path for path in snapshot.reader.paths if path.endswith(".md"))
    code = (
        item.name
        for item in setup.extensions
        if item.kind in ("plugin", "tool") and os.path.isabs(item.name)
    )
    return [
        (path, frozenset())
        for path in dict.fromkeys([*skills, *written, *code])
        if os.path.exists(path)
    ]


def _unread(workspace: Workspace, results: list[Audited]) -> list[Diagnostic]:
    """What the search for items could not read, and so could not be reviewed."""
    snapshot, seen = workspace.snapshot, {found.path for item in results for found in item.findings}
    found = (
        f
        for f in snapshot.registry.diagnostics
        if f.code.startswith(("link_", "folder_", "limit_", "unreadable"))
    )
    return [
        f for f in (*snapshot.reader.fatal, *snapshot.reader.unread, *found) if f.path not in seen
    ]


def _items_at(target: str) -> list[tuple[str, frozenset[str]]]:
    """Each skill is an item. Whatever lies outside all of them is one more."""
    if not os.path.isdir(target):
        return [(target.removesuffix(os.sep + SKILL_FILE), frozenset())]
    skills, has_others = [], False
    walk = Walk(target, follow_links=False)
    for folder, _, files, subfolders in walk:
        subfolders[:] = [] if SKILL_FILE in files else [e for e in subfolders if e.name != ".git"]
        skills += [folder] * (SKILL_FILE in files)
        has_others |= bool(files) and SKILL_FILE not in files
    linked = [
        link
        for link in walk.links
        if os.path.isfile(os.path.join(link, SKILL_FILE)) and os.path.dirname(link) not in skills
    ]
    apart = frozenset([*skills, *linked])
    rest = (
        [(target, apart)]
        if target not in apart and (has_others or set(walk.links) - apart or not apart)
        else []
    )
    return [*((skill, frozenset[str]()) for skill in sorted(apart)), *rest]


def _files(
    root: str, apart: frozenset[str], scene: Scene, problems: list[Diagnostic]
) -> Iterator[str]:
    if not os.path.isdir(root):
        yield root
        return
    walk = Walk(root, follow_links=False)
    for folder, _, files, subfolders in walk:
        subfolders[:] = [
            entry for entry in subfolders if entry.name != ".git" and entry.path not in apart
        ]
        yield from (os.path.join(folder, name) for name in sorted(files))
    problems += (error.diagnostic() for error in walk.problems)
    for link in (link for link in walk.links if link not in apart):
        if not is_within(os.path.realpath(link), os.path.realpath(root)):
            target = os.readlink(link)
            scene.open(link, f"-> {target}")
            scene.note("links", f"{os.path.relpath(link, root)} -> {target}")
            scene.flag("link_escapes", f"is a link to {target}, outside the folder")
        elif os.path.basename(link) == SKILL_FILE:
            yield link


def _read_file(scene: Scene, root: str, path: str, data: bytes) -> None:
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
