"""What a user may type as a source, in the forms of the `skills` CLI."""

import os
import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from skillyard.core.lockfile import SourceType
from skillyard.errors import UsageError
from skillyard.features.share.forges import page_at, ref_in_fragment
from skillyard.formats.bundle import refusal
from skillyard.formats.index import LOOSE_FOLDER
from skillyard.formats.urls import is_url, without_credentials, without_secrets
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment

# owner/repo, github:owner/repo.git/folder, gitlab:group/subgroup/repo
_SHORTHAND = re.compile(
    r"(?:(?P<site>github|gitlab|bitbucket):)?"
    r"(?P<repository>\w[\w.-]*/[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<folder>.*))?"
)
# github.com/owner/repo. No owner's name has a dot.
_WITHOUT_SCHEME = r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/.*"
_SITES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_WWW = r"(?<=://)www\.(?=(?:github|gitlab)\.com/|bitbucket\.org/)"
# A company's forge has such addresses for its repositories, and so has many a site.
_OWNER_AND_NAME = r"https?://[^/]+(?:/[\w.~-]+){2,}/?"
_BEFORE_SKILL = (
    r".*[^/]/[^/@]*",  # owner/repo@skill
    r".*#[^@]*",  # repo#ref@skill
    # https://site.example@skill, but only if the name could not be a host itself.
    r".*://[^@]*\.[\w:-]+(?=@[\w-]+$)",
)
_WITH_SKILL = re.compile(rf"(?P<source>{'|'.join(_BEFORE_SKILL)})@(?P<skill>[^/@:#]+)")
_GIT_FORMS = (
    r"(?:ssh|git|file)://.+",
    r"[\w.-]+@\w[\w.-]*:.+",  # git@host:team/repo
    r"https?://.+\.git/?",
    r"https://(?:[^/]*@)?(?:github\.com|bitbucket\.org|codeberg\.org)/[^/]+/[^/]+/?",
    r"https://(?:[^/]*@)?gitlab\.com/(?!.*/-/).+",
)
_GIT = re.compile("|".join(_GIT_FORMS))
# https://user:pass/word@host, but not https://host:8080/repo@skill
_UNENCODED_PASSWORD = re.compile(r"\w+://[^/:@]*:(?!\d+[/#?])[^@]*[/#?].*@")
# team/agents/review.md
_ONE_PART = r"(?:^|/)(?P<kind>agent|command)s?/(?P<name>[^/]+\.md)$"
# https://host/team/repo, git@host:team/repo
_SERVER_AND_PATH = r"(?P<server>\w+://[^/]*|[^/@]+@[^/:]+:)(?P<path>.*)"
# What a user may leave out: `.git`, a last slash, or the place of a site's index.
_ENDING = r"(?:\.git|(?:/\.well-known/[\w-]+)?/index\.json)?/*$"
_CONTROL_CHARACTER = re.compile(r"[\0-\x1f]")


class Origin(NamedTuple):
    """`location` may hold credentials. `folder` and `skill` narrow what is taken from it."""

    type: SourceType
    location: str
    ref: str | None = None
    folder: str = ""
    skill: str | None = None
    # The key in the lock of the one file that `folder` then names.
    part: str | None = None
    # In a browser's URL, the start of `folder` may belong to a `ref` that holds a slash.
    is_ref_uncertain: bool = False
    # Whether to try it as a repository, if there is no index there.
    may_be_git: bool = False


def parse_source(typed: str, environment: Environment) -> Origin:
    if typed.startswith("-") or not typed.strip() or _CONTROL_CHARACTER.search(typed):
        raise _unknown(typed)
    # The name of a file or folder may hold `#` and `@` itself.
    if os.path.exists(environment.resolve(typed)):
        return _local(environment.resolve(typed), None)
    if _UNENCODED_PASSWORD.match(typed):
        message = "the source's password has a `/`, `#` or `?`"
        raise UsageError(message, code="source_invalid", help="percent-encode it")
    named = _WITH_SKILL.fullmatch(typed)
    with_ref = named["source"] if named else typed
    source, _, ref = with_ref.partition("#")
    origin = _located(source, ref or None, environment)
    return origin._replace(skill=named["skill"]) if named else origin


def _located(source: str, ref: str | None, environment: Environment) -> Origin:
    path = environment.resolve(source)
    if os.path.exists(path):
        return _local(path, ref)
    if not ref and (site := _site_at(source)):
        return Origin("folder", site)
    if source.startswith((".", "~")) or os.path.isabs(source):
        raise UsageError(f"{path} does not exist", code="path_missing")
    if re.fullmatch(_WITHOUT_SCHEME, source):
        source = f"https://{source}"
    if is_url(source):
        return _on_the_web(re.sub(_WWW, "", source), ref, environment)
    if _GIT.fullmatch(source):
        return Origin("git", source, ref)
    if shorthand := _SHORTHAND.fullmatch(source):
        return _hosted(shorthand, ref, own_github(environment))
    raise _unknown(source)


def _on_the_web(url: str, fragment: str | None, environment: Environment) -> Origin:
    address, _, query = url.partition("?")
    ref = ref_in_fragment(fragment or "", address, query)
    if not address.endswith(".json") and (page := page_at(address, query)):
        is_uncertain = page.is_ref_uncertain and not ref
        return Origin(
            "git", page.repository, ref or page.ref, page.path, is_ref_uncertain=is_uncertain
        )
    has_owner = bool(re.fullmatch(_OWNER_AND_NAME, address))
    is_on_own_github = has_owner and address.startswith(f"https://{own_github(environment)}/")
    if _GIT.fullmatch(address) or (is_on_own_github and address.rstrip("/").count("/") == 4):
        return Origin("git", address, ref)
    may_be_git = has_owner and not address.endswith(".json")
    return Origin("index", url, ref if may_be_git else None, may_be_git=may_be_git)


def own_github(environment: Environment) -> str:
    """The server that `owner/repo` is on. GitHub's own tool reads the same variable."""
    server = environment.variables.get("GH_HOST", "").removeprefix("https://").strip("/")
    return server or _SITES["github"]


def ssh_twin(url: str, environment: Environment) -> str | None:
    """The same repository over SSH, on a forge where that address is known."""
    found = re.fullmatch(r"https://(?P<server>[^/@:]+)/(?P<path>.+?)/?", url)
    if found and found["server"] in (*_SITES.values(), own_github(environment)):
        return f"git@{found['server']}:{found['path']}"
    return None


def identity(location: str) -> str:
    """What the ways to write one source have in common, such as its HTTPS and SSH forms."""
    location = without_credentials(location).removeprefix("file://")
    if os.path.isabs(location):
        return os.path.realpath(location)
    found = re.fullmatch(_SERVER_AND_PATH, location)
    if found is None:
        return location
    server = re.split("://|@", found["server"])[-1].removesuffix(":")
    address = f"{server}/{found['path'].lstrip('/')}"
    return re.sub(_ENDING, "", address).lower()


def is_local(url: str) -> bool:
    return url.startswith("file:") or os.path.isabs(url)


def named_by(outer: Origin, url: str, ref: str | None) -> Origin:
    """The repository that a source names, as a submodule or as a plugin of its marketplace."""
    if url.startswith(("./", "../")):
        return Origin("git", _beside(outer.location, url), ref)
    if is_local(url) and not is_local(outer.location):
        raise refusal("a source from elsewhere may not name a repository on this machine")
    if shorthand := _SHORTHAND.fullmatch(url):
        return _hosted(shorthand, ref, _SITES["github"])
    if not (is_local(url) or is_url(url) or _GIT.fullmatch(url)):
        raise refusal(f"`{without_secrets(url)}` is not a git URL")
    return Origin("git", url, ref)


def _beside(url: str, relative: str) -> str:
    """As git reads a relative URL. It stays on the same server."""
    found = re.fullmatch(_SERVER_AND_PATH, url)
    if found is None:
        return os.path.normpath(os.path.join(url, relative))
    path = posixpath.normpath(f"/{found['path'].lstrip('/')}/{relative}")
    return found["server"] + (path if found["path"].startswith("/") else path.lstrip("/"))


def with_known_ref(origin: Origin, refs: Collection[str]) -> Origin:
    """Moves the start of the folder to the ref, if that makes it one of these."""
    ref = origin.ref
    folder = origin.folder
    while folder and ref not in refs:
        name, _, folder = folder.partition("/")
        ref = f"{ref}/{name}"
    return origin._replace(ref=ref, folder=folder) if ref in refs else origin


def source_name(origin: Origin) -> str:
    """Its last part, as in `setup` for `git@host:team/setup.git`."""
    *_, last = re.split(r"[/\\:]", without_credentials(origin.location).rstrip("/"))
    return re.sub(r"[^\w.-]+", "-", last.removesuffix(".git")).strip(".-") or "team"


def with_part(origin: Origin) -> Origin:
    """The same source, with `part` set if it is the path of one agent or command."""
    is_local_file = origin.type == "file" and os.path.isabs(origin.location)
    path = origin.location.replace(os.sep, "/") if is_local_file else origin.folder
    part = re.search(_ONE_PART, path)
    if not part:
        return origin
    key = f"{part['kind']}s/{part['name']}"
    if is_local_file:
        # All of a folder is listed, so the source is no wider than it must be.
        return Origin("folder", os.path.dirname(origin.location), folder=part["name"], part=key)
    return origin._replace(part=key)


def _site_at(url: str) -> str | None:
    """The skills of a published site, from its `file:` address. Any other is a repository's."""
    if not url.startswith("file://"):
        return None
    from urllib.request import url2pathname

    site = url2pathname(url.removeprefix("file://"))
    folder = os.path.join(site, *LOOSE_FOLDER.split("/"))
    is_checkout = os.path.exists(os.path.join(site, ".git"))
    return folder if os.path.isdir(folder) and not is_checkout else None


def _local(path: str, ref: str | None) -> Origin:
    is_bare = all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects"))
    if ref or is_bare:
        return Origin("git", path, ref)
    path = path.removesuffix(os.sep + SKILL_FILE)
    return Origin("folder" if os.path.isdir(path) else "file", path)


def _hosted(shorthand: re.Match[str], ref: str | None, usual_server: str) -> Origin:
    server = _SITES.get(shorthand["site"], usual_server)
    repository = shorthand["repository"]
    folder = (shorthand["folder"] or "").strip("/")
    if shorthand["site"] == "gitlab" and folder:
        # Groups nest there, so the whole path names the repository.
        return Origin("git", f"https://{server}/{repository}/{folder}.git", ref)
    return Origin("git", f"https://{server}/{repository}.git", ref, folder)


def _unknown(source: str) -> UsageError:
    help = "give a folder, owner/repo, a git URL, or the URL of an index"
    message = f"`{without_secrets(source)}` is not a source"
    return UsageError(message, code="source_invalid", help=help)
