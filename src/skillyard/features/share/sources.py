"""What a user may type as a source, in the forms of the `skills` CLI."""

import os
import re
from typing import NamedTuple

from skillyard.core.lockfile import SourceType
from skillyard.errors import UsageError
from skillyard.formats.urls import is_url, without_secrets
from skillyard.system.environment import Environment

_HOSTED = re.compile(r"(?:(github|gitlab):)?(\w[\w.-]*/[\w.-]+?)(?:\.git)?(?:/(.*))?")
_BROWSED = re.compile(
    r"(https?://(?:[^/]+/.+?(?=/-/)|github\.com/[^/]+/[^/]+))(?:/-)?/(?:tree|blob)/([^/]+)/?(.*)"
)
# After a bare host, `@name` is a skill only if the name could not be a host itself.
_WITH_SKILL = re.compile(r"(.*[^/]/[^/@]*|.*#[^@]*|.*://[^@]*\.[\w:-]+(?=@[\w-]+$))@([^/@:#]+)")
_GIT = re.compile(
    r"(?:ssh|git|file)://.+|[\w.-]+@\w[\w.-]*:.+|https?://.+(?:\.git/?|/_git/.+)"
    r"|https://(?:[^/]*@)?(?:github\.com/[^/]+/[^/]+/?|gitlab\.com/(?!.*/-/).+)"
)


class Origin(NamedTuple):
    """`location` may hold credentials. `folder` and `skill` narrow what is taken from it."""

    type: SourceType
    location: str
    ref: str | None = None
    folder: str = ""
    skill: str | None = None


def parse_source(typed: str, environment: Environment) -> Origin:
    if typed.startswith("-") or not typed.strip() or re.search(r"[\0-\x1f]", typed):
        raise _unknown(typed)
    if os.path.exists(environment.resolve(typed)):
        return _located(typed, None, environment)
    if re.match(r"\w+://[^/:@]*:(?!\d+[/#?])[^@]*[/#?].*@", typed):
        message = "the source's password has a `/`, `#` or `?`"
        raise UsageError(message, code="source_invalid", help="percent-encode it")
    source, skill = typed, None
    if named := _WITH_SKILL.fullmatch(typed):
        source, skill = named.groups()
    source, _, ref = source.partition("#")
    return _located(source, ref or None, environment)._replace(skill=skill)


def _located(source: str, ref: str | None, environment: Environment) -> Origin:
    if os.path.exists(path := environment.resolve(source)):
        is_bare = all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects"))
        if ref or is_bare:
            return Origin("git", path, ref)
        path = path.removesuffix(f"{os.sep}SKILL.md")
        return Origin("folder" if os.path.isdir(path) else "file", path)
    if source.startswith((".", "~")) or os.path.isabs(source):
        raise UsageError(f"{path} does not exist", code="path_missing")
    if browsed := _BROWSED.fullmatch(source):
        folder = browsed[3].removesuffix("SKILL.md").strip("/")
        return Origin("git", f"{browsed[1]}.git", ref or browsed[2], folder)
    if _GIT.fullmatch(source):
        return Origin("git", source, ref)
    if is_url(source):
        return Origin("index", source)
    if hosted := _HOSTED.fullmatch(source):
        site, repository, folder = hosted[1] or "github", hosted[2], (hosted[3] or "").strip("/")
        if site == "gitlab" and folder:  # Groups nest there.
            repository, folder = f"{repository}/{folder}", ""
        return Origin("git", f"https://{site}.com/{repository}.git", ref, folder)
    raise _unknown(source)


def _unknown(source: str) -> UsageError:
    help = "give a folder, owner/repo, a git URL, or the URL of an index"
    message = f"`{without_secrets(source)}` is not a source"
    return UsageError(message, code="source_invalid", help=help)
