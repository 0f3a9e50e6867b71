"""How Claude Code reads the files of subagents. A plugin's follow other rules than your own."""

import os
import re
from collections.abc import Iterator, Sequence

from skillyard.errors import FileError
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.frontmatter import read_fields, text_of
from skillyard.hosts.claude_code.hook_shapes import guard_fault
from skillyard.hosts.claude_code.subagent_record import Definition
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps
from skillyard.system.walk import files_below

_TOOL = r"(?:\([^)]*\)?|[^\s,(])+"  # Read, or Bash(git add, git rm)
_MEMORY_TOOLS = ("Write", "Edit", "Read")
_TAG = r"<(?=/?[A-Za-z]|\w+>)"
_EXAMPLE_TAGS = ("example>", "commentary>")
_HELP = "give it frontmatter with `name:` and `description:` lines"


def read_definitions(
    paths: Sequence[str], plugin: str | None, files: Files, stamps: Stamps
) -> Iterator[Definition]:
    """From these files and folders, weakest first. `plugin` is the name of the one they are in."""
    for top in paths:
        stamps.note(top)
        is_folder = files.is_folder(top)
        below = files_below(top, files, stamps=stamps) if is_folder else [top]
        for path in below:
            if path.endswith(".md") and files.is_file(path):
                folders = path.removeprefix(top).split(os.sep)[1:-1]
                found = _read(path, plugin, folders, files, stamps)
                # A page such as README.md is not meant as a subagent, so nothing is wrong with it.
                if not (found.fault and found.id.isupper() and not found.is_unread):
                    yield found


def _read(
    path: str, plugin: str | None, folders: list[str], files: Files, stamps: Stamps
) -> Definition:
    stem = os.path.basename(path).removesuffix(".md")
    try:
        data = files.read(path, stamps=stamps)
        fields, fault = read_fields(data, path)
    except FileError as error:
        id = ":".join([plugin, *folders, stem]) if plugin else stem
        return Definition(id, path, fault=(error.message, None, error.help), is_unread=True)
    found = Definition(text_of(fields, "name") or stem, path, "", *_tools(fields))
    found = found._replace(
        model=text_of(fields, "model") or None,
        has_only_these_tools=bool(_listed_tools(fields, "tools")),
        limits=tuple(_limits(fields)),
    )
    if plugin:
        id = ":".join([plugin, *folders, found.id])
        return found._replace(id=id, description=_plugins_description(fields, plugin))
    found = found._replace(has_parts="hooks" in fields or "mcpServers" in fields)
    if refusal := _refusal(fields, fault or no_frontmatter(data)):
        return found._replace(fault=refusal)
    return found._replace(id=fields["name"], description=fields["description"].replace("\\n", "\n"))


def _refusal(fields: Map, if_empty: FileError) -> tuple[str, int | None, str | None] | None:
    if not fields:
        return if_empty.message.partition("; the host")[0], if_empty.place.line, if_empty.help
    for key in ("name", "description"):
        if not (isinstance(fields.get(key), str) and fields[key]):
            problem = f"its `{key}` is not text" if fields.get(key) else f"it has no `{key}`"
            return problem, fields.place(key).line, _HELP
    if ":" in fields["name"] or fields["name"].startswith("-"):
        return "its `name` has a colon, or starts with `-`", fields.place("name").line, "rename it"
    if not isinstance(fields.get("hooks"), Map | None):
        return "its `hooks` is not a mapping", fields.place("hooks").line, "correct or delete it"
    if fault := guard_fault(fields.section("hooks")):
        return fault.message, fault.place.line, fault.help
    return None


def _plugins_description(fields: Map, plugin: str) -> str:
    texts = (text_of(fields, key) for key in ("description", "when_to_use", "when-to-use"))
    text = next(filter(None, texts), f"Agent from {plugin} plugin")
    # The host disarms every tag but those of examples that are properly closed.
    is_paired = all(text.count(f"<{tag}") == text.count(f"</{tag}") for tag in _EXAMPLE_TAGS)
    kept = f"(?!/?(?:{'|'.join(_EXAMPLE_TAGS)}))" if is_paired else ""
    return re.sub(_TAG + kept, "&lt;", text)


def _tools(fields: Map) -> tuple[tuple[str, ...], str]:
    """The tools that it names, and the host's words for what it may use."""
    allowed = _listed_tools(fields, "tools")
    refused = _listed_tools(fields, "disallowedTools")
    if not allowed:
        return (), f"All tools except {', '.join(refused)}" if refused else "All tools"
    if fields.get("memory") in ("user", "project", "local"):
        allowed += [tool for tool in _MEMORY_TOOLS if tool not in allowed]
    left = tuple(tool for tool in allowed if tool not in refused)
    return left, ", ".join(left) or "None"


def tool_names(value: object) -> list[str]:
    texts = [
        text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)
    ]
    return [name for text in texts for name in re.findall(_TOOL, text)]


def _limits(fields: Map) -> list[str]:
    limits = [f"`disallowedTools: {name}`" for name in _listed_tools(fields, "disallowedTools")]
    if turns := text_of(fields, "maxTurns"):
        limits.append(f"`maxTurns: {turns}`")
    if fields.get("permissionMode") == "plan":
        limits.append("`permissionMode: plan`")
    return limits


def _listed_tools(fields: Map, key: str) -> list[str]:
    names = tool_names(fields.get(key))
    return [] if "*" in names else names
