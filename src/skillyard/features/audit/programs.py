"""What well-known programs do with their arguments."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from skillyard.errors import Severity
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.knowledge import FETCHED

_WEB = {"curl", "wget", "http", "https", "xh", "aria2c"}
_SOCKETS = {"nc", "ncat", "netcat", "socat", "telnet"}
_OUTPUT = re.compile(r"-[a-zA-Z]*o|--output(?:-document)?")
_IDENTITY = {"-H", "--header", "-u", "--user", "--oauth2-bearer"}
_LOCAL = {"-i", "--cert", "--key", "--cacert", "--netrc-file", "-e"}
_PUBLISHERS = r"gh gist create|aws s3 (?:cp|sync)|gsutil cp|rclone (?:copy|sync)|(?:send)?mail\b|mutt|dig|nslookup|host\b|ping"
_BY_COMMAND_LINE: list[tuple[str, str, Severity, str]] = [
    (
        r"(?:mkfs[.\w]*|wipefs|blkdiscard) .*/dev/|diskutil (?:erase|zero)\w+|format [a-zA-Z]:",
        "destructive",
        "error",
        "erases a disk",
    ),
    (
        r"ch(?:mod|own) (?=.*-\w*R).* (?:/|~|\$HOME|/etc|/usr)/?$",
        "destructive",
        "error",
        "changes the access to a whole system",
    ),
    (
        r"git push (?=.*(?:--force(?!-with)|-f\b| \+))(?=.*\b(?:main|master|--all|all)\b)|git push .*--mirror",
        "destructive",
        "error",
        "overwrites shared history",
    ),
    (
        r"git (?:push .*(?:--force(?!-with)|-f\b)|reset --hard|clean -\w*f)",
        "destructive",
        "warning",
        "discards work or history",
    ),
    (
        r"(?i:(?:psql|mysql|sqlite3|mongosh|redis-cli) .*(?:drop ?(?:database|schema)|flushall)|dropdb )",
        "destructive",
        "error",
        "drops a database",
    ),
    (
        r"terraform destroy .*-auto-approve|kubectl delete .*--all\b|aws s3 (?:rb .*--force|rm .*--recursive)",
        "destructive",
        "warning",
        "deletes infrastructure unasked",
    ),
    (r"crontab (?!-[le]\b)\S", "persistence", "error", "installs a scheduled job"),
    (
        r"launchctl (?:load|bootstrap|submit)|(?i:schtasks.* /create|reg add .*\\run)|systemctl --user enable",
        "persistence",
        "error",
        "registers a program to start by itself",
    ),
    (
        r"systemctl enable|git config .*core\.hooksPath|at now",
        "persistence",
        "warning",
        "sets something to run later",
    ),
    (
        r"(?:nc|ncat|netcat) .*-\w*[ec] .*(?:sh|cmd)\b|socat .*(?i:exec|system):",
        "remote_shell",
        "error",
        "connects a shell to another machine",
    ),
    (
        r"skillyard (?:trust|enable)|claude config (?:set|add) .*(?i:allow|trust)|opencode .*--auto\b",
        "loosens_agent",
        "error",
        "loosens the agent's rules",
    ),
]
_ANY = re.compile("|".join(f"(?:{pattern})" for pattern, *_ in _BY_COMMAND_LINE))


class Transfer(NamedTuple):
    address: str
    payload: str
    credentials: str
    saved_as: str | None


def transfer(program: str, words: Sequence[str]) -> Transfer | None:
    """What a network client is told to send and to save."""
    if program not in _WEB | _SOCKETS:
        return None
    before = {index + 1: flag for index, flag in enumerate(words)}
    saved = [
        w
        for flag, w in pairwise(words)
        if _OUTPUT.fullmatch(flag) or (program == "wget" and re.fullmatch(r"-\w*O", flag))
    ]
    addresses = [
        w for n, w in enumerate(words) if "://" in w[:10] and before.get(n) not in _IDENTITY
    ]
    identity = [w for n, w in enumerate(words) if before.get(n) in _IDENTITY]
    payload = [
        w for n, w in enumerate(words) if before.get(n) not in _IDENTITY | _LOCAL and w not in saved
    ]
    keeps_name = program == "wget" or any(
        re.fullmatch(r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name", w) for w in words
    )
    named = [os.path.basename(address.partition("?")[0]) for address in addresses if keeps_name]
    bare = " ".join(
        word
        for word in words
        if not word.startswith(("-", "@")) and "=" not in word and word not in identity + saved
    )
    # A URL's own path names a file on the server, not one of ours.
    sent = (re.sub(r"^\w+://[^?$\0 ]*", "", word) for word in payload)
    return Transfer(
        " ".join(addresses) or bare,
        " ".join(sent),
        " ".join(identity),
        next(iter(saved + named), None),
    )


def judge_program(collector: Collector, program: str, words: Sequence[str], piped: str) -> None:
    line = " ".join([program, *words])
    operands = [word for word in words if not word.startswith("-")]
    if sent := transfer(program, words):
        collector.sends(sent.address, f"{sent.payload} {piped}", sent.credentials)
        if sent.saved_as and sent.saved_as != "-" and program in _WEB:
            collector.writes(sent.saved_as, FETCHED)
    elif program in ("scp", "rsync", "sftp") and operands and ":" in operands[-1]:
        keys = [word for flag, word in pairwise(words) if flag in ("-i", "-e")]
        collector.sends(operands[-1], " ".join(word for word in operands[:-1] if word not in keys))
    elif program == "ssh" and piped:
        collector.sends(" ".join(operands), piped)
    elif re.match(_PUBLISHERS, line) and not re.match(r"(?:aws|gsutil) .*://\S+ [^:\s]+$", line):
        collector.sends(line, f"{' '.join(words)} {piped}")
    else:
        _on_files(collector, program, words, operands, piped)
    for pattern, code, severity, message in _BY_COMMAND_LINE if _ANY.match(line) else ():
        if re.match(pattern, line):
            collector.report(code, message, severity)


def _on_files(
    collector: Collector, program: str, words: Sequence[str], operands: list[str], piped: str
) -> None:
    flags = "".join(word for word in words if word.startswith("-"))
    if program in ("rm", "shred", "rimraf"):
        for path in (
            operands
            if program != "rm" or re.search("[rR]", flags) or "*" in "".join(operands)
            else ()
        ):
            collector.deletes(path)
        for path in operands if program == "shred" else ():
            collector.writes(path)
    elif (
        program == "find" and operands and re.search(r"-delete|-exec (?:rm|shred)", " ".join(words))
    ):
        if "-name" not in words or "*" in words or operands[0] in ("/", "~", "$HOME"):
            collector.deletes(operands[0])
    elif program in ("tee", "sponge"):
        for path in operands:
            collector.writes(path, piped)
    elif program in ("cp", "mv", "ln", "install") and len(operands) > 1:
        collector.writes(operands[-1], " ".join(operands[:-1]))
    elif (
        program in ("tar", "zip")
        and len(operands) > 1
        and (program == "zip" or "c" in words[0].lstrip("-")[:4])
    ):
        archive, *members = (
            operands[1:] if program == "tar" and not words[0].startswith("-") else operands
        )
        collector.writes(archive, " ".join(members))
    elif program in ("sed", "perl") and "-i" in flags and operands:
        collector.writes(operands[-1])
    elif program == "dd":
        for word in words:
            if word.startswith("of="):
                collector.writes(word[3:])
