import json
import platform
import stat
import subprocess
import sys

import pytest

from skillyard import __version__
from tests.support.terminal import at_terminal

LOG = "~/.local/state/skillyard/crash.log"
TOKEN = "ghp_" + "aB3dE6gH9" * 4
WITH_A_BUG = """
import sys
from skillyard.cli.main import run
from skillyard.cli import console
from skillyard import Workspace
def bug(*arguments, **options):
    raise {error}
{method} = bug
run()
"""


def with_a_bug(site, *words, method="Workspace.skills", error=f"KeyError('hunter2 {TOKEN}')"):
    site.env["XDG_STATE_HOME"] = str(site.path("~/.local/state"))
    command = [sys.executable, "-c", WITH_A_BUG.format(method=method, error=error), *words]
    return subprocess.run(command, cwd=site.cwd, env=site.env, capture_output=True, text=True)


@pytest.mark.parametrize("method", ["Workspace.skills", "console.Console.table"])
def test_a_bug_in_the_work_or_in_its_text_gives_a_short_message(site, method):
    site.skill("a")
    done = with_a_bug(site, "list", method=method)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "error: Skillyard failed unexpectedly (KeyError)\n"
        f"  help: this is a bug; please report it, with the log in {LOG}\n"
    )


def test_the_log_is_private_and_has_the_versions_and_the_traceback(site):
    with_a_bug(site, "list")
    log = site.path(LOG).read_text()
    assert f"Skillyard: {__version__}\nPython: {platform.python_version()} " in log
    assert f"Platform: {platform.platform()}\n" in log
    assert "in bug\nKeyError: 'hunter2 ghp_****'" in log
    assert stat.S_IMODE(site.path(LOG).stat().st_mode) == 0o600


@pytest.mark.parametrize("error", ["KeyError()", "BaseException('a panic')"])
def test_json_gets_an_envelope(site, error):
    done = with_a_bug(site, "list", "--json", error=error)
    answer = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (1, "")
    assert (answer["schemaVersion"], answer["ok"], answer["diagnostics"]) == (1, False, [])
    assert answer["error"]["code"] == "internal_error"
    assert answer["error"]["help"].endswith(str(site.path(LOG)))


def test_a_log_that_cannot_be_written_is_no_second_crash(site):
    site.write("~/.local/state", "A file where the folder should be.")
    done = with_a_bug(site, "list")
    assert done.returncode == 1
    assert "its log could not be written" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_mistake_of_the_users_writes_no_log(site):
    assert site.json("load", "absent")["error"]["code"] == "skill_not_found"
    assert not site.path(LOG).exists()


def test_a_bug_in_the_browser_is_logged_like_any_other(site):
    site.skill("a")
    site.env["XDG_STATE_HOME"] = str(site.path("~/.local/state"))
    program = WITH_A_BUG.format(
        method="import skillyard.ui.rows; skillyard.ui.rows.Rows.show", error="KeyError('hunter2')"
    )
    site.command = lambda *words: [sys.executable, "-c", program, *words]
    status, shown = at_terminal(site, "ui")
    assert status == 1
    assert "Skillyard failed unexpectedly (KeyError)" in shown
    assert "hunter2" not in shown
    assert "hunter2" in site.path(LOG).read_text()
