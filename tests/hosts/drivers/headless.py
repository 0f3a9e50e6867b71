"""Claude Code, Codex and Gemini CLI: one headless run, and what its first request shows."""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from skillyard import Workspace
from tests.hosts.drivers.opencode import TIMEOUT, HostError
from tests.hosts.install import installed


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
        self.site.env["PATH"] = os.pathsep.join([str(folder), self.site.env["PATH"], *tools])
        self.site.env["TMPDIR"] = str(folder)
        return self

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


class ClaudeCode(Headless):
    id, name, arguments = "claude-code", "claude", ("-p",)

    def prepare(self):
        self.site.env |= {"ANTHROPIC_BASE_URL": self.server.url, "ANTHROPIC_API_KEY": "unused"}
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"]
        self.site.env |= dict.fromkeys(quiet, "1")
        return []

    def load(self, id):
        return "Skill", {"skill": id}

    def listing(self):
        return re.split("\n\n|\n</system", self.shown.partition("with the Skill tool:\n\n")[2])[0]

    def entries(self):
        own = {path.parent.name for path in self.site.contents()}
        built_in = builtin_ids(self.id) - own
        rows = (row.partition(": ") for row in f"\n{self.listing()}".split("\n- ")[1:])
        found = [
            (re.sub(r" \(\S+\)$", "", id), text if colon else None) for id, colon, text in rows
        ]
        return [entry for entry in found if entry[0] not in built_in]

    def located(self):
        """Only a load shows where a skill is."""
        entries = self.entries()
        requests = self.turn(*([self.load(id)] for id, _ in entries))
        seen = 0
        for (id, description), request in zip(entries, requests[1:], strict=True):
            folders = re.findall(
                "Base directory for this skill: (.*)", all_text(request["messages"])
            )
            yield id, description, f"{folders[-1]}/SKILL.md" if len(folders) > seen else None
            seen = len(folders)


class Codex(Headless):
    id, name, arguments = "codex", "codex", ("exec", "--skip-git-repo-check")

    def prepare(self):
        settings = [
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{self.server.url}/v1"}}',
            *(
                f"{k}=false"
                for k in ("analytics.enabled", "check_for_update_on_startup", "features.plugins")
            ),
        ]
        return [word for setting in settings for word in ("-c", setting)]

    def load(self, id):
        return "exec_command", {"cmd": f"cat .agents/skills/{id}/SKILL.md"}

    def listing(self):
        return self.shown.partition("<skills_instructions>")[2].partition("</skills_instructions>")[
            0
        ]

    def entries(self):
        roots = dict(re.findall(r"(?m)^- `(r\d+)` = `(.*)`$", self.listing()))
        for id, text, path in re.findall(
            r"(?m)^- (.+?): (?:(.*) )?\(file: (.*)\)$", self.listing()
        ):
            root, _, rest = path.partition("/")
            if "/.system/" not in (location := f"{roots.get(root, root)}/{rest}"):
                yield id, text or None, location


class Gemini(Headless):
    id, name, arguments = "gemini", "gemini", ("--allowed-tools", "activate_skill", "-p")

    def prepare(self):
        """Only a settings file can choose the way to sign in."""
        path = Path(self.site.env.get("GEMINI_CLI_HOME", self.site.home), ".gemini/settings.json")
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
        self.site.write(path, {**settings, "privacy": {"usageStatisticsEnabled": False}})
        self.site.env |= {"GOOGLE_GEMINI_BASE_URL": self.server.url, "GEMINI_API_KEY": "unused"}
        self.site.env |= {"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_MODEL": "gemini-2.5-pro"}
        return []

    def load(self, id):
        return "activate_skill", {"name": id}

    def listing(self):
        return self.shown.partition("<available_skills>")[2].partition("</available_skills>")[0]

    def entries(self):
        entry = r"<name>(.*)</name>\s+<description>((?s:.*?))</description>\s+<location>(.*)</"
        found = re.findall(entry, self.listing())
        return sorted(item for item in found if item[2].startswith(str(self.site.root)))
