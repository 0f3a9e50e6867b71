"""Recognises URLs, removes the secrets from them, and refuses those that are not encrypted."""

import re
from collections.abc import Mapping

from skillyard.errors import SkillyardError
from skillyard.formats.tree import shown

_LOGIN = r"(?<=://)[^/]*@"  # user:password@
# user:pass/word@, as opposed to host:8080/path@
_LOGIN_WITH_SLASH = r"(?<=://)[^/:]*:(?!\d+/).*@"
_QUERY = r"(?<=\?).+"
_PASSWORD = r":[^/@]*(?=@[^/]*/)"  # The :password of ssh://git:password@host/path
_LOOPBACK_HOST = r"localhost|127(?:\.\d{1,3}){3}|\[::1\]"
# Nothing may come between the host and the path, or localhost.evil.example would pass.
_LOOPBACK_URL = rf"(?i)\w+://(?:[^/?#@\\]*@)?(?:{_LOOPBACK_HOST})(?::\d+)?(?:[/?#]|$)"


def is_url(entry: str) -> bool:
    return entry.lower().startswith(("http://", "https://"))


def without_secrets(entry: str) -> str:
    """A path or URL that is safe to print: no user, password or query, and nothing substituted."""
    text = shown(entry)
    if "://" not in text:
        return text
    return re.sub(f"{_LOGIN}|{_LOGIN_WITH_SLASH}|{_QUERY}", _ellipsis, text)


def _ellipsis(secret: re.Match[str]) -> str:
    return "...@" if secret[0].endswith("@") else "..."


def without_credentials(url: str) -> str:
    """A URL that is safe to store. An SSH user name is no secret, and is needed."""
    if is_url(url):
        return re.sub(rf"{_LOGIN}|\?.*", "", url)
    if "://" in url:
        return re.sub(_PASSWORD, "", url)
    return url


def require_encrypted(url: str, variables: Mapping[str, str]) -> None:
    is_plain = url.lower().startswith(("http://", "git://")) and not is_loopback(url)
    if is_plain and variables.get("SKILLYARD_ALLOW_HTTP") != "1":
        message = f"{without_secrets(url)} is not encrypted, so anyone on the way could change it"
        help = "use https, or set SKILLYARD_ALLOW_HTTP=1"
        raise SkillyardError(message, code="plain_http", help=help)


def is_loopback(url: str) -> bool:
    return bool(re.match(_LOOPBACK_URL, url))
