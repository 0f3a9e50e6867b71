"""Options that contradict each other. They are refused before a command does anything."""

from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from skillyard.errors import UsageError


class _Excludes(NamedTuple):
    """`option` goes with none of `others`, which are separated by spaces."""

    option: str
    others: str
    help: str


_ONE_FORMAT = _Excludes("--json", "--format", "each chooses the output, so give one")
_MODEL_OPTIONS = "--runner --runs --jobs --grade --baseline --junit --model --timeout"
_EXCLUDED = {
    "audit": [_ONE_FORMAT],
    "check": [
        _ONE_FORMAT,
        _Excludes("--accept-risk", "--fix --dry-run", "run them in turn"),
        _Excludes(
            "--explain",
            "PATH_OR_ID --format --ignore --accept-risk --strict --fix --all-hosts",
            "--explain describes a rule, and checks nothing",
        ),
    ],
    "connect": [
        _Excludes("--remove", "--search", "plain `connect` drops search, and keeps the tool")
    ],
    "diff": [_ONE_FORMAT],
    "install": [_Excludes("--check", "--adopt --accept-risk --ask", "--check installs nothing")],
    "search": [
        _Excludes("--offer", "--kind --limit", "--offer shows just what the host would add")
    ],
    "test": [
        _Excludes("--init", _MODEL_OPTIONS, "--init writes cases, and runs none"),
        _Excludes("--offline", _MODEL_OPTIONS, "--offline gives hints, and asks no model"),
    ],
    "trust": [_Excludes("--remove", "--trust", "give one of them")],
}
# Each option, and the one without which it would be silently ignored.
_NEEDED = {
    "audit": {"--reason": "--accept-risk"},
    "check": {"--reason": "--accept-risk", "--dry-run": "--fix"},
    "test": {"--dry-run": "--init"},
}


def refuse_contradictions(command: str, parser: ArgumentParser, arguments: Namespace) -> None:
    given = _given(parser, arguments)
    for rule in _EXCLUDED.get(command, ()):
        for other in rule.others.split():
            if rule.option in given and other in given:
                raise UsageError(f"{rule.option} does not go with {other}", help=rule.help)
    for option, needed in _NEEDED.get(command, {}).items():
        if option in given and needed not in given:
            raise UsageError(f"{option} is for {needed}", help="add that, or leave it out")


def _given(parser: ArgumentParser, arguments: Namespace) -> set[str]:
    """The names, as help shows them, of the arguments that differ from their defaults."""
    names: set[str] = set()
    for action in parser._actions:
        if getattr(arguments, action.dest, None) not in (action.default, None, []):
            names.update(action.option_strings or [str(action.metavar)])
    return names
