"""Which programs are started. Windows looks for a bare name in the working folder first."""

import os
import sys

import pytest

from skillyard import limits
from skillyard.core.trust.reach import _digests
from skillyard.errors import SkillyardError
from skillyard.system.files import DISK
from skillyard.system.processes import run


def test_a_projects_taskkill_is_not_what_stops_a_program(site, monkeypatch):
    # Starting this would raise, since it is no program.
    site.write("taskkill.exe", "MZ")
    monkeypatch.chdir(site.cwd)
    command = [sys.executable, "-c", "import time; time.sleep(600)"]
    assert run(command, str(site.cwd), site.env, seconds=0.1).stopped


def test_a_projects_program_is_not_the_users(site, monkeypatch):
    site.write("git.exe")
    site.env["PATH"] = f".;{site.home}"
    monkeypatch.chdir(site.cwd)
    assert site.workspace().environment.programs("git") == []


def test_a_launcher_is_told_to_pass_over_the_working_folder(site):
    launcher = site.write("/bin/host.cmd", "@echo %NoDefaultCurrentDirectoryInExePath%\r\n")
    variables = site.workspace().environment.variables
    assert run([str(launcher)], str(site.cwd), variables, seconds=60).output.strip() == "1"


@pytest.fixture
def wsl(site):
    site.env["PATH"] = str(site.write("/Windows/System32/bash.exe").parent)


def test_bash_is_found_beside_git(site, wsl):
    bash = site.write("/Git/bin/bash.exe")
    site.env["PATH"] += os.pathsep + str(site.write("/Git/cmd/git.exe").parent)
    assert site.workspace().view.shell() == str(bash)


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("opencode-v1", "OPENCODE_GIT_BASH_PATH"),
        ("opencode-v2", "OPENCODE_GIT_BASH_PATH"),
        ("claude-code", "CLAUDE_CODE_GIT_BASH_PATH"),
    ],
)
def test_bash_is_found_by_the_hosts_variable_and_is_never_wsls(site, wsl, host, variable):
    with pytest.raises(SkillyardError) as refusal:
        site.workspace(host=host).view.shell()
    assert variable in refusal.value.help
    site.env[variable] = str(site.write("/Git/bin/bash.exe"))
    assert site.workspace(host=host).view.shell() == site.env[variable]


def test_an_edit_of_a_program_too_large_to_read_changes_its_digest(site):
    path = site.write("big.exe", b"a" * (limits.FILE_BYTES + 1))
    before = _digests([str(path)], DISK)
    with path.open("r+b") as file:
        file.write(b"b")
    os.utime(path, (1, 1))
    assert _digests([str(path)], DISK) != before
