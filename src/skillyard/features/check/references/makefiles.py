"""Which targets a `make` command asks for, and which the project's makefiles have."""

import os
import re
from contextlib import suppress
from functools import cached_property

from skillyard.errors import FileError
from skillyard.features.check.references.project import Project

_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
# With one of these, the makefile that the text means may be generated.
_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.PL")
_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_PROSE = {"sure", "it", "a", "an", "the", "this", "them", "changes", "target", "targets"}
_RULE = re.compile(r"(?m)^(?!\t)([^\n#:=]+)::?(?![:=])")
_INCLUDE = re.compile(r"(?m)^ *[-s]?include[ \t]+([^\n#]+)")
_VARIABLE = re.compile(r"\$[({].*[)}]|%")


def bears_on_targets(name: str) -> bool:
    return _is_makefile(name) or name.startswith(_GENERATORS)


def _is_makefile(name: str) -> bool:
    return name.startswith(_MAKEFILES) or name.endswith(".mk")


def targets_called(words: list[str]) -> list[str]:
    """None for a command with options, since they may choose a makefile outside the project."""
    arguments = [word for word in words[1:] if "=" not in word and not word.startswith("-j")]
    if not _PROSE.isdisjoint(arguments) or any(word.startswith("-") for word in arguments):
        return []
    # What follows the first may be a description, in a sample that is really a table.
    return [word for word in words[1:2] if _NAME.fullmatch(word)]


class Targets:
    """Those of every makefile together, since the text may have named any folder to run it in."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def names(self) -> set[str]:
        rules = (rule for text in self._texts.values() for rule in _RULE.findall(text))
        return {name for rule in rules for name in rule.split()}

    def can_tell(self, name: str) -> bool:
        """Whether the target could not come from a pattern, a variable or a file that is unread."""
        return name in self.names or (self._is_whole and not self._might_make(name))

    def _might_make(self, name: str) -> bool:
        for target in self.names:
            if parts := _VARIABLE.split(target, maxsplit=1)[1:]:
                start = _VARIABLE.split(target, maxsplit=1)[0]
                if name.startswith(start) and name.endswith(parts[0]):
                    return True
        return ".DEFAULT" in self.names

    @cached_property
    def _is_whole(self) -> bool:
        if not self._texts or any(map(self._project.ending_in, _GENERATORS)):
            return False
        read = set(map(os.path.basename, self._texts))
        lines = (line for text in self._texts.values() for line in _INCLUDE.findall(text))
        included = (os.path.basename(name) for line in lines for name in line.split())
        return all(name in read or name.startswith(".env") for name in included)

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for folder, names in self._project.folders.items():
            for name in names:
                if _is_makefile(name):
                    path = os.path.join(folder, name)
                    with suppress(FileError):
                        texts[path] = re.sub(r"\\\r?\n", " ", self._project.files.text(path))
        return texts
