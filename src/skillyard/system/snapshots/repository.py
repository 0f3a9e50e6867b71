"""Reads a repository's objects and ignore rules on demand. No filter, hook or fetch is run."""

import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha1, sha256
from typing import IO, Any, NamedTuple

from skillyard.errors import SkillyardError
from skillyard.system.git import Checkout

_CHUNK_BYTES = 2**20
_SHA1_CHARS = 40
# So many ids fit in any pipe, so that asking never waits for git while git waits for us.
_IDS_AT_ONCE = 60
# `check-ignore -v` answers with the rule's file, its line, its pattern and the path.
_FIELDS = 4


class GitObject(NamedTuple):
    """`data` is None if the object is larger than was asked for."""

    id: str
    size: int
    data: bytes | None


def object_id(type: str, data: bytes, like: str) -> str:
    """Git's name for this content, in a repository whose ids are `like` this one."""
    algorithm = sha1 if len(like) == _SHA1_CHARS else sha256
    return algorithm(f"{type} {len(data)}\0".encode() + data).hexdigest()


class _Dialogue:
    """One git process, started at the first question."""

    def __init__(self, checkout: Checkout, *arguments: str) -> None:
        self._checkout = checkout
        self._arguments = arguments
        # By the id of our own process. A forked worker must not share its parent's pipes.
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def ask(self, question: bytes) -> IO[bytes]:
        """The stream with the answer. It ends at once if git has given up."""
        if os.getpid() not in self._processes:
            self._processes[os.getpid()] = self._checkout.start(*self._arguments)
        process = self._processes[os.getpid()]
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(question)
            process.stdin.flush()
        return process.stdout

    def close(self) -> None:
        """The next question starts another process."""
        if process := self._processes.pop(os.getpid(), None):
            with suppress(BrokenPipeError), process:
                process.kill()


class Search:
    """Git lists some paths while the caller does other work."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process

    @cached_property
    def paths(self) -> list[str] | None:
        """From the top, with `/`. None if git failed."""
        output, _ = self._process.communicate()
        return None if self._process.returncode else os.fsdecode(output).split("\0")[:-1]

    def close(self) -> None:
        with self._process:
            self._process.kill()


class Repository:
    """Its snapshots share `parsed`, so that a file which they have in common is parsed once."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.top = checkout.top
        self.parsed: dict[tuple[str, str, bytes], Any] = {}
        self._objects = _Dialogue(checkout, "--no-replace-objects", "cat-file", "--batch")
        options = ("--stdin", "-z", "--verbose", "--non-matching")
        self._ignores = _Dialogue(checkout, "check-ignore", *options)
        self._inner: dict[str, Repository] = {}
        self._searches: list[Search] = []

    def object(self, name: str, limit: int | None = None) -> GitObject | None:
        """None if the repository lacks it, as a shallow or partial clone may."""
        if "\n" in name or "\0" in name:
            return None
        return self._next_object(self._objects.ask(os.fsencode(name) + b"\n"), limit)

    def objects(self, ids: Sequence[str], limit: int | None = None) -> list[GitObject]:
        """Several times as fast as asking for each. It stops at one that the repository lacks."""
        found: list[GitObject] = []
        for start in range(0, len(ids), _IDS_AT_ONCE):
            batch = ids[start : start + _IDS_AT_ONCE]
            answer = self._objects.ask("".join(f"{id}\n" for id in batch).encode())
            for _ in batch:
                each = self._next_object(answer, limit)
                if each is None:
                    self._objects.close()  # Else a later question would get the answers left.
                    return found
                found.append(each)
        return found

    def _next_object(self, answer: IO[bytes], limit: int | None) -> GitObject | None:
        header = answer.readline().split()
        if not header:
            self._objects.close()  # In a partial clone, git ends at an object that it lacks.
            return None
        if not header[-1].isdigit():
            return None
        size = int(header[-1])
        data = None
        if limit is None or size <= limit:
            data = answer.read(size)
        else:
            for start in range(0, size, _CHUNK_BYTES):
                answer.read(min(_CHUNK_BYTES, size - start))
        if not answer.readline():
            self._objects.close()  # The object is damaged, and was cut short.
            return None
        return GitObject(header[0].decode(), size, data)

    def commit(self, name: str) -> str | None:
        """The id of the commit that a name such as `main~2` stands for."""
        # In two steps, since `:/words` would take a suffix for part of its words.
        named = self.object(name, limit=0)
        commit = named and self.object(f"{named.id}^{{commit}}", limit=0)
        return commit.id if commit else None

    def ignores(self, path: str) -> bool:
        """Git ignores nothing that it tracks."""
        # With the `./`, a name that starts with a colon is not read as an option.
        name = os.path.join(os.curdir, os.path.relpath(path, self.top))
        answer = self._ignores.ask(os.fsencode(name) + b"\0")
        said = b""
        while said.count(b"\0") < _FIELDS:
            chunk = os.read(answer.fileno(), _CHUNK_BYTES)
            if not chunk:
                self._ignores.close()
                raise SkillyardError(f"git cannot say whether it ignores {path}", code="git_failed")
            said += chunk
        _, _, pattern, *_ = said.split(b"\0")
        return bool(pattern) and not pattern.startswith(b"!")

    def search(self, ending: str, *command: str) -> Search:
        """Start a command that lists paths, for those with this ending."""
        pattern = "*" + re.sub(r"[][*?\\]", r"\\\g<0>", ending)
        self._searches.append(Search(self.checkout.start(*command, "--", pattern)))
        return self._searches[-1]

    def inner(self, top: str) -> "Repository":
        """A submodule's, which is closed with this one."""
        if top not in self._inner:
            self._inner[top] = Repository(self.checkout.inner(top))
        return self._inner[top]

    def close(self) -> None:
        self._objects.close()
        self._ignores.close()
        for search in self._searches:
            search.close()
        for inner in self._inner.values():
            inner.close()
