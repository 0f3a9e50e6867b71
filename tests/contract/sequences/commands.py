"""The writers, as strategies, and two ways to run one: to its end, or into a kill."""

import io
import json
import os
import signal
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from hypothesis import strategies as st

from skillyard.cli.main import main
from tests.support.kills import before_step, die

# Stands for the source's URL, which differs from run to run.
UPSTREAM = "UPSTREAM"
skills = st.sampled_from(["a", "b"])
own_skills = st.sampled_from(["mine", "b"])
_ids = st.sampled_from(["a", "b", "a", "mine", "a-renamed"])
_items = st.sampled_from(["a", "b", "commands/ship.md", "instructions/upstream"])


class Outcome(NamedTuple):
    was_killed: bool
    said: str


def _line(*parts):
    """A command line from fixed words and strategies. An empty word is left out."""
    words = st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts))
    return words.map(lambda line: " ".join(line).split())


def _maybe(option):
    return st.sampled_from(["", "", option])


_sources = st.sampled_from([UPSTREAM, f"{UPSTREAM}@a", "../upstream@b"])
installers = st.one_of(
    _line("remove", _items),
    _line("update --yes", _maybe("--global")),
    _line("add", _sources, "--yes", _maybe("--ask"), _maybe("--global")),
    _line("install"),
    _line("rollback", _items),
)
other_writers = st.one_of(
    _line("sync"),
    _line("publish .agents/skills --out site"),
    _line("disable", _ids, _maybe("--project"), _maybe("--effect ask")),
    _line("enable", _ids, _maybe("--project")),
    _line("connect", _maybe("--remove")),
    _line("new", own_skills, _maybe("--ask")),
    _line("check --fix"),
)


def run(site, words):
    """Run the command line in this process, which spares each step Python's start."""
    _, *arguments = site.command(*words, "--json")
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    errors = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with (
        chdir(site.cwd),
        patch.dict(os.environ, site.env, clear=True),
        redirect_stdout(output),
        redirect_stderr(errors),
    ):
        main(arguments)
    said = output.buffer.getvalue().decode()
    error = json.loads(said).get("error") or {}
    assert error.get("code") not in ("internal_error", "system", "usage"), said
    # The paths in it end at a space.
    return Outcome(False, said.replace('"', " "))


def run_into_a_kill(site, words, step):
    """Run it in a child that is killed before that step, if it has so many."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            before_step(die, count=step)
            os.write(writing, run(site, words).said.encode())
            status = 0
        except BaseException as error:
            os.write(writing, repr(error).encode())
        finally:
            os._exit(status)
    os.close(writing)
    with open(reading, encoding="utf-8") as pipe:
        said = pipe.read()
    _, status = os.waitpid(child, 0)
    code = os.waitstatus_to_exitcode(status)
    assert code in (0, -signal.SIGKILL), said
    return Outcome(code != 0, said)
