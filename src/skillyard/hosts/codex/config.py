"""Codex's config.toml. Any fault in it stops the host."""

import os

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    COUNT,
    TEXT,
    TEXTS,
    faults,
    list_of,
    map_of,
    one_of,
    record,
)
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map, merged
from skillyard.hosts.codex import layout
from skillyard.system.worktree import main_checkout

_SHAPE = record(
    model=TEXT,
    model_provider=TEXT,
    model_context_window=COUNT,
    project_doc_max_bytes=COUNT,
    project_doc_fallback_filenames=TEXTS,
    project_root_markers=TEXTS,
    sandbox_mode=one_of("read-only", "workspace-write", "danger-full-access"),
    projects=map_of(record(trust_level=one_of("trusted", "untrusted"))),
    features=record(omit_skill_descriptions=BOOLEAN),
    mcp_servers=map_of(record(command=TEXT, args=TEXTS)),
    skills=record(
        config=list_of(record("enabled", enabled=BOOLEAN, name=TEXT, path=TEXT)),
        include_instructions=BOOLEAN,
        max_context_tokens=COUNT,
        bundled=record(enabled=BOOLEAN),
    ),
)


class Config:
    """`own` is the user's config. `settings` has the project's on top, if Codex trusts it."""

    def __init__(self, reader: ConfigReader) -> None:
        self.environment = environment = reader.environment
        self.home = layout.user_folder(environment)
        self.own = _read(reader, layout.user_config(environment), None)
        markers = self.own.get("project_root_markers", [".git"])
        self.walk = layout.project_folders(environment, markers)
        self.trust_level = self._trust_level()
        self.settings = self.own
        if self.trust_level == "trusted":
            for folder, path in self.project_files(layout.CONFIG_NAME):
                layer = _read(reader, path, folder)
                self.settings = merged(self.settings, layer)
                _note_ignored_rules(reader, layer)

    def project_files(self, name: str) -> list[tuple[str, str]]:
        """Each project folder, weakest first, with the path of this file in its `.codex`."""
        folders = (f for f in self.walk if os.path.join(f, ".codex") != self.home)
        return [(folder, os.path.join(folder, ".codex", name)) for folder in folders]

    @property
    def catalog_off(self) -> str | None:
        """Why the host lists no skill at all."""
        skills = self.settings.section("skills")
        if skills.get("include_instructions") is False:
            return f"`include_instructions` is false at {skills.place('include_instructions')}"
        return None

    def _trust_level(self) -> str | None:
        checkout = main_checkout(self.environment.worktree, self.environment.files)
        for folder in filter(None, [*reversed(self.walk), checkout]):
            if level := self.own.section("projects").section(folder).get("trust_level"):
                return str(level)
        return None


def _read(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    text = reader.text(path, project_folder)
    if not text:
        return Map()
    try:
        config = parse_placed_toml(text, path)
    except FileError as error:
        reader.stop(error)
        return Map()
    errors = faults(config, _SHAPE, Place(path, 1))
    reader.stop(*errors)
    return Map() if errors else config


def _note_ignored_rules(reader: ConfigReader, layer: Map) -> None:
    for _, place in layer.section("skills").listed("config"):
        help = "move it to your own config.toml"
        reader.note("rules_ignored", "warning", "a project cannot switch a skill off", place, help)
