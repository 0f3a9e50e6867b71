"""Hides the words of a shell command that stand where a credential would."""

import re
from collections.abc import Iterable

from skillyard.formats.regex import any_of

# API_TOKEN, X-Api-Key or --client-secret, from the telling word on.
_NAME = r"(?:token|secret|passw|key|auth|credential|cookie|[_-]pass\b|_pwd\b)[\w-]{0,40}+"
_QUOTE = r"""\\?["']"""
# A variable or a substitution only says where the secret is.
_WORD = rf"(?!{_QUOTE}\$|\$)" + any_of(r'\\?"[^"]*"?', r"'[^']*'?", r"""[^\s"']+""")
_REST_OF_STRING = r"""(?!(?:\w+ )?\$)[^"'\\\n]+"""

# Each pair is what comes before a secret, and the secret.
_POSITIONS = (
    (rf"{_NAME}=", _WORD),  # API_TOKEN="abc"
    (rf"(?<!\S)--?[\w-]{{0,40}}?{_NAME} +(?!-)", _WORD),  # --secret abc
    (rf"{_NAME}{_QUOTE}: *+", _WORD),  # {"token": "abc"}
    (rf"{_NAME}: *+", _REST_OF_STRING),  # 'Authorization: Basic abc'
    (r"""(?<!\S)(?:-u|--user)[ =]?["']?[^\s:]{0,80}+:""", _WORD),  # -u me:abc
)
# A webhook's path is its key, although most paths are not.
_URL_PATH = (r"""://[^\s/"']{1,300}+/""", r"""[^\s"']+""")
# A long word of letters and digits that is no part of a path.
_RANDOM = r"(?<![\w./$-])(?=[a-z]*+\d)(?=\d*+[a-z])[a-z\d]{20,}+(?![\w./-])"


def redacted(command: str) -> str:
    """The command may be cut off, even inside quotes."""
    command = _hidden(command, (*_POSITIONS, _URL_PATH))
    return re.sub(f"(?i){_RANDOM}", "...", command)


def without_credentials(command: str) -> str:
    """For a reviewer, who has to see where a command connects to."""
    return _hidden(command, _POSITIONS)


def _hidden(command: str, positions: Iterable[tuple[str, str]]) -> str:
    for before, secret in positions:
        command = re.sub(f"(?i)({before}){secret}", r"\1...", command)
    return command


def holds_secret(command: str) -> bool:
    patterns = [before + secret for before, secret in _POSITIONS]
    return any(re.search(f"(?i){pattern}", command) for pattern in (*patterns, _RANDOM))
