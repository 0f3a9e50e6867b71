"""Kills a process for real, just before one of its steps on the disk."""

import os
import signal
import subprocess
import sys

# What a later process can see of a change. A new file counts once it is renamed into place.
_STEPS = ("os.rename", "os.remove", "os.rmdir")


def before_step(action, path_end="", count=1):
    """Call `action` before this process's `count`th rename or deletion of a path that ends so."""
    left = count

    def hook(event, arguments):
        nonlocal left
        if event not in _STEPS:
            return
        path = os.fsdecode(arguments[1] if event == "os.rename" else arguments[0])
        # A relative path is one in a scratch folder that `rmtree` is clearing.
        if os.path.isabs(path) and path.endswith(path_end) and "/.cache/" not in path:
            left -= 1
            if left == 0:
                action()

    sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def pause():
    print("paused", flush=True)
    sys.stdin.readline()


def start(site, action, path_end, *arguments, count=1):
    """Start the real command. It will `die` or `pause` before it replaces or deletes that path."""
    _, *words = site.command(*arguments)
    command = [sys.executable, "-P", __file__, action, path_end, str(count), *words]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=site.cwd, env=site.env, text=True, **pipes)


def kill_before(site, path_end, *arguments, count=1):
    with start(site, "die", path_end, *arguments, count=count) as process:
        output = process.communicate()
    assert process.returncode == -signal.SIGKILL, output


if __name__ == "__main__":
    from skillyard.cli.main import main

    _, action, path_end, count, *arguments = sys.argv
    before_step({"die": die, "pause": pause}[action], path_end, int(count))
    sys.exit(main(arguments))
