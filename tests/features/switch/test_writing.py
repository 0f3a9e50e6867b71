"""Whatever happens during a write, the config stays whole."""

import json
import stat
import subprocess
import sys

import pytest

from skillyard import SkillyardError, disable
from skillyard.system.writing import swap_text

GLOBAL = "~/.config/opencode/opencode.json"
TEXT = '{\n  "permission": {"skill": "ask"}\n}\n'
KILLED_AT_STEP = """
import os, sys
from skillyard.cli.main import main
steps = int(sys.argv.pop(1))
def count(event, arguments):
    global steps
    if event in ("os.rename", "os.remove", "os.chmod") or (event == "open" and arguments[1] == "x"):
        if ".cache" not in str(arguments[0]) and (steps := steps - 1) < 0:
            os._exit(9)
sys.addaudithook(count)
main(sys.argv[1:])
"""


def killed_at(site, step, *words):
    command = [sys.executable, "-c", KILLED_AT_STEP, str(step), *site.command(*words)[1:]]
    return subprocess.run(command, cwd=site.cwd, env=site.env, capture_output=True).returncode == 9


def test_twenty_writers_at_once(site):
    path, ids = site.write(GLOBAL, TEXT), [f"s{number}" for number in range(20)]
    for id in ids:
        site.skill(id)

    def all_at_once(verb):
        options = {"cwd": site.cwd, "env": site.env, "stdout": subprocess.DEVNULL}
        writers = [subprocess.Popen(site.command(verb, id), **options) for id in ids]
        assert [writer.wait() for writer in writers] == [0] * 20

    all_at_once("disable")
    rules = json.loads(path.read_text())["permission"]
    assert rules == {"skill": "ask", "skil?": dict.fromkeys(ids, "deny")}
    all_at_once("enable")
    assert path.read_text() == TEXT


@pytest.mark.parametrize("verb", ["disable", "enable"])
def test_a_kill_at_each_step(site, verb):
    path = site.write(GLOBAL, TEXT)
    site.run("disable", "a")
    disabled, step = path.read_text(), 0
    while True:
        site.run("enable" if verb == "disable" else "disable", "a")
        if not killed_at(site, step := step + 1, verb, "a"):
            break
        assert path.read_text() in (TEXT, disabled)
        site.run("enable", "a")
        assert path.read_text() == TEXT
    assert step > 5


def test_a_link_and_a_mode_survive_and_the_one_backup_is_private(site):
    target = site.write("~/dotfiles/opencode.json", TEXT)
    target.chmod(0o640)
    link = site.link(GLOBAL, target)
    site.run("disable", "a")
    between = target.read_text()
    site.run("disable", "b")
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o640
    [backup] = site.path("~/.local/state/skillyard/backups").iterdir()
    assert (backup.read_text(), stat.S_IMODE(backup.stat().st_mode)) == (between, 0o600)


def test_a_read_only_file(site):
    path = site.write(GLOBAL, TEXT)
    path.chmod(0o444)
    assert site.json("disable", "a")["error"]["code"] == "read_only"
    assert path.read_text() == TEXT


@pytest.mark.parametrize("room", [0, 2000, len(TEXT) + 2010])
@pytest.mark.unmeasured
def test_a_full_disk(site, room):
    resource = pytest.importorskip("resource")
    path = site.write(GLOBAL, TEXT + " " * 2000)
    before = site.contents()
    answer = site.json(
        "disable", "a", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "too large" in answer["error"]["message"]
    assert site.contents() == before and list(path.parent.iterdir()) == [path]


def test_an_edit_made_meanwhile_is_never_overwritten(site):
    path = site.write(GLOBAL, "theirs")
    with pytest.raises(SkillyardError, match="changed this file meanwhile"):
        swap_text(str(path), "what we read", "ours")
    assert path.read_text() == "theirs"


def deaf_host(site, first=""):
    """A stand-in for a host that never picks a change up, which the real one cannot be made to."""
    rules = '{"permission": [{"permission": "*", "pattern": "*", "action": "allow"}]}'
    program = site.write(
        "/node_modules/opencode-ai/bin/opencode", f"#!/bin/sh\n{first}\necho '{rules}'"
    )
    program.chmod(0o755)
    site.env["PATH"] += f":{program.parent}"


def test_rollback_restores_absence(site):
    deaf_host(site)
    before = site.contents()
    with pytest.raises(SkillyardError, match=r"did not pick up.*rolled back"):
        disable(site.workspace(), "a")
    assert site.contents() == before


def test_rollback_keeps_an_edit_made_while_the_host_was_asked(site):
    path = site.write(GLOBAL, TEXT)
    deaf_host(site, f"echo '// theirs' >> {path}")
    assert site.json("disable", "a")["error"]["code"] == "verification_failed"
    assert path.read_text() == f"{TEXT}// theirs\n"


def test_format_1_of_the_rule_records_is_read(site):
    path = site.write(GLOBAL, '{"permission": {"skill": {"*": "ask", "a": "deny"}}}')
    keys = ["permission", "skill"]
    note = {
        "rules": {"a": {"keys": keys}},
        "scaffolds": [{"keys": keys, "was": '"ask"', "left": '{"*": "ask"}'}],
    }
    site.write("~/.local/state/skillyard/rules.json", {"version": 1, "files": {str(path): note}})
    site.run("enable", "a")
    assert path.read_text() == '{"permission": {"skill": "ask"}}'
