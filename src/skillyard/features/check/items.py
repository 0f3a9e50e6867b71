"""Lints the items of every kind for what the host loads, but does not treat as it would seem."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from skillyard.core.inventory import Inventory
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.check.commands import check_skill_templates
from skillyard.features.check.cut_values import cut_values
from skillyard.features.check.named_items import check_names
from skillyard.features.check.servers import every_server
from skillyard.records.items import Item
from skillyard.records.skills import SkillFile

_MANUAL_MARK = rb"(?m)^disable-model-invocation:[ \t]*true\b"
# With this under `metadata`, the author lets a host's model call the skill on purpose.
_OVERRIDE = rb"""/autoinvoke["']?:[ \t]*["']?true"""
_NUMBERED_PLACEHOLDER = rb"\$[0-9]"


def check_items(view: View, is_wanted: Callable[[str], bool]) -> Iterator[Diagnostic]:
    """Skills may be thousands, so only the wanted files among them are read."""
    yield from _in_skills(view, is_wanted)
    inventory = Inventory(view)
    items = list(inventory.beside_catalog("agent", "hook", "mcp", "plugin"))
    yield from check_names(items, view)
    yield from _cut_descriptions(items, view)
    running = [item for item in items if item.kind == "hook" and item.runs]
    running += every_server([*items, *inventory.beside_catalog("setting")])
    if running:
        from skillyard.features.check.missing_scripts import check_scripts
        from skillyard.features.check.server_secrets import check_secrets

        yield from check_scripts(filter(_is_meant_to_run, running), view.environment)
        yield from check_secrets(running, view.environment)


def _is_meant_to_run(item: Item) -> bool:
    """One that only waits for the host's trust counts, since no CI machine has given that."""
    offer = item.offer
    is_switched_off = offer.effect == "deny" and (not offer.cause or offer.cause.place.path)
    return not (offer.lost or is_switched_off)


def _cut_descriptions(items: list[Item], view: View) -> Iterator[Diagnostic]:
    agents = (item for item in items if item.kind == "agent" and not item.offer.lost)
    described = [(item.place.path, item.id, item.description) for item in agents]
    described += ((each.place.path, id, each.description) for id, each in view.commands.items())
    for path, id, description in described:
        if description and path and path.endswith(".md"):
            with suppress(FileError):
                head, fence, _ = view.environment.files.text(path).partition("\n---")
                if fence and head.startswith("---"):
                    yield from cut_values(path, head, (id, description))


def _in_skills(view: View, is_wanted: Callable[[str], bool]) -> Iterator[Diagnostic]:
    with_placeholders = set()
    # Where the host cannot read the frontmatter, that is the one thing to mend.
    misread = {found.path for found in view.registry.diagnostics if found.code == "yaml_invalid"}
    for file in (file for file in view.registry.files if is_wanted(file.location)):
        if "node_modules" in file.location.removeprefix(file.root.path).split(os.sep):
            problem = f"the skill `{file.id}` loads from a dependency in node_modules"
            help = "install the dependencies outside the skills folder, or disable this skill"
            yield Diagnostic("skill_in_dependency", "warning", problem, file.location, help=help)
        elif file.root.kind == "skill" and view.registry.winners.get(file.id) == file:
            with suppress(FileError):
                data = view.environment.files.read(file.location)
                if file.location not in misread:
                    yield from _manual_mark(file, data, view)
                if b"$" in data and re.search(_NUMBERED_PLACEHOLDER, data):
                    with_placeholders.add(file.id)
    if with_placeholders:
        yield from check_skill_templates(with_placeholders, view)


def _manual_mark(file: SkillFile, data: bytes, view: View) -> Iterator[Diagnostic]:
    """A host that heeds the mark has hidden the skill."""
    header = data[: max(data.find(b"\n---"), 0)]
    mark = re.search(_MANUAL_MARK, header) if b"disable-" in header else None
    if not mark or file.hidden or not header.startswith(b"---"):
        return
    if re.search(_OVERRIDE, header):
        return
    if view.gate(view.default_agent).decide(file.id, file=file.location).effect == "allow":
        problem = "the host ignores `disable-model-invocation`, so the model can call this skill"
        line = header.count(b"\n", 0, mark.start()) + 1
        help = "make it a command, or switch it off in this host with `skillyard disable`"
        yield Diagnostic("field_ignored", "warning", problem, file.location, line, help=help)
