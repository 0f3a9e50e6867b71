"""Reads the files in Claude Code's registry as commands."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.core.commands import command_for
from skillyard.errors import FileError
from skillyard.formats.loose_yaml import scalar_text
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code import frontmatter
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.manifest import Bundle
from skillyard.hosts.claude_code.path_rules import patterns
from skillyard.records.commands import Command
from skillyard.records.offers import Cause
from skillyard.records.skills import SkillFile
from skillyard.system.files import Files
from skillyard.system.paths import is_within

if TYPE_CHECKING:
    from skillyard.core.view import View

_BOM = "\ufeff"


class CommandFiles:
    def __init__(self, view: "View", config: Config, bundles: Sequence[Bundle]) -> None:
        self._bundles = bundles
        self._view = view
        self._files = view.environment.files
        self._overrides = config.settings.section("skillOverrides")

    def of_kind(self, kind: str) -> dict[str, Command]:
        winners = self._view.registry.winners
        return {id: self.command(file) for id, file in winners.items() if file.root.kind == kind}

    def by_alias(self, name: str) -> Command | None:
        for _, file in sorted(self._view.registry.winners.items()):
            if name in self._aliases(file):
                return self.command(file)
        return None

    def command(self, file: SkillFile) -> Command:
        command = command_for(file, self._view)
        try:
            data = self._files.read(file.location)
            fields, _ = frontmatter.read_fields(data, file.location)
        except FileError as error:
            return command._replace(refusal=Cause(error.message, command.place))
        model = _text(fields, "model")
        is_forked = fields.get("context") == "fork"
        return command._replace(
            template=template_of(data),
            model=None if model == "inherit" else model,
            subtask=is_forked,
            subagent=(_text(fields, "agent") or "general-purpose") if is_forked else None,
            hint=_hint(fields),
            refusal=self._refusal(file, command, fields),
        )

    def bundle_of(self, command: Command) -> Bundle | None:
        """Of several plugins with one id, the strongest comes first."""
        path = command.place.path or ""
        same_id = [bundle for bundle in self._bundles if bundle.id == command.plugin]
        holders = [bundle for bundle in same_id if is_within(path, bundle.folder or path)]
        return next(iter(holders or same_id), None)

    def _refusal(self, file: SkillFile, command: Command, fields: Map) -> Cause | None:
        def at(key: str, reason: str, help: str) -> Cause:
            return Cause(reason, fields.place(key)._replace(path=file.location), help)

        if "user-invocable" in fields and not frontmatter.is_set(fields, "user-invocable"):
            return at("user-invocable", "only the model may use it", "take out `user-invocable`")
        if bundle := self.bundle_of(command):
            # Neither `skillOverrides` nor `paths` holds back what a plugin brings.
            return None if bundle.is_on else bundle.offer.cause
        if self._overrides.get(file.id) == "off":
            help = f"run `skillyard enable {file.id}`"
            return Cause("`skillOverrides` switches it off", self._overrides.place(file.id), help)
        if file.root.kind == "skill" and patterns(fields):
            reason = frontmatter.HIDDEN_BY_PATHS
            return at("paths", reason, f"`skillyard load {file.id}` prints it")
        return None

    def _aliases(self, file: SkillFile) -> Iterator[str]:
        """A `name` counts in a skill and in anything of a plugin's, where it may stand bare."""
        plugin = self._view.setup.skills.plugin_of(file)
        if not (plugin or file.root.kind == "skill"):
            return
        if name := _text(fields_at(file.location, self._files), "name"):
            yield name
            if plugin:
                yield f"{file.id.rpartition(':')[0]}:{name}"


def fields_at(path: str, files: Files) -> Map:
    """The frontmatter of a file. The registry reports a file that cannot be read."""
    try:
        fields, _ = frontmatter.read_fields(files.read(path), path)
    except FileError:
        return Map()
    return fields


def template_of(data: bytes) -> str:
    """Space after the frontmatter goes with it. A file without any is kept as it is."""
    text = data.decode(errors="replace")
    body = frontmatter.read_body(data)
    return text if body == text.removeprefix(_BOM) else body.lstrip()


def _text(fields: Map, key: str) -> str | None:
    return (scalar_text(fields.get(key)) or "").strip() or None


def _hint(fields: Map) -> str | None:
    """Most authors write `[file]` unquoted, which YAML takes for a list."""
    hint = fields.get("argument-hint")
    if isinstance(hint, list):
        return f"[{', '.join(filter(None, map(scalar_text, hint)))}]"
    return _text(fields, "argument-hint")
