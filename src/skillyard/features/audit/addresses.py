"""Finds the machines that a piece of text names."""

import re
from ipaddress import ip_address

# https://user@files.example/x. It starts with fixed text, which lets `re` skip ahead quickly.
_URL_HOST = re.compile(r"://(?<=[ps]://)(?:[^\s/@'\"`]{1,200}@)?([\w-]+(?:\.[\w-]+)*)")
# files.example, me@files.example:folder
_BARE_HOST = re.compile(r"(?:^|[@\s])([\w-]+(?:\.[\w-]+)+)(?=[:\s/]|$)")
# Reserved for documentation, so nobody can receive or serve anything there.
SAMPLE_HOST = r"(?:[\w-]+\.)*example\.(?:com|org|net)(?![\w.-])"


def hosts_in_urls(text: str) -> list[str]:
    return _URL_HOST.findall(text)


def hosts_in_address(address: str) -> list[str]:
    """The hosts in what a network client was given, which need not be a URL."""
    return hosts_in_urls(address) or _BARE_HOST.findall(address)


def is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or host == "0.0.0.0"
    except ValueError:
        return host == "localhost" or "." not in host
