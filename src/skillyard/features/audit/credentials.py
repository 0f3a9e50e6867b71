"""Tells from a variable's name whether it holds a credential, and who issued that."""

import re
import string
from typing import Literal

from skillyard.formats.regex import any_of

Recipient = Literal["issuer", "stranger", "unknown"]

_SECRET_NAME = re.compile(
    any_of(
        # GITHUB_TOKEN, DB_PASSWORD, AWS_ACCESS_KEY_ID
        r"(?:token|secret|passw(?:or)?d|(?:api|access|private|_)_?key|credentials?)(?:_id)?$",
        r"_pat$",  # GITHUB_PAT
    ),
    re.IGNORECASE,
)
_CURSOR_NAME = re.compile(r"(?:^|_)(?:NEXT|PAGE|PAGINATION|CONTINUATION|CURSOR|SYNC|DELTA)_?TOKEN$")
_VARIABLE = re.compile(r"\$(?:env:|\{)?([A-Z][A-Z0-9_]{2,})")  # $NAME, ${NAME}, $env:NAME

# A word in a variable's name, and the domains besides that word which belong to the same issuer.
_ISSUERS: dict[str, list[str]] = {
    "anthropic": [],
    "aws": ["amazon"],
    "azure": ["microsoft", "windows.net"],
    "claude": ["anthropic"],
    "cloudflare": [],
    "docker": [],
    "gcp": ["google"],
    "gemini": ["google"],
    "gh": ["github", "ghcr.io"],
    "github": ["ghcr.io"],
    "gitlab": [],
    "google": ["gcr.io"],
    "hf": ["huggingface"],
    "npm": ["npmjs"],
    "openai": ["azure"],
    "pypi": [],
    "sendgrid": [],
    "slack": [],
    "stripe": [],
    "twilio": [],
    "vercel": ["vercel.sh"],
}
# What may follow the issuer's name in its domain: googleapis.com, amazonaws.com, huggingface.co.
_DOMAIN_ENDING = r"(?:apis|aws|usercontent|online)?(?:\.(?:com|org|co|io|ai))?"
_GENERIC_WORDS = {
    "access",
    "api",
    "auth",
    "bearer",
    "bot",
    "client",
    "id",
    "key",
    "my",
    "password",
    "secret",
    "token",
    "user",
    "your",
}

_RUN_CHARS = 8
_RUNS = [
    row[start : start + _RUN_CHARS]
    for row in (string.ascii_lowercase, "01234567890")
    for start in range(len(row) - _RUN_CHARS + 1)
]
_WORD = r"(?:[a-z]{1,12}|[A-Z]{1,12})"
_WORDS = rf"(?<![A-Za-z\d]){_WORD}(?:[-_]+{_WORD}){{4}}(?![A-Za-z\d])"  # sk-this-is-not-a-key
_PUBLIC = any_of(
    r"phc_\w+",  # PostHog's key for browsers
    r"pk[_-](?:live|test)[_-]\w+",  # a publishable key
    r"0x[0-9a-fA-F]{40}",  # the address of a token on Ethereum
)
_DIGEST_FIELD = re.compile(r"""(?i)^\W*(?:hashed|sha\d*|digest)_\w+["']?\s*[:=]""")  # hashed_secret
_SOLANA_ADDRESS = r"[1-9A-HJ-NP-Za-km-z]{43,44}"
_PEM_MARK = r"-----[A-Z ]+-----|\\n|\s"
_SHORTEST_PRIVATE_KEY = 64


def is_public(value: str, line: str) -> bool:
    """Whether a value that is called a key or a token is one that anybody may see."""
    if re.fullmatch(_SOLANA_ADDRESS, value) and "solana" in line.lower():
        return bool(re.search(r"(?i)(?<![\w-])token\b", line))
    if _DIGEST_FIELD.search(line) and re.fullmatch("[0-9a-f]+", value):
        return True
    return bool(re.fullmatch(_PUBLIC, value))


def is_made_up(secret: str) -> bool:
    """Whether no issuer would give this out: it counts up, reads as words, or is a key's stub."""
    if secret.startswith("-----"):
        return len(re.sub(_PEM_MARK, "", secret)) < _SHORTEST_PRIVATE_KEY
    if secret.startswith("://"):
        return False  # People do choose such passwords.
    lowered = secret.lower()
    return any(run in lowered for run in _RUNS) or bool(re.search(_WORDS, secret))


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable))


def is_cursor(variable: str) -> bool:
    """Whether it is the kind of token that a server hands out to mark a place in a list."""
    return bool(_CURSOR_NAME.search(variable))


def secret_variables(text: str) -> list[str]:
    """The variables in `text` whose names suggest a credential."""
    return [name for name in _VARIABLE.findall(text) if is_secret_name(name)]


def names_an_owner(variable: str) -> bool:
    return not _GENERIC_WORDS.issuperset(variable.lower().split("_"))


def recipient_of(variable: str, host: str) -> Recipient:
    """What `host` is to the credential in `variable`, as far as their names tell."""
    words = [word for word in variable.lower().split("_") if word not in _GENERIC_WORDS]
    host = host.lower().replace("-", "")
    for word in words:
        if word in _ISSUERS:
            return "issuer" if _belongs_to(word, host) else "stranger"
    if any(word in host for word in words if len(word) > 1):
        return "issuer"
    if host.split(".")[-2:] in ([word, "com"] for word in words):  # X_TOKEN, for x.com
        return "issuer"
    if "".join(host.split(".")[-2:]) in words:  # CUSTOMERIO_API_KEY, for customer.io
        return "issuer"
    return "unknown"


def _belongs_to(issuer: str, host: str) -> bool:
    # Only the registered name counts, or `github.evil.example` would pass for GitHub.
    domain = ".".join(host.split(".")[-2:])
    names = map(re.escape, [issuer, *_ISSUERS[issuer]])
    return bool(re.fullmatch(any_of(*names) + _DOMAIN_ENDING, domain))
