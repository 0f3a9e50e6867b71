"""Findings in the formats that other tools read: SARIF, and GitHub's annotations."""

import json
import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from skillyard.errors import Diagnostic
from skillyard.features.rulebook import SUMMARIES
from skillyard.system.paths import is_within
from skillyard.version import __version__

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(finding: Diagnostic, base: str) -> str:
    """A workflow command, such as `::error file=a/SKILL.md,line=2,title=name_form::...`."""
    properties = {
        "file": _relative(finding.path, base) if finding.path else None,
        "line": finding.line,
        "col": finding.column,
        "title": finding.code,
    }
    where = ",".join(
        f"{key}={str(value).translate(_PROPERTY_ESCAPES)}"
        for key, value in properties.items()
        if value
    )
    level = "notice" if finding.severity == "info" else finding.severity
    message = _with_help(finding, "\n").translate(_MESSAGE_ESCAPES)
    return f"::{level} {where}::{message}"


def sarif(findings: Sequence[Diagnostic], base: str) -> str:
    codes = sorted({finding.code for finding in findings})
    rules = [
        {"id": code, "shortDescription": {"text": SUMMARIES.get(code, code)}} for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "skillyard", "version": __version__, "rules": rules}},
        "results": [_sarif_result(finding, base) for finding in findings],
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(log, indent=2)


def _sarif_result(finding: Diagnostic, base: str) -> dict[str, Any]:
    locations = []
    if finding.path:
        file = {"uri": quote(_relative(finding.path, base), errors="replace")}
        region = {"startLine": finding.line or 1, "startColumn": finding.column or 1}
        locations.append({"physicalLocation": {"artifactLocation": file, "region": region}})
    return {
        "ruleId": finding.code,
        "level": "note" if finding.severity == "info" else finding.severity,
        "message": {"text": _with_help(finding, "; ")},
        "locations": locations,
    }


def _with_help(finding: Diagnostic, separator: str) -> str:
    if not finding.help:
        return finding.message
    return finding.message + separator + finding.help


def _relative(path: str, base: str) -> str:
    if is_within(path, base):
        path = os.path.relpath(path, base)
    return path.replace(os.sep, "/")
