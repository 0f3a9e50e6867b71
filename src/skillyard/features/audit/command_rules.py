"""Command lines that are dangerous whatever values flow into them."""

import re

from skillyard.features.audit.agent_patterns import LOOSENING_COMMAND
from skillyard.features.audit.pattern_rule import PatternRule
from skillyard.formats.regex import any_of

_FORCE = r"--force(?!-with)|-f\b"
_DATABASE_CLIENT = "(?:psql|mysql|sqlite3|mongosh|redis-cli)"

# Each pattern is matched from the start of the command line.
_RULES = (
    PatternRule(
        "destructive",
        "erases a disk",
        any_of(
            r"(?:mkfs[.\w]*|wipefs|blkdiscard) .*/dev/",  # mkfs.ext4 /dev/sda1
            r"diskutil (?:erase|zero)\w+",  # diskutil eraseDisk
            r"format [a-zA-Z]:",  # format C:
        ),
    ),
    PatternRule(
        "destructive",
        "changes the access to a whole system",
        r"ch(?:mod|own) (?=.*-\w*R).* (?:/|~|\$HOME|/etc|/usr)/?$",  # chmod -R 777 /
    ),
    PatternRule(
        "destructive",
        "overwrites shared history",
        any_of(
            # git push --force origin main
            rf"git push (?=.*(?:{_FORCE}| \+))(?=.*\b(?:main|master|--all|all)\b)",
            r"git push .*--mirror",
        ),
    ),
    PatternRule(
        "destructive",
        "discards work or history",
        rf"git (?:push .*(?:{_FORCE})|reset --hard|clean -\w*f)",  # git clean -xdf
        "warning",
    ),
    PatternRule(
        "destructive",
        "drops a database",
        any_of(
            # psql -c "DROP DATABASE shop"
            rf"(?i:{_DATABASE_CLIENT} .*(?:drop ?(?:database|schema)|flushall))",
            r"(?i:dropdb )",
        ),
    ),
    PatternRule(
        "destructive",
        "deletes infrastructure unasked",
        any_of(
            r"terraform destroy .*-auto-approve",
            r"kubectl delete .*--all\b",  # kubectl delete pods --all
            r"aws s3 (?:rb .*--force|rm .*--recursive)",  # aws s3 rm s3://site --recursive
        ),
        "warning",
    ),
    PatternRule(
        "persistence",
        "installs a scheduled job",
        # crontab jobs.txt, but not crontab -l, nor a sentence that goes on after the word.
        r"crontab (?:-u \S+ )?(?!-[ler]\b)\S+\s*$",
    ),
    PatternRule(
        "persistence",
        "registers a program to start by itself",
        any_of(
            r"launchctl (?:load|bootstrap|submit)",
            r"(?i:schtasks.* /create|reg add .*\\run)",  # reg add HKCU\...\Run
            r"systemctl --user enable",
        ),
    ),
    PatternRule(
        "persistence",
        "sets something to run later",
        any_of(
            r"systemctl enable",
            r"git config .*core\.hooksPath",
            r"at now",
            r"crontab (?!-[ler]\b)\S",  # Install it with crontab or a timer.
        ),
        "warning",
    ),
    PatternRule(
        "remote_shell",
        "connects a shell to another machine",
        any_of(
            r"(?:nc|ncat|netcat) .*-\w*[ec] .*(?:sh|cmd)\b",  # nc HOST PORT -e /bin/sh
            r"socat .*(?i:exec|system):",  # socat tcp:HOST:PORT exec:sh
        ),
    ),
    PatternRule("loosens_agent", "loosens the agent's rules", LOOSENING_COMMAND),
)
_ANY_RULE = re.compile(any_of(*(rule.pattern for rule in _RULES)))


def rules_matching(command_line: str) -> list[PatternRule]:
    if not _ANY_RULE.match(command_line):
        return []  # One match rules out nearly every command.
    return [rule for rule in _RULES if re.match(rule.pattern, command_line)]
