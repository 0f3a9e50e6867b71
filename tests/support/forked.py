"""The command in a process of its own that starts at once, and can be stopped at a chosen step."""

import json
import multiprocessing
import os
import pkgutil
import sys
import tempfile

import skillyard
from skillyard.cli.main import main
from tests.support.kills import before_step

KILLED = 9
_MODULES = [module.name for module in pkgutil.walk_packages(skillyard.__path__, "skillyard.")]
_LAYERS = ("cli", "core", "features", "formats", "hosts", "system")
_PRELOADED = [
    __name__,
    "tests.support.site",
    *(name for name in _MODULES if name.split(".")[1] in _LAYERS),
]

if "forkserver" in multiprocessing.get_all_start_methods():
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload(_PRELOADED)
else:
    _PROCESSES = multiprocessing.get_context("spawn")


def die():
    os._exit(KILLED)


def run_forked(site, verb, *arguments, at_step=None, action=die):
    """The JSON answer, or None if the process died. `action` is called just before that step."""
    words = site.command(verb, "--json", *arguments)[1:]
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_run, args=(site, words, at_step, action, sender))
    process.start()
    sender.close()
    try:
        return json.loads(receiver.recv())
    except EOFError:
        process.join()
        assert process.exitcode == KILLED
        return None
    finally:
        process.join()


def _run(site, words, at_step, action, sender):
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        os.environ.clear()
        os.environ.update(site.env)
        os.chdir(site.cwd)
        if at_step is not None:
            before_step(action, count=at_step + 1)
        os.dup2(output.fileno(), sys.stdout.fileno())
        main(words)
        output.seek(0)
        sender.send(output.read())
