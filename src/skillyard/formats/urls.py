"""URLs in settings."""

import re
from collections.abc import Mapping

from skillyard.errors import SkillyardError
from skillyard.formats.tree import shown


def is_url(entry: str) -> bool:
    return entry[:8].lower().startswith(("http://", "https://"))


def without_secrets(entry: str) -> str:
    """A path or URL that is safe to print: no user, password or query, and nothing substituted."""
    text = shown(entry)
    return (
        re.sub(
            r"(?<=://)(?:[^/]*@|[^/:]*:(?!\d+/).*@)|(?<=\?).+",
            lambda m: "..." + "@" * m[0].endswith("@"),
            text,
        )
        if "://" in text
        else text
    )


def without_credentials(url: str) -> str:
    """A URL that is safe to store. An SSH user name is no secret, and is needed."""
    login = r"(?<=://)[^/]*@|\?.*" if is_url(url) else r":[^/@]*(?=@[^/]*/)"
    return re.sub(login, "", url) if "://" in url else url


def require_encrypted(url: str, variables: Mapping[str, str]) -> None:
    is_plain = url.lower().startswith(("http://", "git://")) and not is_loopback(url)
    if is_plain and variables.get("SKILLYARD_ALLOW_HTTP") != "1":
        message = f"{without_secrets(url)} is not encrypted, so anyone on the way could change it"
        help = "use https, or set SKILLYARD_ALLOW_HTTP=1"
        raise SkillyardError(message, code="plain_http", help=help)


def is_loopback(url: str) -> bool:
    host = r"localhost|127(?:\.\d{1,3}){3}|\[::1\]"
    return bool(re.match(rf"(?i)\w+://(?:[^/?#@\\]*@)?(?:{host})(?::\d+)?(?:[/?#]|$)", url))
