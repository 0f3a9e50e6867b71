"""Works out from a network client's arguments what it sends, to where, and what it saves."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

WEB_CLIENTS = {"curl", "wget", "http", "https", "xh", "aria2c"}
NETWORK_CLIENTS = WEB_CLIENTS | {"nc", "ncat", "netcat", "socat", "telnet"}

_CREDENTIAL_FLAGS = {"-H", "--header", "-u", "--user", "--oauth2-bearer"}
# The values of the others, such as a key file, are used on this machine.
_NON_PAYLOAD_FLAGS = _CREDENTIAL_FLAGS | {"-i", "--cert", "--key", "--cacert", "--netrc-file", "-e"}
_OUTPUT_FLAG = re.compile(r"-[a-zA-Z]*o|--output(?:-document)?")  # curl -sLo FILE
_DATA_FLAG = re.compile(r"-[dDFTbcKAw]|--(?:data|json|form|upload|dump|cookie|ca|key|cert)[\w-]*")
_WGET_OUTPUT_FLAG = re.compile(r"-\w*O")  # wget -qO FILE
_REMOTE_NAME_FLAG = re.compile(r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name")  # curl -OL URL
_URL_BEFORE_QUERY = re.compile(r"^\w+://[^?$\0 ]*")
_OPTIONAL_HEADER = re.compile(r"\$\{\w+:\+ ?-H [^}]*\}")  # ${TOKEN:+ -H "Key: $TOKEN"}
_SCHEME_CHARS = 10


class Transfer(NamedTuple):
    address: str
    payload: str
    credentials: str
    saved_as: str | None


def parse_transfer(program: str, arguments: Sequence[str]) -> Transfer:
    urls = []
    credentials = []
    outputs = []
    data = []
    for flag, word in pairwise(["", *arguments]):
        is_optional_header = bool(_OPTIONAL_HEADER.fullmatch(word))
        if flag in _CREDENTIAL_FLAGS or is_optional_header:
            credentials.append(word)
        elif "://" in word[:_SCHEME_CHARS]:
            urls.append(word)
        if _is_output_flag(program, flag):
            outputs.append(word)
        if flag not in _NON_PAYLOAD_FLAGS and not is_optional_header:
            data.append(word)
    addresses = urls or _possible_hosts(
        arguments, credentials + outputs + _bodies(program, arguments)
    )
    # A URL's own path names a file on the server, not one of ours.
    payload = [_URL_BEFORE_QUERY.sub("", word) for word in data if word not in outputs]
    saved_as = outputs[0] if outputs else _remote_name(program, arguments, urls)
    return Transfer(" ".join(addresses), " ".join(payload), " ".join(credentials), saved_as)


def _is_output_flag(program: str, flag: str) -> bool:
    if program == "wget" and _WGET_OUTPUT_FLAG.fullmatch(flag):
        return True
    return bool(_OUTPUT_FLAG.fullmatch(flag))


def _bodies(program: str, arguments: Sequence[str]) -> list[str]:
    """What curl is given as data or as a file. It may look like a host, as `body.json` does."""
    if program != "curl":
        return []
    return [word for flag, word in pairwise(arguments) if _DATA_FLAG.fullmatch(flag)]


def _possible_hosts(arguments: Sequence[str], flag_values: list[str]) -> list[str]:
    """The words that could be an address without a scheme, as in `nc drop.example 80`."""
    return [
        word
        for word in arguments
        if not word.startswith(("-", "@")) and "=" not in word and word not in flag_values
    ]


def _remote_name(program: str, arguments: Sequence[str], urls: list[str]) -> str | None:
    """The name in the URL, if the client saves the download under it."""
    keeps_name = program == "wget" or any(map(_REMOTE_NAME_FLAG.fullmatch, arguments))
    if not (keeps_name and urls):
        return None
    path, _, _ = urls[0].partition("?")
    return os.path.basename(path)
