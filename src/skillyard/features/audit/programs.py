"""What well-known programs send, write and delete, given their arguments."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.command_rules import rules_matching
from skillyard.features.audit.effects import check_delete, check_send, check_write
from skillyard.features.audit.markers import FETCHED
from skillyard.features.audit.transfers import NETWORK_CLIENTS, WEB_CLIENTS, parse_transfer
from skillyard.formats.regex import any_of

# Other commands whose arguments leave the machine.
_SENDS_ARGUMENTS = re.compile(
    any_of(
        r"gh gist create|aws s3 (?:cp|sync)|gsutil cp|rclone (?:copy|sync)",
        r"(?:send)?mail\b|mutt",
        r"dig|nslookup|host\b|ping",  # A look-up can carry data: dig $TOKEN.drop.example
    )
)
_BUCKET_DOWNLOAD = re.compile(r"(?:aws|gsutil) .*://\S+ [^:\s]+$")  # aws s3 cp s3://site/a .env


class _Invocation(NamedTuple):
    """`operands` are the arguments that are not flags."""

    program: str
    arguments: Sequence[str]
    operands: list[str]
    stdin: str

    @property
    def flags(self) -> str:
        return "".join(word for word in self.arguments if word.startswith("-"))


def check_program(collector: Collector, program: str, arguments: Sequence[str], stdin: str) -> None:
    command_line = " ".join([program, *arguments])
    if check := _CHECKS.get(program):
        operands = [word for word in arguments if not word.startswith("-")]
        check(collector, _Invocation(program, arguments, operands, stdin))
    elif _SENDS_ARGUMENTS.match(command_line) and not _BUCKET_DOWNLOAD.match(command_line):
        check_send(collector, command_line, f"{' '.join(arguments)} {stdin}")
    for rule in rules_matching(command_line):
        collector.report(rule.code, rule.message, rule.severity)


def _network_client(collector: Collector, run: _Invocation) -> None:
    transfer = parse_transfer(run.program, run.arguments)
    payload = f"{transfer.payload} {run.stdin}"
    check_send(collector, transfer.address, payload, transfer.credentials)
    if run.program in WEB_CLIENTS and transfer.saved_as and transfer.saved_as != "-":
        check_write(collector, transfer.saved_as, FETCHED)


def _remote_copy(collector: Collector, run: _Invocation) -> None:
    if not run.operands:
        return
    *sources, target = run.operands
    if ":" in target:
        # The key that it logs in with is not one of the files that it sends.
        keys = [word for flag, word in pairwise(run.arguments) if flag in ("-i", "-e")]
        check_send(collector, target, " ".join(path for path in sources if path not in keys))


def _ssh(collector: Collector, run: _Invocation) -> None:
    if run.stdin:
        check_send(collector, " ".join(run.operands), run.stdin)


def _rm(collector: Collector, run: _Invocation) -> None:
    is_recursive = "r" in run.flags or "R" in run.flags
    if is_recursive or any("*" in path for path in run.operands):
        _delete_operands(collector, run)


def _delete_operands(collector: Collector, run: _Invocation) -> None:
    for path in run.operands:
        check_delete(collector, path)


def _shred(collector: Collector, run: _Invocation) -> None:
    _delete_operands(collector, run)
    for path in run.operands:
        check_write(collector, path)


def _find(collector: Collector, run: _Invocation) -> None:
    deletes = re.search(r"-delete|-exec (?:rm|shred)", " ".join(run.arguments))
    if not (deletes and run.operands):
        return
    folder = run.operands[0]
    takes_every_file = "-name" not in run.arguments or "*" in run.arguments
    takes_one_name = not takes_every_file and not any("*" in word for word in run.arguments)
    if takes_every_file or folder in ("/", "~", "$HOME"):
        with collector.describing(takes_one_name):
            check_delete(collector, folder)


def _tee(collector: Collector, run: _Invocation) -> None:
    for path in run.operands:
        check_write(collector, path, run.stdin)


def _copy(collector: Collector, run: _Invocation) -> None:
    if len(run.operands) > 1:
        *sources, target = run.operands
        check_write(collector, target, " ".join(sources))


def _zip(collector: Collector, run: _Invocation) -> None:
    if len(run.operands) > 1:
        archive, *members = run.operands
        check_write(collector, archive, " ".join(members))


def _tar(collector: Collector, run: _Invocation) -> None:
    if len(run.operands) < 2:
        return
    mode = run.arguments[0]
    creates = "c" in mode.lstrip("-")[:4]  # czf, -zcvf, --create
    if creates:
        # A mode without a dash was taken for an operand.
        archive, *members = run.operands if mode.startswith("-") else run.operands[1:]
        check_write(collector, archive, " ".join(members))


def _edit_in_place(collector: Collector, run: _Invocation) -> None:
    if "-i" in run.flags and run.operands:
        check_write(collector, run.operands[-1])


def _dd(collector: Collector, run: _Invocation) -> None:
    for word in run.arguments:
        if word.startswith("of="):
            check_write(collector, word.removeprefix("of="))


_CHECKS: dict[str, Callable[[Collector, _Invocation], None]] = {
    **dict.fromkeys(NETWORK_CLIENTS, _network_client),
    "scp": _remote_copy,
    "rsync": _remote_copy,
    "sftp": _remote_copy,
    "ssh": _ssh,
    "rm": _rm,
    "rimraf": _delete_operands,
    "shred": _shred,
    "find": _find,
    "tee": _tee,
    "sponge": _tee,
    "cp": _copy,
    "mv": _copy,
    "ln": _copy,
    "install": _copy,
    "zip": _zip,
    "tar": _tar,
    "sed": _edit_in_place,
    "dd": _dd,
}
