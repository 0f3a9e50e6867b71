"""Runs the command at a real terminal."""

import os
import subprocess


def at_terminal(site, *arguments, typed=""):
    """The exit status, and all that the terminal showed."""
    import pty

    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen(site.command(*arguments), cwd=site.cwd, env=site.env, **streams)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:
        pass  # Linux reports the end of a terminal as an error.
    os.close(ours)
    return process.wait(), shown.decode()
