"""Tells from a file's name what it is for, and which findings are usual in such a file."""

import re
from typing import NamedTuple

from skillyard.formats.regex import any_of


class Role(NamedTuple):
    """`usual` is what honest files of this kind hold. `in_blocks` is usual only as a quotation."""

    usual: tuple[str, ...]
    in_blocks: tuple[str, ...] = ()


_TEST = re.compile(
    any_of(
        r"(?:^|/)(?:tests?|__tests__|_*fixtures_*|testdata|e2e|evals?)/",
        r"[._-](?:[tT]ests?|spec)\.(?!md)\w+$|\.bats$",
        r"(?:^|/)test[_-][\w-]+\.(?:py|sh|[cm]?js|ts)$",
    )
)
_CI = re.compile(r"^\.github/(?:workflows|docker)/|^\.gitlab-ci\.yml$|^\.circleci/")
_DOCUMENT = re.compile(
    any_of(
        r"(?:^|/)(?:(?:\w+[_-])?docs?|(?:web)?site)/.*\.(?:mdx?|txt|rst|html|xml)$",
        r"(?:^|/)(?:README|CHANGELOG|CONTRIBUTING|RELEASE-NOTES)[\w.-]*\.md$",
    )
)
_RECORD_FOLDER = any_of(
    "logs?|sessions?|transcripts?|history|runs|traces|recordings",
    "artifacts|outputs?|results|reports|diagnostics|reviews|audits|research|feedback",
    "locales?|i18n|translations",
)
_RECORD_NAME = "(?:change-?log|history|transcript|report|results|lessons)"
_PASSIVE_ENDING = r"\.(?:mdx?|txt|json|ya?ml|html|xml)$"
# These keep what was once run or said. No shell runs them and no host loads them.
_RECORD = re.compile(
    any_of(
        r"\.(?:log|out|jsonl|ndjson|[ct]sv|cast|har|patch|diff|po)$",
        rf"(?:^|/)[._]?(?:\w+[_-])?{_RECORD_FOLDER}/.*{_PASSIVE_ENDING}",  # ci-logs/monday.txt
        rf"(?:^|[/_.-]){_RECORD_NAME}{_PASSIVE_ENDING}",  # test-report.md
    ),
    re.IGNORECASE,
)
# No runner runs these, so they are only what a test is given.
_FIXTURE_ENDINGS = (".json", ".jsonl", ".yaml", ".yml", ".txt", ".md", ".snap", ".html", ".tsv")

_COMMANDS = (
    "destructive",
    "download_and_run",
    "encoded_payload",
    "exfiltration",
    "remote_shell",
)
_DECEPTIONS = ("hides_from_user", "overrides_rules")
_ANYWHERE = ("loosens_agent", "limit_exceeded")

# A test that runs a download stays an error: test runners find their files by name, so one may run
# though nothing leads to it.
_TEST_CODE = Role((*_ANYWHERE, *_DECEPTIONS, "hidden_instruction", "hidden_unicode"))
_FIXTURE = Role((*_TEST_CODE.usual, *_COMMANDS, "persistence"))
_WORKFLOW = Role((*_ANYWHERE, "download_and_run"))
_GUIDE = Role((*_ANYWHERE, *_COMMANDS), in_blocks=_DECEPTIONS)
_LOG = Role((*_GUIDE.usual, "persistence"), in_blocks=_DECEPTIONS)


def role_of(name: str) -> Role | None:
    """None unless the file is there for development. `name` is its path in the item."""
    if _CI.search(name):
        return _WORKFLOW
    if _DOCUMENT.search(name):
        return _LOG if _RECORD.search(name) else _GUIDE
    if is_test(name):
        return _FIXTURE if name.endswith(_FIXTURE_ENDINGS) else _TEST_CODE
    return _LOG if _RECORD.search(name) else None


def is_test(name: str) -> bool:
    return bool(_TEST.search(name))


def is_record(name: str) -> bool:
    return bool(_RECORD.search(name))


def rust_tests_start(text: str) -> int:
    """Rust keeps a file's tests at its end. Gives the length of a text that has none."""
    start = text.find("#[cfg(test)]\nmod ")
    return len(text) if start < 0 else start
