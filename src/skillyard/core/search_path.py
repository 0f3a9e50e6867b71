"""The folders in which a command or a script may look for the files that it names."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from skillyard import limits
from skillyard.system.environment import Environment


class SearchPath:
    """It starts with `folders`, and adds those that `words` name, since code may go into them.

    `is_whole` is False if they name more folders than it may hold.
    """

    def __init__(
        self, folders: Iterable[str], words: Iterable[str], environment: Environment
    ) -> None:
        self._environment = environment
        self._files = environment.files
        # Listing each folder once is far cheaper than trying each word of a script in each.
        self._listings = {folder: self._listing(folder) for folder in folders}
        self.is_whole = True
        names = list(words)
        # Each round goes one step further, as in `cd a && cd b`, or `here / "a" / "b" / "x.py"`.
        while self._add_folders(names):
            # Taken again and again, `..` would lead to the top of the disk.
            names = [name for name in names if os.pardir not in name]

    def files(self, *names: str) -> list[str]:
        """Each file that one of these names may mean."""
        return list(filter(self._files.is_file, self._paths(names)))

    def python_files(self, module: str) -> list[str]:
        """The files that importing a dotted name would run."""
        name = module.lstrip(".")
        dots = len(module) - len(name)
        parts = [os.pardir] * (dots - 1) + name.split(".")
        found = []
        for depth in range(1, len(parts) + 1):
            stem = os.path.join(*parts[:depth])
            found += self.files(f"{stem}.py", os.path.join(stem, "__init__.py"))
            if not any(map(self._files.is_folder, self._paths([stem]))):
                break
        return found

    def _add_folders(self, names: list[str]) -> bool:
        named = filter(self._files.is_folder, self._paths(names))
        new = [folder for folder in named if folder not in self._listings]
        room = max(limits.CODE_FOLDERS - len(self._listings), 0)
        if len(new) > room:
            self.is_whole = False
        for folder in new[:room]:
            self._listings[folder] = self._listing(folder)
        return bool(new[:room])

    def _paths(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(path for name in names for path in self._candidates(name)))

    def _candidates(self, name: str) -> Iterator[str]:
        if os.path.isabs(name) or name.startswith("~/"):
            yield self._environment.resolve(name)
            return
        first_step = os.path.normpath(name).partition(os.sep)[0].casefold()
        for folder, listing in self._listings.items():
            if first_step in listing:
                yield self._environment.resolve(name, folder)

    def _listing(self, folder: str) -> set[str]:
        names = {os.pardir}
        with suppress(OSError):
            # Some disks ignore case.
            names.update(name.casefold() for name in self._files.names(folder))
        return names
