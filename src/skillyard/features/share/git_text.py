"""Diffs and conflict markers, by git. They are made in a temporary repository of ours."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from skillyard.formats.bundle import Bundle, File
from skillyard.system.environment import Environment
from skillyard.system.git import run_git, split_objects

# `merge-file` exits with the number of conflicts.
_MERGE_STATUSES = range(128)


class TextTools:
    """No setting of the user's has a say, so that every machine gives the same result."""

    def __init__(self, folder: str, environment: Environment) -> None:
        self._folder = folder
        self._environment = environment
        self._git("init", "--quiet", "--bare", "--template=")

    def diff(self, old: Bundle, new: Bundle) -> bytes:
        # As binary, a carriage return outlasts a checkout that changes the patch's line ends.
        names = (re.sub(r"[*?[\\]", r"\\\g<0>", name) for name in new if b"\r" in new[name].data)
        lines = "".join(f"{json.dumps(f'/{name}', ensure_ascii=False)} -diff\n" for name in names)
        os.makedirs(os.path.join(self._folder, "info"), exist_ok=True)
        self._write(os.path.join("info", "attributes"), lines.encode())
        options = ("--patch", "--binary", "--no-renames")
        return self._git("diff-tree", *options, self._commit("old", old), self._commit("new", new))

    def applied(self, files: Bundle, patch: bytes) -> Bundle:
        self._git("read-tree", self._commit("old", files))
        self._git("apply", "--cached", "--whitespace=nowarn", given=patch)
        rows = self._git("ls-files", "--stage", "-z").decode().split("\0")[:-1]
        ids = {row.partition("\t")[2]: row.split()[1] for row in rows}
        listing = "".join(f"{id}\n" for id in ids.values()).encode()
        contents = split_objects(self._git("cat-file", "--batch", given=listing))
        return {name: File(data or b"") for name, data in zip(ids, contents, strict=True)}

    def marked(self, base: bytes, ours: bytes, theirs: bytes) -> bytes:
        """Both sides' changes, with the usual markers around each conflict."""
        sides = {"yours": ours, "before": base, "upstream": theirs}
        for name, data in sides.items():
            self._write(name, data)
        return self._git("merge-file", "--stdout", *sides, successes=_MERGE_STATUSES)

    def _write(self, name: str, data: bytes) -> None:
        with open(os.path.join(self._folder, name), "wb") as stream:
            stream.write(data)

    def _commit(self, branch: str, files: Bundle) -> str:
        ref = f"refs/heads/{branch}"
        stream = [f"commit {ref}\ncommitter - <-> 0 +0000\ndata 0\n".encode()]
        for name, file in files.items():
            path = json.dumps(name, ensure_ascii=False)
            mode = 755 if file.is_executable else 644
            stream += [
                f"M {mode} inline {path}\ndata {file.size}\n".encode(),
                file.data,
                b"\n",
            ]
        self._git("fast-import", "--quiet", "--force", given=b"".join(stream))
        return ref

    def _git(self, *arguments: str, given: bytes = b"", successes: Collection[int] = (0,)) -> bytes:
        variables = {
            "GIT_DIR": self._folder,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        folder = self._folder
        return run_git(arguments, folder, self._environment, variables, given, successes=successes)


@contextmanager
def text_tools(environment: Environment) -> Iterator[TextTools]:
    with TemporaryDirectory(prefix="skillyard-git-", ignore_cleanup_errors=True) as folder:
        yield TextTools(folder, environment)
