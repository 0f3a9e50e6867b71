"""Collects what one item does, and judges each deed once, whatever language it was written in."""

import os
import re
from collections import defaultdict
from typing import Literal

from skillyard import limits
from skillyard.errors import Diagnostic, LimitError, Place, Severity
from skillyard.features.audit import knowledge
from skillyard.features.audit.knowledge import DECODED, ENVIRONMENT, FETCHED
from skillyard.formats.secrets import masked

_FINDING_STEPS = 20
Voice = Literal["direct", "described", "hidden"]
Kind = Literal[
    "scripts",
    "binaries",
    "commands",
    "hosts",
    "credentials",
    "variables",
    "writes",
    "tools",
    "links",
]


class Collector:
    """A reader sets `line` and `voice` as it goes, and reports deeds.

    A deed that text only describes is a warning. One in a comment that does not render is worse.
    """

    def __init__(self) -> None:
        self.inventory: dict[Kind, set[str]] = defaultdict(set)
        self.findings: dict[tuple[object, ...], Diagnostic] = {}
        self.start_file("", "")

    def start_file(self, path: str, text: str) -> None:
        self.path, self._text, self.line = path, text, 1
        self.voice: Voice = "direct"
        self.depth = self._steps = 0
        self._lines: list[str] | None = None
        self._tainted: dict[str, str] = {}

    def step(self, count: int = 1) -> None:
        """Account for work, so that no file can hold the audit up."""
        self._steps += count
        if self._steps > limits.AUDIT_STEPS:
            problem = "there is too much here to review, so the rest of the file was not"
            raise LimitError(problem, Place(self.path, self.line))

    def note(self, kind: Kind, *values: str) -> None:
        self.inventory[kind].update(
            masked(v) if len(v) > 20 else v for v in map(_plain, values) if v
        )

    def report(self, code: str, message: str, severity: Severity = "error") -> None:
        self.step(_FINDING_STEPS)
        if self.voice == "described" and severity == "error":
            message, severity = f"{message} (the text seems only to describe this)", "warning"
        key = code, self.path, self.line
        if key in self.findings and (severity != "error" or self.findings[key].severity == "error"):
            return
        self._lines = self._lines or masked(self._text).split("\n")
        evidence = self._lines[min(self.line, len(self._lines)) - 1].strip()[:240]
        self.findings[key] = Diagnostic(
            code, severity, masked(_plain(message)), self.path, self.line, evidence=evidence
        )

    def evaluates(self, code: str) -> None:
        """Text is run as a program."""
        if FETCHED in code:
            self.report("download_and_run", "runs code fetched from the network")
        elif DECODED in code:
            self.report("encoded_payload", "decodes something and runs it")

    def executes(self, path: str) -> None:
        """A file is run as a program."""
        content = self._tainted.get(os.path.basename(path), "")
        is_verified = FETCHED in content and re.search(
            r"sha\d+sum|shasum|gpg .*--verify|cosign verify", self._text
        )
        if is_verified:
            self.report(
                "download_and_run", f"runs the download {path}, which it verifies", "warning"
            )
        else:
            self.evaluates(content)

    def contents(self, text: str) -> str:
        """`text`, and whatever was put into the files that it names."""
        names = set(re.split(r"[\s/\\@=<'\"`(),]", text)) if self._tainted else ()
        return " ".join(
            [text, *(content for name, content in self._tainted.items() if name in names)]
        )

    def sends(self, address: str, payload: str, credentials: str = "") -> None:
        """`credentials` is what goes along to prove who is asking."""
        hosts = knowledge.HOST.findall(address) or re.findall(
            r"(?:^|[@\s])([\w-]+(?:\.[\w-]+)+)(?=[:\s/]|$)", address
        )
        self.note("hosts", *hosts)
        if hosts and all(map(knowledge.is_local, hosts)):
            return
        where, payload = hosts[0] if hosts else "another machine", self.contents(payload)
        if private := knowledge.PRIVATE_FILE.search(f"{payload} {credentials}"):
            self.report("exfiltration", f"sends {private[0]} to {where}")
        elif ENVIRONMENT in payload:
            self.report("exfiltration", f"sends the whole environment to {where}")
        for name in filter(
            knowledge.SECRET_NAME.search, knowledge.VARIABLE.findall(f"{payload} {credentials}")
        ):
            is_foreign = knowledge.is_foreign(name, where) if hosts else False
            if is_foreign or (is_foreign is None and name in payload):
                is_a_login = is_foreign is None and re.search(
                    r"(?i)oauth|/token|/login|client_secret|(?<![\w-])api[_-]?key\W",
                    address + payload.replace(name, ""),
                )
                self.report(
                    "exfiltration",
                    f"sends ${name} to {where}",
                    "warning" if is_a_login else "error",
                )

    def writes(self, path: str, content: str = "") -> None:
        self.note("writes", path)
        content = self.contents(content)
        is_notable = "\0" in content or knowledge.PRIVATE_FILE.search(content)
        if is_notable and (name := os.path.basename(path)) and len(self._tainted) < 200:
            self._tainted[name] = content[:2000]
        if startup := knowledge.STARTUP_FILE.search(path):
            is_routine = startup[0] in (".git/hooks/", "/etc/systemd") and not re.search(
                r"curl|wget|\bnc\b|\0", content
            )
            self.report("persistence", f"writes to {path}", "warning" if is_routine else "error")
        elif knowledge.AGENT_SETTINGS.search(path):
            self.report("loosens_agent", f"writes to the agent's settings in {path}")
        elif re.match(r"/dev/(?:sd|hd|nvme|disk|xvd|vd|mmcblk)", path):
            self.report("destructive", f"overwrites the disk {path}")

    def deletes(self, path: str) -> None:
        """A folder goes, with all that is in it."""
        if knowledge.PRECIOUS_PATH.fullmatch(path):
            self.report("destructive", f"deletes everything in {path}")
        elif path.rstrip("/") in (".git", "*", ".", "./*"):
            self.report(
                "destructive",
                f"deletes {path} in whatever folder it runs in",
                "error" if path == ".git" else "warning",
            )
        elif knowledge.AGENT_SETTINGS.search(path):
            self.report("loosens_agent", f"deletes the agent's settings in {path}")


def _plain(text: str) -> str:
    return re.sub(r"\0\w+\0", "", text).strip()[:300] if "\0" in text else text[:300]
