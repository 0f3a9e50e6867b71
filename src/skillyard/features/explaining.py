"""The reason for each rule of `check` and `audit`, with an example. The texts are beside this."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from skillyard.errors import UsageError, did_you_mean
from skillyard.features.rulebook import SUMMARIES


class Explanation(NamedTuple):
    """With a `file`, the example is its content, and the finding is made for `host` or for any."""

    code: str
    summary: str
    reason: str
    example: str
    file: str | None = None
    host: str | None = None


def explain(code: str) -> Explanation:
    if code not in SUMMARIES:
        help = did_you_mean(code, SUMMARIES) or "docs/rules.md lists the codes"
        raise UsageError(f"there is no rule `{code}`", code="unknown_rule", help=help)
    texts = tomllib.loads(files(__package__).joinpath("explanations.toml").read_text("utf-8"))
    return Explanation(code, SUMMARIES[code], **texts[code])
