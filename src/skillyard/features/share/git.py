"""Reads a repository through the user's own git. Nothing is checked out, so nothing in it runs."""

import io
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.features.share.trees import Leaf, Tree
from skillyard.formats.bundle import Bundle, File, refusal
from skillyard.system.environment import Environment

# Inside a git hook these name the user's own repository.
_LOCAL = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE)")
_LINK, _EXECUTABLE = "120000", "100755"


class Repository:
    """An empty, temporary repository to fetch into."""

    def __init__(self, folder: str, environment: Environment) -> None:
        self._folder, self._program = folder, environment.program("git")
        self._variables = {
            **{k: v for k, v in environment.variables.items() if not _LOCAL.fullmatch(k)},
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
            "GIT_DIR": folder,
        }
        self._git("init", "--quiet", "--bare", "--template=")

    def fetch(self, url: str, ref: str | None, depth: int = 1) -> list[str]:
        """The commits that were fetched, newest first."""
        if url.startswith("-") or not re.fullmatch(r"\w[^\s:*^~\\]*", ref or "HEAD"):
            raise refusal(f"`{ref or url}` is not a git source or ref")
        settings = "-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false"
        self._git(
            *settings, "fetch", "-q", "--no-tags", f"--depth={depth}", "--", url, ref or "HEAD"
        )
        return self._git("rev-list", "FETCH_HEAD").decode().split()

    def tree(self, commit: str) -> Tree:
        listing = self._git("ls-tree", "-rlz", commit).decode(errors="surrogateescape")
        rows = (row.split("\t", 1) for row in listing.split("\0") if row)
        blobs = {path: facts.split() for facts, path in rows if " blob " in facts}

        def read(paths: Sequence[str]) -> Bundle:
            names = "".join(f"{blobs[path][2]}\n" for path in paths).encode()
            stream, files = io.BytesIO(self._git("cat-file", "--batch", given=names)), {}
            for path in paths:
                size = int(stream.readline().split()[2])
                files[path] = File(stream.read(size + 1)[:-1], blobs[path][0] == _EXECUTABLE)
            return files

        leaves = {path: Leaf(int(facts[3])) for path, facts in blobs.items()}
        links = [path for path, facts in blobs.items() if facts[0] == _LINK]
        leaves |= dict.fromkeys(links, Leaf(0, "/"))
        if short := [path for path in links if int(blobs[path][3]) <= limits.PATH_CHARS]:
            leaves |= {p: Leaf(0, f.data.decode(errors="replace")) for p, f in read(short).items()}
        return Tree(leaves, read)

    def ignored(self, top: str, folder: str) -> set[str]:
        """What the ignore files of the work tree `top` leave out of `folder`."""
        own = os.path.join(top, ".git", "info", "exclude")
        options = ["-zoi", "--directory", "--exclude-standard"]
        options += [f"--exclude-from={own}"] * os.path.isfile(own)
        start = "-C", top, f"--work-tree={top}", "--literal-pathspecs"
        names = os.fsdecode(self._git(*start, "ls-files", *options, "--", folder)).split("\0")
        return {os.path.normpath(os.path.join(top, name)) for name in names if name}

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        # It keeps the terminal, on which git and ssh ask for credentials.
        try:
            done = subprocess.run(
                [self._program, *arguments],
                cwd=self._folder,
                env=self._variables,
                input=given,
                capture_output=True,
                timeout=limits.GIT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise SkillyardError("git reached the time limit", code="git_failed") from None
        if done.returncode:
            said = re.sub(r"(?<=://)[^/\s]*@", "", done.stderr.decode(errors="replace").strip())
            raise SkillyardError(f"git failed: {said.partition(chr(10))[0]}", code="git_failed")
        return done.stdout


@contextmanager
def scratch_repository(environment: Environment) -> Iterator[Repository]:
    with TemporaryDirectory(prefix="skillyard-git-", ignore_cleanup_errors=True) as folder:
        yield Repository(folder, environment)
