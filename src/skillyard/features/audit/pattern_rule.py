"""A finding that follows from a pattern alone."""

from typing import NamedTuple

from skillyard.errors import Severity


class PatternRule(NamedTuple):
    code: str
    message: str
    pattern: str
    severity: Severity = "error"
