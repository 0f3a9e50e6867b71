"""Asks the user's git about a checkout. It runs nothing that the checkout's own config names."""

import io
import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.system.environment import Environment

# Inside a git hook, these name the repository that the hook runs for.
_REPOSITORY_VARIABLE = r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE)"
# An empty value turns the monitor off in every version. An old git would run `false` as a program.
_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
# The user's variables could change what a pattern means.
_PLAIN_PATTERNS = {f"GIT_{name}_PATHSPECS": "0" for name in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
_SAYS_NOTHING = (
    r"(?i)warning:|hint:|remote:[\s=*-]*$"
    r"|fatal: Could not read from remote|Please make sure you have|and the repository exists"
)
_LINES_SHOWN = 3
_PASSWORD = r"(?<=://)[^/\s]*@"


def run_git(
    arguments: Sequence[str],
    folder: str,
    environment: Environment,
    variables: Mapping[str, str],
    given: bytes = b"",
    *,
    successes: Collection[int] = (0,),
) -> bytes:
    """Git keeps the terminal, on which it and ssh ask for credentials."""
    try:
        done = subprocess.run(
            [environment.program("git"), *arguments],
            cwd=folder,
            env=_inherited(environment) | dict(variables),
            input=given,
            capture_output=True,
            timeout=limits.GIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise SkillyardError("git reached the time limit", code="git_failed") from None
    if done.returncode not in successes:
        raise SkillyardError(f"git failed: {_reason(done.stderr)}", code="git_failed")
    return done.stdout


def _reason(stderr: bytes) -> str:
    """The cause is seldom on the first line: a server's banner or a warning comes before it."""
    said = re.sub(_PASSWORD, "", stderr.decode(errors="replace"))
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    telling = [line for line in lines if not re.match(_SAYS_NOTHING, line)] or lines
    return "; ".join(line.rstrip(".") for line in telling[-_LINES_SHOWN:])


def _inherited(environment: Environment) -> dict[str, str]:
    every = environment.variables.items()
    return {name: value for name, value in every if not re.fullmatch(_REPOSITORY_VARIABLE, name)}


def split_objects(output: bytes) -> list[bytes | None]:
    """The contents in the output of `git cat-file --batch`. None for a missing object."""
    stream = io.BytesIO(output)
    contents: list[bytes | None] = []
    while header := stream.readline():
        size = header.split()[-1]
        if size.isdigit():
            contents.append(stream.read(int(size)))
            stream.readline()
        else:
            contents.append(None)
    return contents


class Checkout:
    """A work tree of the user's, which may be anyone's download."""

    def __init__(self, top: str, environment: Environment) -> None:
        self.top = top
        self._environment = environment
        self._variables = {
            # With no protocol allowed, a partial clone cannot start a fetch either.
            "GIT_ALLOW_PROTOCOL": "",
            "GIT_OPTIONAL_LOCKS": "0",
            # The checkout's config could name another folder as its work tree.
            "GIT_WORK_TREE": top,
        }

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        words = [*_SETTINGS, "--literal-pathspecs", *arguments]
        return run_git(words, self.top, self._environment, self._variables, given)

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        """A git that answers while the caller works on. The caller ends it."""
        flush = {"GIT_FLUSH": "1" if "--stdin" in arguments else "0"}
        return subprocess.Popen(
            [self._environment.program("git"), *_SETTINGS, *arguments],
            cwd=self.top,
            env=_inherited(self._environment) | self._variables | _PLAIN_PATTERNS | flush,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def inner(self, top: str) -> "Checkout":
        """A submodule's."""
        return Checkout(top, self._environment)

    def visible_paths(self, folder: str) -> set[str]:
        """What git tracks or would add below `folder`. An inner repository is one path."""
        options = ("-z", "--cached", "--others", "--exclude-standard")
        output = self.ask("ls-files", *options, "--", os.path.relpath(folder, self.top))
        names = filter(None, os.fsdecode(output).split("\0"))
        return {os.path.normpath(os.path.join(self.top, name)) for name in names}

    def past_contents(self, name: str, most: int) -> list[bytes]:
        """A file as the last commits that changed it on this branch have it, newest first."""
        commits = self.ask("rev-list", f"--max-count={most}", "HEAD", "--", name).decode().split()
        objects = "".join(f"{commit}:{name}\n" for commit in commits).encode()
        return list(filter(None, split_objects(self.ask("cat-file", "--batch", given=objects))))
