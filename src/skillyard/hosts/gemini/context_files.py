"""Where Gemini CLI looks for instruction files, for each of the four sections that hold them."""

import os
from collections.abc import Iterator

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import NOWHERE, Diagnostic, Place
from skillyard.hosts.gemini.config import UNTRUSTED, Config
from skillyard.hosts.gemini.extensions import Extension
from skillyard.hosts.gemini.strict_json import read_state
from skillyard.records.instructions import Source
from skillyard.system.paths import ancestors

USUAL_NAME = "GEMINI.md"


class ContextFiles:
    """Each method gives the files that exist, in the order in which the host sends them."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._files = config.environment.files
        context = config.settings.section("context")
        named = (name.strip() for name in _texts(context.get("fileName")))
        self.names = list(dict.fromkeys([*filter(None, named), USUAL_NAME]))
        # A project that names the files could name any of the user's own, so it answers for them.
        self._namer = config.reader.project_folder(context.place("fileName"))
        markers = _texts(context.get("memoryBoundaryMarkers", [".git"]))
        self._markers = [name for name in markers if not os.path.isabs(name) and ".." not in name]

    def top_of(self, start: str) -> str:
        """The nearest folder with a marker, which need not be a sound repository. Else `start`."""
        for folder in ancestors(start):
            if any(self._files.exists(os.path.join(folder, name)) for name in self._markers):
                return folder
        return start

    def in_folder(self, folder: str) -> list[str]:
        paths = (os.path.normpath(os.path.join(folder, name.lstrip("/"))) for name in self.names)
        return list(filter(self._files.is_file, paths))

    def users(self) -> list[Source]:
        return self._own(self._config.home)

    def memory(self) -> list[Source]:
        """What the host has saved about this project, in the user's own folder."""
        config = self._config
        registry = read_state(config.reader, os.path.join(config.home, "projects.json"))
        # The host lower-cases these keys on Windows.
        key = os.path.normcase(config.environment.cwd)
        slug = registry.section("projects").get(key)
        if not (isinstance(slug, str) and slug.replace("-", "a").isalnum()):
            return []
        folder = os.path.join(config.home, "tmp", slug, "memory")
        index = os.path.join(folder, "MEMORY.md")
        return [Source(index, None)] if self._files.is_file(index) else self._own(folder)

    def extensions(self, notes: InstructionNotes) -> list[Source]:
        brought = (self._brought(each, notes) for each in self._config.active_extensions)
        sources = {source.location: source for sources in brought for source in sources}
        return [sources[path] for path in sorted(sources)]

    def projects(self, notes: InstructionNotes) -> list[Source]:
        """Sorted by path, so that `Apps/GEMINI.md` comes before the GEMINI.md above it."""
        sources: dict[str, Source] = {}
        for start in self._workspace():
            folders = self._up_to_top(start.location)
            for path in (path for folder in folders for path in self.in_folder(folder)):
                sources.setdefault(self._files.realpath(path), start._replace(location=path))
            self.note_shared_files(folders, notes)
        if self._config.is_trusted:
            return sorted(sources.values(), key=lambda source: source.location)
        notes.pass_over((source.location for source in sources.values()), UNTRUSTED)
        return []

    def note_shared_files(self, folders: list[str], notes: InstructionNotes) -> None:
        if "AGENTS.md" not in self.names:
            paths = (os.path.join(folder, "AGENTS.md") for folder in folders)
            notes.pass_over(
                paths, "the host does not know this name", "add it to `context.fileName`"
            )

    def _own(self, folder: str) -> list[Source]:
        usual = os.path.join(folder, USUAL_NAME)
        paths = self.in_folder(folder)
        return [Source(path, None if path == usual else self._namer) for path in paths]

    def _workspace(self) -> Iterator[Source]:
        """The working folder and those that the settings add, each with who answers for it."""
        config = self._config
        environment = config.environment
        yield Source(environment.cwd, environment.worktree or environment.cwd)
        for layer in config.layers:
            for name, place in layer.section("context").listed("includeDirectories"):
                if not isinstance(name, str) or "\0" in name:
                    continue
                folder = self._files.realpath(environment.resolve(name))
                owner = config.reader.project_folder(place) or self._namer
                if self._files.is_folder(folder):
                    yield Source(
                        folder, owner or environment.project_folder_of(folder, name), place
                    )

    def _up_to_top(self, start: str) -> list[str]:
        """From the top down. The search ends at the host's own folder."""
        folders = ancestors(start, self.top_of(start))
        if self._config.home in folders:
            folders = folders[: folders.index(self._config.home)]
        return folders[::-1]

    def _brought(self, extension: Extension, notes: InstructionNotes) -> Iterator[Source]:
        manifest = extension.manifest
        place = manifest.place("contextFileName")
        for name in _texts(manifest.get("contextFileName") or USUAL_NAME):
            path = os.path.normpath(os.path.join(extension.folder, name))
            if os.path.isabs(name) or ".." in name:
                notes.add(_unmatched("the host allows no `..` or absolute path here", place))
            elif self._files.is_file(path):
                yield Source(path, extension.project_folder, place, plugin=extension.name)
            elif place != NOWHERE:
                notes.add(_unmatched(f"`{name}` matches no file", place))


def _unmatched(problem: str, place: Place) -> Diagnostic:
    help = "give a path from the extension's folder"
    return Diagnostic("instruction_unmatched", "info", problem, *place, help)


def _texts(value: object) -> list[str]:
    """A setting that is one file name or several."""
    names = value if isinstance(value, list) else [value]
    return [name for name in names if isinstance(name, str) and "\0" not in name]
