"""Runs the command at a real terminal."""

import os
import subprocess


def at_terminal(site, *arguments, typed="", answers=(), columns=0):
    """The exit status, and all that the terminal showed.

    Each of `answers` is a text to wait for, and the keys to type then.
    """
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (0, columns))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen(site.command(*arguments), cwd=site.cwd, env=site.env, **streams)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    waiting = list(answers)
    answered = 0
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
            if waiting and waiting[0][0].encode() in shown[answered:]:
                os.write(ours, waiting.pop(0)[1].encode())
                answered = len(shown)
    except OSError:
        pass  # Linux reports the end of a terminal as an error.
    os.close(ours)
    return process.wait(), shown.decode()
