"""Collects Claude Code's instruction files and rules, each followed by what it imports."""

import os
from functools import cached_property

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.formats import wildcard
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.instruction_text import (
    Text,
    imported_names,
    is_text_file,
    read_text,
)
from skillyard.hosts.shared.dead_imports import note_if_dead
from skillyard.records.instructions import Source, Trigger
from skillyard.system.paths import is_within

_MOST_BYTES = 4 * 2**20
_IMPORT_LEVELS = 4
_LIST_THE_PATTERNS = 'put each pattern in quotes on a line of its own, as in `  - "src/**/*.ts"`'


class Collector:
    """A file that several paths lead to is collected once."""

    def __init__(self, config: Config, notes: InstructionNotes) -> None:
        self.standing: list[Source] = []
        self.later: list[Source] = []
        self._config = config
        self._environment = config.layout.environment
        self._files = self._environment.files
        self._notes = notes
        self._texts: dict[str, Text] = {}
        self._sent: set[str] = set()
        self._held: set[str] = set()

    def add(self, source: Source, rule_folder: str | None = None, level: int = 0) -> None:
        """`paths` count only in a rule and its imports, and start at `rule_folder`."""
        text = self.read(source.location)
        if not text.body:
            return
        found = source._replace(text=text.body)
        if rule_folder and text.patterns:
            found = found._replace(when=Trigger(rule_folder, text.patterns))
        real = self._files.realpath(source.location)
        if real in self._sent or (found.when and real in self._held):
            return
        (self._held if found.when else self._sent).add(real)
        (self.later if found.when else self.standing).append(found)
        if rule_folder:
            self._check_paths(source.location, text)
        for name in imported_names(text.body):
            note_if_dead(name, real, self._files, self._notes)
            target = self._environment.resolve(name, os.path.dirname(real))
            self._import(source._replace(location=target), rule_folder, level + 1)

    def add_rules(self, claude_folder: str, like: Source, rule_folder: str) -> None:
        rules = os.path.join(claude_folder, "rules")
        if not self._files.is_folder(rules):
            return
        from skillyard.system.walk import files_below

        for path in files_below(rules, self._files, skip=frozenset()):
            if path.endswith(".md"):
                self._add_rule(like._replace(location=path), rule_folder)

    def has_text(self, path: str) -> bool:
        return bool(self.read(path).body)

    def read(self, path: str) -> Text:
        """Empty, with a note, if the host does not send a file that is there."""
        if path not in self._texts:
            self._texts[path] = self._read(path) if self._files.is_file(path) else Text("")
        return self._texts[path]

    def _read(self, path: str) -> Text:
        if any(wildcard.matches(pattern, path) for pattern in self._excludes):
            self._notes.pass_over([path], "`claudeMdExcludes` matches it")
            return Text("")
        try:
            return read_text(self._files.read(path, _MOST_BYTES), path)
        except FileError as error:
            self._notes.pass_over([path], f"it {error.message}")
            return Text("")

    def _import(self, source: Source, rule_folder: str | None, level: int) -> None:
        path = source.location
        if level > _IMPORT_LEVELS:
            self._notes.pass_over([path], f"imports go {_IMPORT_LEVELS} levels deep")
        elif not is_text_file(path):
            reason = f"the host imports no `{os.path.splitext(path)[1]}` file"
            self._notes.pass_over([path], reason, "rename it to end in .md or .txt")
        elif not (is_within(path, self._environment.cwd) or self._may_leave(source)):
            self._notes.pass_over([path], "an import from outside needs the user's approval")
        else:
            self.add(source, rule_folder, level)

    def _add_rule(self, rule: Source, rule_folder: str) -> None:
        real = self._files.realpath(rule.location)
        if is_within(real, self._environment.cwd):
            self.add(rule._replace(location=real), rule_folder)  # The host names a link's target.
        elif real == rule.location or self._may_leave(rule):
            self.add(rule, rule_folder)
        else:
            self._notes.pass_over([rule.location], "a link to outside needs the user's approval")

    def _may_leave(self, source: Source) -> bool:
        """Whether the host follows an import or a link out of the working folder."""
        if source.project_folder is None:
            return True
        layout = self._config.layout
        is_approved = layout.project_state(layout.top).get("hasClaudeMdExternalIncludesApproved")
        return bool(is_approved) and source.when is None

    def _check_paths(self, path: str, text: Text) -> None:
        from skillyard.hosts.claude_code.path_rules import why_unmatchable

        problems = []
        if text.fault and not text.patterns and "paths:" in self._files.text(path):
            problems.append("the host cannot read `paths`, so the rule applies to every file")
        for pattern in text.patterns:
            if reason := why_unmatchable(pattern):
                problems.append(f"a pattern in `paths` matches nothing: it {reason}")
        for problem in problems:
            self._notes.add(
                Diagnostic("paths_misread", "warning", problem, path, help=_LIST_THE_PATTERNS)
            )

    @cached_property
    def _excludes(self) -> list[str]:
        layers = self._config.layers
        globs = [glob for layer in layers for glob in layer.settings.get("claudeMdExcludes", [])]
        if not globs:
            return []
        from skillyard.system.globs import expand_braces

        forms = (form for glob in globs for form in expand_braces(glob))
        # In our wildcards, one `*` already crosses folders.
        return [form.replace("**/", "*/").replace("/*/", "*/") for form in forms]
