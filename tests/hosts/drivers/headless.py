"""Claude Code, Codex and Gemini CLI: one headless run, and what its first request shows."""

import os
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from functools import cached_property
from tempfile import TemporaryDirectory

from skillyard import Workspace
from tests.hosts.drivers.opencode import TIMEOUT, HostError
from tests.hosts.install import installed, new_node_folder


def all_text(value):
    if isinstance(value, dict | list):
        return "\n".join(map(all_text, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def builtin_ids(host):
    with TemporaryDirectory() as empty:
        skills = Workspace(empty, host=host, env={"HOME": empty}).skills()
    return {skill.id for skill in skills if skill.builtin}


class Headless:
    """`offer` puts the program on the site's PATH, set up for the scripted model."""

    needs_new_node = False

    def __init__(self, site, server):
        self.site, self.server = site, server

    @classmethod
    @contextmanager
    def running(cls, site, server):
        yield cls(site, server).offer()

    def offer(self):
        folder = self.site.root.with_name(f"{self.site.root.name}-programs")
        folder.mkdir(exist_ok=True)
        self.program = folder / self.name
        words = shlex.join([str(installed(self.id)), *self.prepare()])
        self.program.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        self.program.chmod(0o755)
        tools = [os.path.dirname(shutil.which(tool)) for tool in ("node", "git")]
        first = [str(folder), new_node_folder()] if self.needs_new_node else [str(folder)]
        self.site.env["PATH"] = os.pathsep.join([*first, self.site.env["PATH"], *tools])
        self.site.env["TMPDIR"] = str(folder)
        return self

    def run(self, *arguments):
        """The output of one of the host's own commands, such as `plugin add`."""
        return self.finished(*arguments).stdout

    def finished(self, *arguments):
        options = {"cwd": self.site.cwd, "env": self.site.env, "stdin": subprocess.DEVNULL}
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, **options)
        if done.returncode:
            raise HostError(done.stdout + done.stderr)
        return done

    def turn(self, *script):
        self.server.requests.clear()
        self.server.script[:] = script
        options = {"cwd": self.site.cwd, "env": self.site.env, "stdin": subprocess.DEVNULL}
        command = [self.program, *self.arguments, "hello"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, **options)
        if not self.server.requests:
            raise HostError(done.stdout + done.stderr)
        return self.server.requests

    @cached_property
    def shown(self):
        request = self.turn()[0]
        first = [request.get(key) for key in ("system", "instructions", "systemInstruction")]
        return all_text([first, {k: v for k, v in request.items() if v not in first}])

    def catalog(self, agent):
        return [id for id, *_ in self.entries()]

    def skills(self):
        skills = {}
        for id, description, location in self.located():
            if id in skills:
                skills[id].setdefault("also", []).append(location)
            else:
                skills[id] = {"description": description, "location": location}
        return skills

    def located(self):
        return self.entries()

    def instructions(self):
        """The files whose `MARK-` word reaches the model."""
        marks = {
            mark: str(path)
            for path, data in self.site.contents().items()
            if path.suffix == ".md"
            for mark in re.findall(r"MARK-[\w-]+", data.decode(errors="replace"))
        }
        return list(dict.fromkeys(marks[m] for m in re.findall(r"MARK-[\w-]+", self.shown)))
