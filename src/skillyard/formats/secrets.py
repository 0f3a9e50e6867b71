"""Finds and masks the credentials that can be recognised by their form."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

_LINE_BREAK = r"(?:\\n|\s)"  # A real one, or an escaped one in a JSON string.
_PEM_HEADER = r"-----BEGIN [A-Z ]*PRIVATE KEY-----"
_PEM_LINE = r"[A-Za-z0-9+/=]{20,}"
_URL_USER = r"://[\w.-]{1,64}:"
_HAS_DIGIT_AND_CAPITAL = r"(?=[^\s@/]{0,99}\d)(?=[^\s@/]{0,99}[A-Z])"

# Each pattern starts with fixed text, which lets `re` skip ahead quickly. That is why the tests of
# what comes before, as in `sk-` and `k_live_`, look back from further on.
_FORMS = {
    "AWS access key": r"A[KS]IA[0-9A-Z]{16}\b",  # AKIA...
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}",  # ghp_...
    "GitHub fine-grained token": r"github_pat_\w{40,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "API key": r"sk-(?<![\w-]sk-)(?:ant-|proj-|or-)?[\w-]{32,}",  # sk-proj-..., but not task-...
    "Stripe key": r"k_live_(?<=[sr]k_live_)[A-Za-z0-9]{20,}",  # sk_live_...
    "Slack token": r"xox[abprs]-[\w-]{20,}",  # xoxb-...
    "Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Google API key": r"AIza[\w-]{35}",
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "PyPI token": r"pypi-AgE[\w-]{40,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "private key": rf"{_PEM_HEADER}{_LINE_BREAK}+(?:{_PEM_LINE}{_LINE_BREAK}*)+",
    # postgres://admin:PASSWORD@db.example
    "password in a URL": rf"{_URL_USER}{_HAS_DIGIT_AND_CAPITAL}[\w!%*+-]{{12,99}}(?=@)",
}
# "api_key": "VALUE" or token=VALUE, in lower case
_SECRET_WORDS = ("secret", "token", "password", "api_key", "apikey", "access_key")
_ASSIGNMENT = (
    rf"(?:{'|'.join(_SECRET_WORDS)})"
    r"""["']?[ \t]*[:=][ \t]*["']?"""
    r"(?P<value>[a-z0-9+/_-]{24,})"
)
# A telltale word, or one character eight times over.
_PLACEHOLDER = r"(?i)example|x{5}|your|dummy|fake|sample|placeholder|changeme|redacted|(.)\1{7}"
# Compiling every pattern would add a tenth to a small run, and most texts lack each one's start.
_STARTS = {
    kind: "".join(takewhile(lambda c: c not in "[({\\", form)) for kind, form in _FORMS.items()
}
_CHARS_LEFT_VISIBLE = 4


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Every credential in `text`, apart from placeholders."""
    secrets = [
        Secret(kind, found.start(), found.end())
        for kind, pattern in _FORMS.items()
        if _STARTS[kind] in text
        for found in re.finditer(pattern, text)
    ]
    for found in _assignments(_lower_case(text)):
        start, end = found.span("value")
        if not _looks_random(text[start:end]):
            continue
        if not any(other.start < end and start < other.end for other in secrets):
            secrets.append(Secret("secret value", start, end))
    return [
        secret for secret in secrets if not re.search(_PLACEHOLDER, text[secret.start : secret.end])
    ]


def _assignments(text: str) -> Iterable[re.Match[str]]:
    return re.finditer(_ASSIGNMENT, text) if any(word in text for word in _SECRET_WORDS) else ()


def masked(text: str) -> str:
    """`text` with only the first few characters of each credential left."""
    # The last goes first, so that the offsets of the others still hold.
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start, reverse=True):
        text = f"{text[: secret.start + _CHARS_LEFT_VISIBLE]}****{text[secret.end :]}"
    return text


def _lower_case(text: str) -> str:
    """A few letters grow in lower case, which would shift the offsets. Such text stays as it is."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else text


def _looks_random(value: str) -> bool:
    """Random text has digits, and switches often between digits, capitals and small letters."""
    switches = len(re.findall(r"[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][a-zA-Z]", value))
    return switches >= len(value) / 5 and any(map(str.isdigit, value))
