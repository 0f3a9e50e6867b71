"""Finds the agents, skills and files that a command or a subagent names, and that are not there."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place, did_you_mean
from skillyard.features.check.commands import place_in
from skillyard.features.check.ignored_paths import ignored_paths
from skillyard.formats import frontmatter
from skillyard.formats.markdown import regions
from skillyard.formats.tree import Map, shown
from skillyard.records.commands import Command
from skillyard.records.items import Item, Subagent

_MOST_SUGGESTIONS_FROM = 2000
_FILE_MENTION = r"@(?:[\w.-]+/)*[\w.-]+\.[A-Za-z]{1,5}"  # @docs/style.md, but not @scope/package
_CODE_SPAN = r"`[^`\n]*`"
# On a line with one of these, the file is an example, is optional, or is yet to be written.
_HEDGE = r"""(?ix) \b(?: e\.g | examples? | such\ as | like | if | when | optional(?:ly)? | any
    | creates? | writes? | saves? | generates? | outputs? | usage )\b | (?<!\S)/[\w:-]+\ """


def check_names(items: Sequence[Item], view: View) -> Iterator[Diagnostic]:
    commands = [command for command in view.commands.values() if not command.plugin]
    yield from _missing_files(commands, view)
    plugins = [item for item in items if item.kind == "plugin"]
    # A plugin's code may add an agent, and one that is not installed here may bring a skill.
    if not plugins:
        yield from _missing_agents(commands, {*view.agents, *_ids(items, "agent")})
    if all(plugin.offer.effect != "deny" for plugin in plugins):
        for item in items:
            if isinstance(item.record, Subagent) and item.offer.effect != "deny":
                yield from _missing_skills(item, view)


def _ids(items: Sequence[Item], kind: str) -> Iterator[str]:
    return (item.id for item in items if item.kind == kind)


def _missing_agents(commands: Sequence[Command], known: Collection[str]) -> Iterator[Diagnostic]:
    for command in commands:
        if command.agent and command.agent not in known:
            name = shown(command.agent)
            help = did_you_mean(name, known) or "add that agent, or take out `agent`"
            yield _missing(f"there is no agent `{name}` to run this command", command.place, help)


def _missing_skills(subagent: Item, view: View) -> Iterator[Diagnostic]:
    path = subagent.place.path or ""
    fields = _fields_with_skills(path, view)
    value = fields.get("skills")
    names = re.split(r"[,\s]+", value) if isinstance(value, str) else value
    for name in names if isinstance(names, list) else ():
        # A name with a colon is a plugin's, which each user installs.
        if isinstance(name, str) and re.fullmatch(r"[\w-]+", name) and not _is_skill(name, view):
            near = did_you_mean(name, list(view.registry.winners)[:_MOST_SUGGESTIONS_FROM])
            problem = f"there is no skill `{name}` for this subagent to load"
            place = Place(path, fields.place("skills").line)
            yield _missing(problem, place, near or "add that skill, or take it out of `skills`")


def _fields_with_skills(path: str, view: View) -> Map:
    try:
        text = view.environment.files.text(path) if path.endswith(".md") else ""
        return frontmatter.parse(text, path).fields if "\nskills:" in text else Map()
    except FileError:
        return Map()


def _is_skill(name: str, view: View) -> bool:
    """A skill that is there and does not load has a finding of its own."""
    setup = view.setup
    if name in view.registry.winners or name in setup.commands.builtins:
        return True
    files = view.environment.files
    return (
        any(name == builtin.id for builtin in setup.catalog.builtins)
        or any(files.exists(os.path.join(root.path, name)) for root in setup.skills.roots)
        or any(name in (file.name, file.id.rpartition(":")[2]) for file in view.registry.files)
    )


def _missing_files(commands: Sequence[Command], view: View) -> Iterator[Diagnostic]:
    """The user's own commands name the files of whichever project they are typed in."""
    missing = [
        (command, mention, path)
        for command in commands
        if command.project_folder and "@" in command.template
        for mention, path in _attachments(command, view)
        if _is_missing(mention.removeprefix("@"), path, command, view)
    ]
    ignored = ignored_paths([path for _, _, path in missing], view.environment)
    for command, mention, path in missing:
        if path not in ignored:
            problem = f"`{mention}` attaches nothing: there is no such file"
            yield _missing(problem, place_in(command, mention, view), "correct the path")


def _attachments(command: Command, view: View) -> Iterator[tuple[str, str]]:
    prose = (region.text for region in regions(shown(command.template)) if region.language is None)
    lines = (line for text in prose for line in text.splitlines() if "@" in line)
    plain = "\n".join(re.sub(_CODE_SPAN, "", line) for line in lines if not re.search(_HEDGE, line))
    for mention, path in view.setup.commands.mentions(plain).items():
        if re.fullmatch(_FILE_MENTION, mention):
            yield mention, path


def _is_missing(name: str, path: str, command: Command, view: View) -> bool:
    files = view.environment.files
    top = command.project_folder or view.environment.project
    folders = (top, view.environment.project, os.path.dirname(command.place.path or ""))
    if files.exists(path) or any(files.exists(os.path.join(each, name)) for each in folders):
        return False
    # Otherwise it may be a handle or a package, as @john.doe and @scope/chart.js are.
    first, slash, _ = name.partition("/")
    is_path = name.endswith(".md") or (bool(slash) and files.is_folder(os.path.join(top, first)))
    return is_path and not name.startswith(("../", "path/to/"))


def _missing(problem: str, place: Place, help: str) -> Diagnostic:
    return Diagnostic("reference_missing", "warning", problem, *place, help)
