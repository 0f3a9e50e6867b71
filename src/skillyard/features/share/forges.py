"""The addresses of a repository's pages on the usual forges, as people copy them from a browser."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

_SERVER = r"https?://[^/]+"
_OWNER_AND_NAME = rf"(?P<repository>{_SERVER}/[^/]+/[^/]+?)(?:\.git)?"
_REF = r"(?P<ref>[^/]+)"
# In these, the path may still hold the rest of a ref that has a slash.
_REF_AND_PATH = rf"{_REF}/?(?P<path>.*)"
_PAGES = (
    # GitLab, whose groups nest: /group/sub/repo/-/tree/main/folder
    rf"(?P<repository>{_SERVER}/.+?)/-/(?:tree|blob|tags|commits?)/{_REF_AND_PATH}",
    # GitHub: /owner/repo/blob/main/folder/SKILL.md
    rf"{_OWNER_AND_NAME}/(?:tree|blob|commits?|releases/tag)/{_REF_AND_PATH}",
    # Gitea and Forgejo: /owner/repo/src/branch/main/folder
    rf"{_OWNER_AND_NAME}/src/(?:branch|tag|commit)/{_REF_AND_PATH}",
    # Bitbucket Cloud: /team/repo/src/main/folder
    rf"(?P<repository>https://(?:[^/]*@)?bitbucket\.org/[^/]+/[^/]+)/src/{_REF_AND_PATH}",
)
# /projects/KEY/repos/name/browse/folder?at=refs/heads/main
_BITBUCKET_SERVER = (
    rf"(?P<server>{_SERVER}.*?)/(?:projects/(?P<project>[^/]+)|users/(?P<user>[^/]+))"
    r"/repos/(?P<name>[^/]+)(?:/browse/?(?P<path>.*))?/?"
)
_AZURE = rf"{_SERVER}/.*_git/[^/]+/?"
# readme, L10, L10-L20, L3C5-L4C1, lines-3:9
_ANCHOR = r"readme|L\d[\dLC-]*|lines-[\d:]+"
# A folder's page shows these, and people copy the address of either.
_SHOWN_FILES = r"(?:^|/)(?:SKILL|(?i:readme))\.md$"


class Page(NamedTuple):
    repository: str
    ref: str | None = None
    path: str = ""
    is_ref_uncertain: bool = False


def page_at(address: str, query: str) -> Page | None:
    """For an address that is deeper than a repository's front page, on any server."""
    options = dict(parse_qsl(query))
    if re.fullmatch(_AZURE, address):
        # `version` starts with GB for a branch, GT for a tag and GC for a commit.
        ref = options.get("version", "")[2:]
        return Page(address.rstrip("/"), ref or None, _folder(options.get("path", "")))
    if found := re.fullmatch(_BITBUCKET_SERVER, address):
        owner = found["project"] or f"~{found['user']}"
        ref = re.sub(r"^refs/(?:heads|tags)/", "", options.get("at", ""))
        repository = f"{found['server']}/scm/{owner}/{found['name']}.git"
        return Page(repository, ref or None, _folder(unquote(found["path"] or "")))
    for form in _PAGES:
        if found := re.fullmatch(form, address):
            path = _folder(unquote(found["path"]))
            return Page(f"{found['repository']}.git", unquote(found["ref"]), path, bool(path))
    return None


def ref_in_fragment(fragment: str, address: str, query: str) -> str | None:
    """What follows `#` is a ref, unless the browser put it there."""
    is_browsers = query or address.endswith(".md") or re.fullmatch(_ANCHOR, fragment)
    return None if is_browsers else fragment or None


def _folder(path: str) -> str:
    return re.sub(_SHOWN_FILES, "", path).strip("/")
