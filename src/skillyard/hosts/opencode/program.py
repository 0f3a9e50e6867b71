"""Both OpenCode versions install `opencode`. This tells which one a program is."""

import re

from skillyard.system.environment import Environment
from skillyard.system.stamps import Stamps

_BY_PATH = {
    "/@opencode/cli": "opencode-v2",
    "/@opencode-ai/cli": "opencode-v2",
    "/opencode-v2/": "opencode-v2",
    "/node_modules/opencode-": "opencode-v1",
}
_BY_MAJOR_VERSION = {"0": "opencode-v1", "1": "opencode-v1", "2": "opencode-v2"}
_SECONDS = 10


def host_of_program(path: str, environment: Environment) -> str | None:
    real = environment.files.realpath(path)
    for sign, host in _BY_PATH.items():
        if sign in real.replace("\\", "/"):
            return host
    if environment.is_projects_own(path):
        return None

    def ask(stamps: Stamps, earlier: str | None) -> str:
        stamps.note(real)
        return _major_version(path, environment)

    return _BY_MAJOR_VERSION.get(environment.cache.remembered(f"version {real}", ask))


def _major_version(path: str, environment: Environment) -> str:
    import tempfile

    from skillyard.system.processes import run

    # The host makes its folders on every start, so it gets a home of its own.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        kept = {k: v for k, v in environment.variables.items() if k in ("PATH", "SYSTEMROOT")}
        variables = {**kept, "HOME": home, "USERPROFILE": home}
        try:
            printed = run([path, "--version"], home, variables, seconds=_SECONDS).output
        except OSError:
            return ""
    version = re.search(r"(\d+)\.\d+\.\d+", printed)
    return version[1] if version else ""
