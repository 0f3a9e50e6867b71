"""Reads a repository through the user's own git. Nothing is checked out, so nothing in it runs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.features.share.git_remote import NAME, Remote
from skillyard.features.share.trees import LINK_TO_OUTSIDE, UNKNOWN, Leaf, Tree
from skillyard.formats.bundle import Bundle, File, refusal
from skillyard.system.environment import Environment
from skillyard.system.git import run_git, split_objects

_LINK_MODE = "120000"
_EXECUTABLE_MODE = "100755"
# `main`, `release/1.2` or `@scope/kit@1.0`, but no option, refspec or expression.
_REF = r"@?\w[^\s:*^~\\]*"
# A larger file is fetched only if it is taken, where the server allows that.
_FILTER = "--filter=blob:limit=1m"
# One pack is written faster than many loose objects, and nothing here is worth tidying.
# Without negotiation, a server does not take a file that is asked for to be here already.
_FETCH_SETTINGS = (
    *("-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false"),
    *("-c", "fetch.negotiationAlgorithm=noop"),
)
_SHA256_CHARS = 64


class _Blob(NamedTuple):
    mode: str
    id: str


class Repository:
    """An empty, temporary repository to fetch into from `url`."""

    def __init__(self, url: str, folder: str, environment: Environment) -> None:
        if url.startswith("-"):
            raise refusal(f"`{url}` is not a git source")
        self._folder = folder
        self._environment = environment
        self._remote = Remote(url, self._run, environment)
        # Of each object that has arrived.
        self._sizes: dict[str, int] = {}
        self._start("sha1")

    def fetch(self, ref: str | None, depth: int = 1) -> list[str]:
        """The commits that were fetched, newest first."""
        wanted = ref or "HEAD"
        if not re.fullmatch(_REF, wanted):
            raise refusal(f"`{ref}` is not a git ref")
        words = (f"--depth={depth}", _FILTER, "--", NAME, wanted)
        try:
            self._fetch(*words)
        except SkillyardError as error:
            # Only the server's answer tells which hash a repository uses. An id may tell sooner.
            if "mismatched algorithms" not in error.message and len(wanted) != _SHA256_CHARS:
                raise
            self._start("sha256")
            self._fetch(*words)
        return self._git("rev-list", "FETCH_HEAD").decode().split()

    def refs(self) -> set[str]:
        """The names of its branches and tags."""
        listing = self._remote.ask("ls-remote", "--heads", "--tags", "--refs", NAME)
        return set(re.findall(r"(?m)\trefs/(?:heads|tags)/(.+)$", listing.decode(errors="replace")))

    def tags(self) -> dict[str, str]:
        """The commit of each of its tags."""
        listing = self._remote.ask("ls-remote", "--tags", NAME).decode(errors="replace")
        # An annotated tag comes twice, the second time with its commit.
        rows = re.findall(r"(?m)^(\w+)\trefs/tags/(.+?)(?:\^\{\})?$", listing)
        return {name: commit for commit, name in rows}

    def tree(self, commit: str) -> tuple[Tree, dict[str, str]]:
        """Its files, and the commit of each of its submodules."""
        blobs, submodules = self._listing(commit)
        leaves = {path: Leaf(self._sizes.get(blob.id, UNKNOWN)) for path, blob in blobs.items()}
        leaves.update(self._links(blobs))
        tree = Tree(leaves, partial(self._read, blobs))
        tree.fetch_sizes = partial(self._fetch_large, blobs)
        return tree, submodules

    def submodule_url(self, commit: str, path: str) -> str:
        try:
            listing = self._git("config", "--blob", f"{commit}:.gitmodules", "--null", "--list")
        except SkillyardError:
            listing = b""  # There is no such file.
        rows = (row.partition("\n") for row in listing.decode(errors="replace").split("\0"))
        settings = {key: value for key, _, value in rows}
        for key, value in settings.items():
            url = settings.get(key.removesuffix(".path") + ".url")
            if url and key.endswith(".path") and value.rstrip("/") == path:
                return url
        raise SkillyardError("its `.gitmodules` gives no URL for it")

    def large_file(self, commit: str, pointer: bytes) -> bytes:
        """The content of a Git LFS pointer, by the user's own Git LFS and its credentials."""
        if not self._environment.programs("git-lfs"):
            raise SkillyardError("Git LFS is not installed", help="install it, and try again")
        # The commit's `.lfsconfig` may name another server.
        self._git("update-ref", "--no-deref", "HEAD", commit)
        settings = ("-c", f"remote.origin.url={self._remote.url}", "-c", "lfs.fetchexclude=")
        return self._git(*settings, "lfs", "smudge", given=pointer)

    def _listing(self, commit: str) -> tuple[dict[str, _Blob], dict[str, str]]:
        """Every file and link of a commit, and the commit of each of its submodules."""
        listing = self._git("ls-tree", "-r", "-z", commit)
        blobs = {}
        submodules = {}
        for row in filter(None, listing.decode(errors="surrogateescape").split("\0")):
            facts, _, path = row.partition("\t")
            mode, type, id = facts.split()
            if type == "blob":
                blobs[path] = _Blob(mode, id)
            else:
                submodules[path] = id
        return blobs, submodules

    def _links(self, blobs: Mapping[str, _Blob]) -> dict[str, Leaf]:
        """A link's blob holds its target. One that is too long for a path is not read."""
        paths = [path for path, blob in blobs.items() if blob.mode == _LINK_MODE]
        links = dict.fromkeys(paths, LINK_TO_OUTSIDE)
        sizes = {path: self._sizes.get(blobs[path].id, UNKNOWN) for path in paths}
        short = [path for path in paths if 0 <= sizes[path] <= limits.PATH_CHARS]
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

    def _fetch_large(self, blobs: Mapping[str, _Blob], paths: Sequence[str]) -> dict[str, int]:
        if ids := {blobs[path].id for path in paths} - self._sizes.keys():
            given = "".join(f"{id}\n" for id in sorted(ids)).encode()
            self._fetch("--filter=blob:none", "--stdin", "--", NAME, given=given)
        return {path: self._sizes.get(blobs[path].id, 0) for path in paths}

    def _fetch(self, *arguments: str, given: bytes = b"") -> None:
        self._remote.ask(*_FETCH_SETTINGS, "fetch", "--quiet", "--no-tags", *arguments, given=given)
        # Unlike `ls-tree --long`, this does not fetch the files that the filter left out.
        form = "--batch-check=%(objectname) %(objectsize)"
        rows = self._git("cat-file", "--batch-all-objects", "--unordered", form).decode()
        self._sizes = {id: int(size) for id, size in map(str.split, rows.splitlines())}

    def _start(self, algorithm: str) -> None:
        self._git_folder = os.path.join(self._folder, algorithm)
        self._run(
            ["init", "--quiet", "--bare", "--template="], {"GIT_DEFAULT_HASH": algorithm}, b""
        )

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return self._run(arguments, {}, given)

    def _run(self, arguments: Sequence[str], variables: Mapping[str, str], given: bytes) -> bytes:
        own = {
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
            "GIT_DIR": self._git_folder,
            "GIT_LFS_SKIP_SMUDGE": "0",
            "LANGUAGE": "en",  # Its messages are matched.
        }
        return run_git(arguments, self._folder, self._environment, {**own, **variables}, given)


@contextmanager
def scratch_repository(url: str, environment: Environment) -> Iterator[Repository]:
    with TemporaryDirectory(prefix="skillyard-git-", ignore_cleanup_errors=True) as folder:
        yield Repository(url, folder, environment)
