"""Reads a repository through the user's own git. Nothing is checked out, so nothing in it runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.features.share.trees import LINK_TO_OUTSIDE, Leaf, Tree
from skillyard.formats.bundle import Bundle, File, refusal
from skillyard.system.environment import Environment
from skillyard.system.git import run_git, split_objects

_LINK_MODE = "120000"
_EXECUTABLE_MODE = "100755"
# `main` or `release/1.2`, but no option, refspec or expression.
_REF = r"\w[^\s:*^~\\]*"
# A private repository is often reported as missing.
_REFUSED_LOGIN = (
    r"(?i)could not read (?:Username|Password)|Authentication failed|Permission denied"
    r"|not found|error: 40[13]"
)
_HOW_TO_LOG_IN = (
    "if it is private, set up a git credential helper, or give its SSH form, "
    "such as git@HOST:OWNER/REPO.git"
)
# One pack is written faster than many loose objects, and nothing here is worth tidying.
_FETCH_SETTINGS = ("-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false")


class _Blob(NamedTuple):
    mode: str
    id: str
    size: int


class Repository:
    """An empty, temporary repository to fetch into."""

    def __init__(self, folder: str, environment: Environment) -> None:
        self._folder = folder
        self._environment = environment
        self._git("init", "--quiet", "--bare", "--template=")

    def fetch(self, url: str, ref: str | None, depth: int = 1) -> list[str]:
        """The commits that were fetched, newest first."""
        wanted = ref or "HEAD"
        if url.startswith("-") or not re.fullmatch(_REF, wanted):
            raise refusal(f"`{ref or url}` is not a git source or ref")
        options = ("--quiet", "--no-tags", f"--depth={depth}")
        try:
            self._git(*_FETCH_SETTINGS, "fetch", *options, "--", url, wanted)
        except SkillyardError as error:
            if re.search(_REFUSED_LOGIN, error.message):
                error.help = _HOW_TO_LOG_IN
            raise
        return self._git("rev-list", "FETCH_HEAD").decode().split()

    def refs(self, url: str) -> set[str]:
        """The names of a remote's branches and tags."""
        listing = self._git("ls-remote", "--heads", "--tags", "--refs", "--", url)
        return set(re.findall(r"(?m)\trefs/(?:heads|tags)/(.+)$", listing.decode(errors="replace")))

    def tree(self, commit: str) -> Tree:
        blobs, submodules = self._listing(commit)
        leaves = {path: Leaf(blob.size) for path, blob in blobs.items()}
        leaves.update(self._links(blobs))
        tree = Tree(leaves, partial(self._read, blobs))
        tree.submodules = submodules
        return tree

    def _listing(self, commit: str) -> tuple[dict[str, _Blob], list[str]]:
        """Every file and link of a commit, and the paths of its submodules."""
        listing = self._git("ls-tree", "-r", "--long", "-z", commit)
        blobs = {}
        submodules = []
        for row in filter(None, listing.decode(errors="surrogateescape").split("\0")):
            facts, _, path = row.partition("\t")
            mode, type, id, size = facts.split()
            if type == "blob":
                blobs[path] = _Blob(mode, id, int(size))
            else:
                submodules.append(path)
        return blobs, submodules

    def _links(self, blobs: Mapping[str, _Blob]) -> dict[str, Leaf]:
        """A link's blob holds its target. One that is too long for a path is not read."""
        paths = [path for path, blob in blobs.items() if blob.mode == _LINK_MODE]
        links = dict.fromkeys(paths, LINK_TO_OUTSIDE)
        short = [path for path in paths if blobs[path].size <= limits.PATH_CHARS]
        for path, file in self._read(blobs, short).items():
            links[path] = Leaf(0, file.data.decode(errors="replace"))
        return links

    def _read(self, blobs: Mapping[str, _Blob], paths: Sequence[str]) -> Bundle:
        if not paths:
            return {}
        ids = "".join(f"{blobs[path].id}\n" for path in paths).encode()
        contents = split_objects(self._git("cat-file", "--batch", given=ids))
        files = {}
        for path, data in zip(paths, contents, strict=True):
            if data is None:
                raise refusal(f"the repository lacks the content of `{path}`")
            files[path] = File(data, blobs[path].mode == _EXECUTABLE_MODE)
        return files

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        variables = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_DIR": self._folder}
        return run_git(arguments, self._folder, self._environment, variables, given)


@contextmanager
def scratch_repository(environment: Environment) -> Iterator[Repository]:
    with TemporaryDirectory(prefix="skillyard-git-", ignore_cleanup_errors=True) as folder:
        yield Repository(folder, environment)
