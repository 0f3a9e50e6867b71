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

    def tags(self, url: str) -> dict[str, str]:
        """The commit of each of a remote's tags."""
        listing = self._git("ls-remote", "--tags", "--", url).decode(errors="replace")
        # An annotated tag comes twice, the second time with its commit.
        rows = re.findall(r"(?m)^(\w+)\trefs/tags/(.+?)(?:\^\{\})?$", listing)
        return {name: commit for commit, name in rows}

    def tree(self, commit: str) -> tuple[Tree, dict[str, str]]:
        """Its files, and the commit of each of its submodules."""
        blobs, submodules = self._listing(commit)
        leaves = {path: Leaf(blob.size) for path, blob in blobs.items()}
        leaves.update(self._links(blobs))
        return Tree(leaves, partial(self._read, blobs)), submodules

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

    def large_file(self, url: str, commit: str, pointer: bytes) -> bytes:
        """The content of a Git LFS pointer, by the user's own Git LFS and its credentials."""
        if not self._environment.programs("git-lfs"):
            raise SkillyardError("Git LFS is not installed", help="install it, and try again")
        # The commit's `.lfsconfig` may name another server.
        self._git("update-ref", "--no-deref", "HEAD", commit)
        settings = ("-c", f"remote.origin.url={url}", "-c", "lfs.fetchexclude=")
        return self._git(*settings, "lfs", "smudge", given=pointer)

    def _listing(self, commit: str) -> tuple[dict[str, _Blob], dict[str, str]]:
        """Every file and link of a commit, and the commit of each of its submodules."""
        listing = self._git("ls-tree", "-r", "--long", "-z", commit)
        blobs = {}
        submodules = {}
        for row in filter(None, listing.decode(errors="surrogateescape").split("\0")):
            facts, _, path = row.partition("\t")
            mode, type, id, size = facts.split()
            if type == "blob":
                blobs[path] = _Blob(mode, id, int(size))
            else:
                submodules[path] = id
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
        variables["GIT_LFS_SKIP_SMUDGE"] = "0"
        return run_git(arguments, self._folder, self._environment, variables, given)


@contextmanager
def scratch_repository(environment: Environment) -> Iterator[Repository]:
    with TemporaryDirectory(prefix="skillyard-git-", ignore_cleanup_errors=True) as folder:
        yield Repository(folder, environment)
