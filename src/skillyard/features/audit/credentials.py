"""Tells from a variable's name whether it holds a credential, and who issued that."""

import re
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
    "vercel": [],
}
# What may follow the issuer's name in its domain: googleapis.com, amazonaws.com, huggingface.co.
_DOMAIN_ENDING = r"(?:apis|aws|usercontent|online)?(?:\.(?:com|org|co|io|ai))?"
_GENERIC_WORDS = {
    "access",
    "api",
    "auth",
    "bearer",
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


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable))


def secret_variables(text: str) -> list[str]:
    """The variables in `text` whose names suggest a credential."""
    return [name for name in _VARIABLE.findall(text) if is_secret_name(name)]


def recipient_of(variable: str, host: str) -> Recipient:
    """What `host` is to the credential in `variable`, as far as their names tell."""
    words = [word for word in variable.lower().split("_") if word not in _GENERIC_WORDS]
    host = host.lower().replace("-", "")
    for word in words:
        if word in _ISSUERS:
            return "issuer" if _belongs_to(word, host) else "stranger"
    if any(word in host for word in words if len(word) > 1):
        return "issuer"
    return "unknown"


def _belongs_to(issuer: str, host: str) -> bool:
    # Only the registered name counts, or `github.evil.example` would pass for GitHub.
    domain = ".".join(host.split(".")[-2:])
    names = map(re.escape, [issuer, *_ISSUERS[issuer]])
    return bool(re.fullmatch(any_of(*names) + _DOMAIN_ENDING, domain))
