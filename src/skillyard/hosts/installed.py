"""Which hosts are on this machine."""

import os
from collections.abc import Iterator

from skillyard.hosts import HOSTS, PROGRAMS
from skillyard.system.environment import Environment
from skillyard.system.stamps import Stamps

LAST_RESORT = "opencode-v1"
# Both OpenCode versions install `opencode`, so that name settles nothing.
_PROGRAMS = {"opencode": None, **PROGRAMS}
_PATH_SIGNS = {
    "/@opencode/cli": "opencode-v2",
    "/@opencode-ai/cli": "opencode-v2",
    "/opencode-v2/": "opencode-v2",
    "/node_modules/opencode-": "opencode-v1",
}


def default_host(environment: Environment) -> str:
    named = environment.variables.get("SKILLYARD_HOST")
    return named or next((id for id, _ in installed(environment) if id), LAST_RESORT)


def installed_hosts(environment: Environment) -> list[str]:
    found = {id for id, _ in installed(environment)}
    return [id for id in HOSTS if id in found]


def program_of(host: str, environment: Environment) -> str | None:
    """The host's program, unless the only one is the project's own."""
    found = (path for id, path in installed(environment) if id == host)
    return next((path for path in found if not _is_projects(path, environment)), None)


def installed(environment: Environment) -> Iterator[tuple[str | None, str]]:
    """Each host program on PATH as `(host id, path)`. The id is None if it cannot be told."""
    for name, id in _PROGRAMS.items():
        for path in environment.programs(name):
            yield id or _opencode_version(path, environment), path


def _is_projects(path: str, environment: Environment) -> bool:
    return bool(environment.worktree and environment.project_folder_of(os.path.realpath(path)))


def _opencode_version(path: str, environment: Environment) -> str | None:
    real = os.path.realpath(path)
    if id := next(
        (id for sign, id in _PATH_SIGNS.items() if sign in real.replace("\\", "/")), None
    ):
        return id
    if _is_projects(path, environment):
        return None

    def ask(stamps: Stamps, earlier: str | None) -> str:
        stamps.note(real)
        return _major_version(path, environment)

    major = environment.cache.remembered(f"version {real}", ask)
    return {"0": "opencode-v1", "1": "opencode-v1", "2": "opencode-v2"}.get(major)


def _major_version(path: str, environment: Environment) -> str:
    import re
    import tempfile

    from skillyard.system.processes import run

    # The host makes its folders on every start, so it gets a home of its own.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        kept = {k: v for k, v in environment.variables.items() if k in ("PATH", "SYSTEMROOT")}
        variables = {**kept, "HOME": home, "USERPROFILE": home}
        try:
            printed = run([path, "--version"], home, variables, seconds=10).output
        except OSError:
            return ""
    version = re.search(r"(\d+)\.\d+\.\d+", printed)
    return version[1] if version else ""
