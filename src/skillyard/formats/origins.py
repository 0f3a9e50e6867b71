"""Passes an address's credentials on to other addresses, within its origin alone."""

from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """The scheme, host and port, as in `https://example.com:443`."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or _PORTS.get(parts.scheme)}"


def with_login(url: str, given: str) -> str:
    """`url` with the login of the address `given`, if that is meant for the same server."""
    parts = urlsplit(url)
    if origin_of(url) != origin_of(given) or "@" in parts.netloc:
        return url
    return parts._replace(netloc=urlsplit(given).netloc).geturl()


def with_credentials(url: str, given: str) -> str:
    """The same, and with the query of `given` too, which may be a token."""
    parts = urlsplit(with_login(url, given))
    if origin_of(url) != origin_of(given) or parts.query:
        return parts.geturl()
    return parts._replace(query=urlsplit(given).query).geturl()
