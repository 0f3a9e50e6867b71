"""Asks a git server, by whichever way the user can log in, and explains a refusal."""

import re
import time
from collections.abc import Callable, Mapping, Sequence

from skillyard.errors import SkillyardError
from skillyard.features.share.sources import ssh_twin
from skillyard.system.environment import Environment

# Not `origin`, to which the user's own config might add an address.
NAME = "skillyard-source"
_WOULD_ASK = r"could not read (?:Username|Password)"
# A private repository is often reported as missing.
_REFUSED = rf"(?i){_WOULD_ASK}|Authentication failed|Permission denied|not found|error: 40[13]"
_BUSY = r"(?:error:|HTTP) (?:429|50[0234])\b"
# Git does not pass a server's `Retry-After` on.
_PAUSE_SECONDS = (1, 3)
_HELP = {
    r"couldn't find remote ref|not our ref": (
        "name a branch, a tag or a whole commit id; a page's own `#anchor` is none of these"
    ),
    r"Host key verification failed": "connect once with `ssh`, to check and keep the server's key",
    r"(?i)certificate": "if your company signs it, name the CA's file in GIT_SSL_CAINFO",
    _REFUSED: (
        "check the address; if it is private, set up a git credential helper or an SSH key, "
        "or give its SSH form, such as git@HOST:OWNER/REPO.git"
    ),
    r"(?i)proxy|Could not resolve|Failed to connect": "check the address, and HTTPS_PROXY",
    _BUSY: "try again later",
}
# Where port 22 is shut, ssh would wait for minutes.
_IMPATIENT_SSH = "ssh -o ConnectTimeout=10"

# From git's arguments, more variables and its input, to its output.
RunGit = Callable[[Sequence[str], Mapping[str, str], bytes], bytes]


class Remote:
    """`url` becomes the SSH form if only that lets the user in. The lock keeps the first one."""

    def __init__(self, url: str, run: RunGit, environment: Environment) -> None:
        self.url = url
        self._run = run
        self._variables = environment.variables
        self._twin = ssh_twin(url, environment)

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        """Run a git command that names this remote by `NAME`."""

        def through(url: str, variables: Mapping[str, str]) -> bytes:
            output = self._run(["-c", f"remote.{NAME}.url={url}", *arguments], variables, given)
            self.url = url
            self._twin = None
            return output

        pauses = list(_PAUSE_SECONDS)
        while True:
            try:
                return (
                    self._either_way(through, self._twin) if self._twin else through(self.url, {})
                )
            except SkillyardError as error:
                if not (pauses and re.search(_BUSY, error.message)):
                    helps = (help for sign, help in _HELP.items() if re.search(sign, error.message))
                    error.help = next(helps, error.help)
                    raise
            time.sleep(pauses.pop(0))

    def _either_way(self, through: Callable[[str, Mapping[str, str]], bytes], twin: str) -> bytes:
        """Someone who has a key is not asked for a password."""
        try:
            return through(self.url, {"GIT_TERMINAL_PROMPT": "0"})
        except SkillyardError as error:
            if not re.search(_REFUSED, error.message):
                raise
            over_https = error
        try:
            return through(twin, self._ssh_variables())
        except SkillyardError as error:
            if not re.search(rf"{_REFUSED}|\bssh\b|Host key", error.message):
                self.url = twin  # It got in, and the fault is another.
                self._twin = None
                raise
            over_ssh = error.message.removeprefix("git failed: ")
        if re.search(_WOULD_ASK, over_https.message):
            try:
                return through(self.url, {})
            except SkillyardError as error:
                over_https = error
        raise SkillyardError(f"{over_https.message}; over SSH: {over_ssh}", code=over_https.code)

    def _ssh_variables(self) -> dict[str, str]:
        in_config = self._run(["config", "--default=", "core.sshCommand"], {}, b"").strip()
        has_own = in_config or {"GIT_SSH", "GIT_SSH_COMMAND"} & self._variables.keys()
        return {} if has_own else {"GIT_SSH_COMMAND": _IMPATIENT_SSH}
