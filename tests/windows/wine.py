"""Runs pytest in Windows' CPython under Wine: `python -m tests.windows.wine [ARGUMENT...]`."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.windows import portable
from tests.windows.install import FOLDER, PYTHON, ROOT

# Far more than any step needs, so that only a hang reaches it.
_MOST_SECONDS = 1200
_USUAL = ("-n", "2", *portable.arguments())


class Wine:
    """A fresh prefix in `folder`, with none of this machine's variables but PATH."""

    def __init__(self, folder):
        self._variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # Otherwise Wine offers to download .NET and a browser, and a crash awaits a debugger.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
        }

    def __enter__(self):
        # The first program makes the prefix. `wineboot` would then start its services twice.
        self.run("wine", "winecfg", "-v", "win10")
        return self

    def __exit__(self, *_):
        self._stop()

    def _stop(self):
        # This ends only the processes of this prefix.
        subprocess.run(["wineserver", "--kill"], env=self._variables)
        subprocess.run(["wineserver", "--wait"], env=self._variables)

    def run(self, *command):
        # The first process starts Wine's services, which would hold a pipe open.
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(command, env=self._variables, check=True, timeout=_MOST_SECONDS, **quiet)

    def python(self, *arguments):
        """Windows' Python cannot start with a Linux file as its output, so it gets a pipe."""
        with subprocess.Popen(
            ["wine", PYTHON, *arguments],
            cwd=ROOT,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            watchdog = threading.Timer(_MOST_SECONDS, self._stop)
            watchdog.daemon = True
            watchdog.start()
            for line in process.stdout:
                print(line.decode(errors="replace").rstrip(), flush=True)
        watchdog.cancel()
        if process.returncode:
            sys.exit(process.returncode)


def install_skillyard(wine, folder):
    """From its wheel and by Windows' own pip, which makes `skillyard.exe` as it does for a user."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    [pip] = FOLDER.glob("Lib/ensurepip/_bundled/pip-*.whl")
    options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--force-reinstall"]
    wine.python(f"Z:{pip}/pip", "install", *options, "--no-warn-script-location", f"Z:{wheel}")


def main(arguments):
    with tempfile.TemporaryDirectory() as folder, Wine(Path(folder)) as wine:
        install_skillyard(wine, Path(folder))
        wine.python(
            "-m", "pytest", "-p", "no:cacheprovider", "-q", "--color=no", *(arguments or _USUAL)
        )


if __name__ == "__main__":
    main(sys.argv[1:])
