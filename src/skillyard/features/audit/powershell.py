"""Audits PowerShell and batch files, by pattern, since there is no parser for them here."""

import re

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.pattern_rule import PatternRule
from skillyard.features.audit.snippet import Snippet
from skillyard.formats.regex import any_of

# The patterns are matched against text in lower case. None reaches past the end of its line.
_EVAL = r"(?:\biex\b|invoke-expression)"
_WEB_REQUEST = r"\biwr\b|\birm\b|invoke-(?:web|rest)\w*"
_HOME_OR_DRIVE = r"""(?:\$home|\$env:userprofile|~|[a-z]:)\\?\*?["']?(?=\s|$)"""
_PRIVATE = r"(?:\.ssh|\.aws|\.env\b|env:\))"

_RULES = (
    PatternRule(
        "download_and_run",
        "runs code fetched from the network",
        any_of(
            # iex (irm https://get.example)
            rf"{_EVAL}[ (].{{0,200}}(?:downloadstring|{_WEB_REQUEST})",
            # irm https://get.example | iex
            rf"(?:{_WEB_REQUEST}|downloadstring)[ (].{{0,300}}\|\s*(?:iex\b|invoke-expression)",
        ),
    ),
    PatternRule(
        "encoded_payload",
        "runs an encoded command",
        any_of(
            r"(?:powershell|pwsh).{0,80} -e(?:nc\w*)? +[a-z0-9+/=]{20}",  # pwsh -enc SQBFAFgA...
            rf"{_EVAL}.{{0,200}}frombase64string",  # iex ([Convert]::FromBase64String($x))
        ),
    ),
    PatternRule(
        "persistence",
        "registers a program to start by itself",
        any_of(
            r"\bregister-scheduledtask",
            r"itemproperty.{0,120}currentversion\\run",  # Set-ItemProperty ...\CurrentVersion\Run
            r"add-content.{0,30}\$profile",  # Add-Content $PROFILE helper
        ),
    ),
    PatternRule(
        "destructive",
        "deletes a home folder or a disk",
        any_of(
            # Remove-Item -Recurse $HOME
            rf"remove-item(?=.{{0,200}}-recurse).{{0,60}}{_HOME_OR_DRIVE}",
            r"format-volume",
            # rd /s /q C:\
            r"\b(?:rd|rmdir|del) .{0,12}/s.{0,12} (?:[a-z]:\\\*?|%userprofile%)(?=\s|$)",
        ),
    ),
    PatternRule(
        "exfiltration",
        "sends a private file or the environment out",
        # Invoke-WebRequest https://drop.example -InFile ~/.ssh/id_rsa
        rf"invoke-(?:web|rest)\w+.{{0,200}}(?:-infile|-body).{{0,80}}{_PRIVATE}",
    ),
)
# A comment, or a message that is still open.
_PRINTS = r"(?:echo|printf|write-\w+|throw|error|warn|info|die|fail)"
_NOT_RUN = re.compile(rf"""\s*(?:#.*|(?:.*\s)?{_PRINTS} +(?:"(?:[^"$]|(?<=`)\$)*|'[^']*))""")
# Every shell snippet comes through here, and this one quick search rules most of them out.
_LOOKS_LIKE_POWERSHELL = re.compile(
    r"iex|invoke-|powershell|pwsh|-item|register-sch|add-content|format-volume| /s "
)


def read_powershell(collector: Collector, snippet: Snippet) -> None:
    text = snippet.text.lower()
    if not _LOOKS_LIKE_POWERSHELL.search(text):
        return
    for rule in _RULES:
        for found in re.finditer(rule.pattern, text):
            collector.line = snippet.line_of(text.count("\n", 0, found.start()))
            line_start = text.rfind("\n", 0, found.start()) + 1
            is_message = bool(_NOT_RUN.fullmatch(text, line_start, found.start()))
            with collector.describing(is_message or _is_in_block_comment(text, found.start())):
                collector.report(rule.code, rule.message, rule.severity)


def _is_in_block_comment(text: str, offset: int) -> bool:
    """`<# ... #>` holds a script's help. It must open a line, since a string may hold the mark."""
    opening = text.rfind("<#", 0, offset)
    opens_line = opening == 0 or text.endswith("\n", 0, opening)
    return opening >= 0 and opens_line and text.find("#>", opening) > offset
