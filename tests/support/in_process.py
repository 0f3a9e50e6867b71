"""The command inside the tests' own process, for where starting another takes seconds."""

import contextlib
import io
import os
import subprocess
import sys
from unittest import mock

from skillyard.cli.main import main


def run_in_process(command, cwd, env, given):
    """Like `subprocess.run`, for a command that leaves the process's own state alone."""
    stdin = io.TextIOWrapper(io.BytesIO(given.encode()))
    stdout = io.TextIOWrapper(io.BytesIO())
    stderr = io.TextIOWrapper(io.BytesIO())
    with (
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, env, clear=True),
        mock.patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr),
    ):
        try:
            status = main(command[1:])
        except SystemExit as ending:
            status = ending.code
    return subprocess.CompletedProcess(command, status, _text_of(stdout), _text_of(stderr))


def _text_of(stream):
    stream.seek(0)
    return stream.read()
