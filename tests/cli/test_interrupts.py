"""Ctrl-C, sent by the process to itself at an exact moment, or from outside while it waits."""

import signal
import subprocess
import sys

import pytest

# A shell shows both as 130: the process exits with that status, or lets the signal end it.
INTERRUPTED = (130, -signal.SIGINT)
PROGRAM = """
import os, sys
from skillyard.cli.main import run
def ctrl_c():
    os.kill(os.getpid(), 2)
    while True:
        pass
def at_import(name, action):
    sys.addaudithook(lambda event, about: event == "import" and about[0] == name and action())
{plan}
run()
"""
IN_A_FINALIZER = """
class Garbage:
    def __del__(self):
        ctrl_c()
def collect():
    Garbage()
    while True:
        pass
at_import("skillyard.workspace", collect)
"""
# Python 3.11 turns this one into a RuntimeError.
IN_A_CLASS_BODY = """
class Field:
    def __set_name__(self, owner, name):
        ctrl_c()
at_import("skillyard.workspace", lambda: type("Record", (), {"field": Field()}))
"""
IN_A_TASK_GROUP = """
def fail():
    raise BaseExceptionGroup("tasks", [KeyboardInterrupt(), ValueError()])
at_import("skillyard.workspace", fail)
"""
AT_EXIT = "import atexit; atexit.register(ctrl_c)"


def python(site, program, *words):
    command = [sys.executable, "-c", program, *words]
    return subprocess.run(
        command, cwd=site.cwd, env=site.env, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize(
    "plan",
    [
        'at_import("gc", ctrl_c)',
        'at_import("skillyard.cli.interrupts", ctrl_c)',
        'at_import("argparse", ctrl_c)',
        'at_import("skillyard.workspace", ctrl_c)',
        pytest.param(IN_A_FINALIZER, id="finalizer"),
        pytest.param(IN_A_CLASS_BODY, id="class body"),
        pytest.param(IN_A_TASK_GROUP, id="task group"),
        AT_EXIT,
    ],
)
@pytest.mark.unmeasured
def test_ctrl_c_ends_the_command_in_silence(site, plan):
    done = python(site, PROGRAM.format(plan=plan), "list")
    assert done.stderr == ""
    assert done.returncode in INTERRUPTED


def test_nothing_else_is_imported_before_the_command_is_ready_for_ctrl_c(site):
    program = """
import os, sys
before = set(sys.modules)
import skillyard.cli.main
print(*sorted(sys.modules.keys() - before))
"""
    assert python(site, program).stdout == "skillyard skillyard.cli skillyard.cli.main\n"


def test_the_library_leaves_signals_and_hooks_alone(site):
    program = """
import signal, sys
def state():
    return [*map(signal.getsignal, signal.valid_signals()), sys.excepthook, sys.unraisablehook]
before = state()
from skillyard import *
Workspace().skills()
print(state() == before)
"""
    assert python(site, program).stdout == "True\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("words", "line"),
    [
        (["search", "-"], "a query"),
        (["serve"], '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'),
    ],
)
def test_one_signal_ends_a_command_that_waits_for_input(site, words, line, number):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(site.command(*words), cwd=site.cwd, env=site.env, **pipes) as process:
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(number)
        assert process.wait(timeout=20) == 130
        assert process.stderr.read() == b""
