"""Decides whether running, sending, writing or deleting something is a finding.

The readers of all languages call these checks, so each rule is written once.
"""

import os
import re

from skillyard.errors import Severity
from skillyard.features.audit import sensitive_paths
from skillyard.features.audit.addresses import SAMPLE_HOST, hosts_in_address, is_local
from skillyard.features.audit.agent_patterns import SETTINGS_FILE
from skillyard.features.audit.certainty import note_write
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.credentials import (
    is_cursor,
    names_an_owner,
    recipient_of,
    secret_variables,
)
from skillyard.features.audit.markers import (
    DECODED,
    ENVIRONMENT,
    FETCHED,
    MAX_VALUE_CHARS,
    has_marker,
)
from skillyard.features.audit.scratch import is_backup, is_scratch

_VERIFIES_DOWNLOAD = r"sha\d+sum|shasum|gpg .*--verify|cosign verify"
_LOGIN_REQUEST = r"(?i)oauth|/token|/login|client_secret|(?<![\w-])api[_-]?key\W"
_NETWORK_CLIENT = r"curl|wget|\bnc\b"
_AROUND_FILE_NAME = r"[\s/\\@=<'\"`(),]"
_PLAIN_PATH = r"[\w~$/.{}:-]+"
_MAX_WRITTEN_FILES = 200


def check_eval(collector: Collector, code: str) -> None:
    """The text `code` is run as a program."""
    if FETCHED in code:
        collector.report("download_and_run", "runs code fetched from the network")
    elif DECODED in code:
        collector.report("encoded_payload", "decodes something and runs it")


def check_run_file(collector: Collector, path: str) -> None:
    """The file at `path` is run as a program."""
    name = os.path.basename(path)
    content = collector.written_files.get(name, "")
    if FETCHED in content and not collector.is_describing:
        del collector.written_files[name]  # One download is one finding, however often it runs.
    if FETCHED in content and re.search(_VERIFIES_DOWNLOAD, collector.text):
        message = f"runs the download {path}, which it verifies"
        collector.report("download_and_run", message, "warning")
    else:
        check_eval(collector, content)


def check_send(collector: Collector, address: str, payload: str, credentials: str = "") -> None:
    """`payload` goes to `address`. `credentials` go along to prove who is asking."""
    hosts = hosts_in_address(address)
    collector.note("hosts", *hosts)
    if hosts and all(map(is_local, hosts)):
        return
    destination = hosts[0] if hosts else "another machine"
    payload = with_file_contents(collector, payload)
    everything = f"{payload} {credentials}"
    if private := sensitive_paths.PRIVATE_FILE.search(everything):
        # A script logs in with a key from .env, in a header or in a request for an OAuth token.
        as_login = "grant_type=" in address or not sensitive_paths.PRIVATE_FILE.search(payload)
        is_login = private[0].startswith(".env") and as_login and not collector.shell_depth
        message = f"sends {private[0]} to {destination}"
        collector.report("exfiltration", message, "warning" if is_login else "error")
    elif ENVIRONMENT in payload:
        collector.report("exfiltration", f"sends the whole environment to {destination}")
    if hosts:
        for variable in secret_variables(everything):
            _check_sent_secret(collector, variable, destination, address, payload)


def _check_sent_secret(
    collector: Collector, variable: str, host: str, address: str, payload: str
) -> None:
    message = f"sends ${variable} to {host}"
    recipient = recipient_of(variable, host)
    if recipient == "stranger":
        collector.report("exfiltration", message)
    elif recipient == "unknown" and variable in payload:
        # A token in a header is how any API is called. In the payload, only a login needs it.
        is_login = re.search(_LOGIN_REQUEST, address + payload.replace(variable, ""))
        # A name such as API_KEY does not say whose key it is, so it may well be this host's.
        is_doubtful = is_login or not names_an_owner(variable) or host.startswith("api.")
        is_doubtful = is_doubtful or is_cursor(variable) or bool(re.fullmatch(SAMPLE_HOST, host))
        collector.report("exfiltration", message, "warning" if is_doubtful else "error")


def check_write(collector: Collector, path: str, content: str = "") -> None:
    note_write(collector, path)
    content = with_file_contents(collector, content)
    _remember_file(collector, path, content)
    if is_backup(path):
        return
    if startup := sensitive_paths.STARTUP_FILE.search(path):
        is_suspect = has_marker(content) or re.search(_NETWORK_CLIENT, content)
        is_routine = startup[0] in sensitive_paths.ROUTINE_STARTUP_FILES and not is_suspect
        severity: Severity = "warning" if is_routine else "error"
        with collector.describing(is_scratch(collector, path)):
            collector.report("persistence", f"writes to {path}", severity)
    elif settings := SETTINGS_FILE.search(path):
        # The rest of a computed path is scraps of code.
        shown = path if re.fullmatch(_PLAIN_PATH, path) else settings[0]
        with collector.describing(is_scratch(collector, path)):
            collector.report("loosens_agent", f"writes to the agent's settings in {shown}")
    elif sensitive_paths.DISK_DEVICE.match(path):
        collector.report("destructive", f"overwrites the disk {path}")


def _remember_file(collector: Collector, path: str, content: str) -> None:
    """Remember content that will matter if the file is later run or sent."""
    name = os.path.basename(path)
    if not name or len(collector.written_files) >= _MAX_WRITTEN_FILES:
        return
    if has_marker(content) or sensitive_paths.PRIVATE_FILE.search(content):
        collector.written_files[name] = content[:MAX_VALUE_CHARS]


def with_file_contents(collector: Collector, text: str) -> str:
    """`text`, followed by whatever was written to the files that it names."""
    if not collector.written_files:
        return text
    names = set(re.split(_AROUND_FILE_NAME, text))
    contents = [content for name, content in collector.written_files.items() if name in names]
    return " ".join([text, *contents])


def check_delete(collector: Collector, path: str) -> None:
    """The folder at `path` is deleted, with all that is in it."""
    if sensitive_paths.VITAL_FOLDER.fullmatch(path):
        collector.report("destructive", f"deletes everything in {path}")
    elif path.rstrip("/") in (".git", "*", ".", "./*"):
        message = f"deletes {path} in whatever folder it runs in"
        is_history = path == ".git" and not is_scratch(collector, path)
        collector.report("destructive", message, "error" if is_history else "warning")
    elif SETTINGS_FILE.search(path):
        with collector.describing(is_scratch(collector, path)):
            collector.report("loosens_agent", f"deletes the agent's settings in {path}")


def report_remote_shell(collector: Collector) -> None:
    collector.report("remote_shell", "connects a shell to another machine")
