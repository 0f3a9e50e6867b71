"""Drives the real Gemini CLI."""

import json
import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

from tests.hosts.drivers.headless import Headless, all_text
from tests.hosts.drivers.opencode import TIMEOUT, HostError

BUILT_IN_AGENTS = ("codebase_investigator", "cli_help", "generalist")
MARKUP = r"--- Context from: (.*) ---|<!-- Imported from: (\S+) -->|<!-- End of import from: "


class Gemini(Headless):
    id = "gemini"
    name = "gemini"
    arguments = ("--allowed-tools", "activate_skill", "-p")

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

    def ask_again(self):
        """The text of a new first request."""
        vars(self).pop("shown", None)
        return self.shown

    def ask_at_terminal(self):
        """The text of an interactive session's first request."""
        import pty

        self.server.requests.clear()
        ours, theirs = pty.openpty()
        options = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        options |= {"cwd": self.site.cwd, "env": self.site.env, "start_new_session": True}
        deadline = time.monotonic() + TIMEOUT
        screen = b""
        with subprocess.Popen([self.program, "-i", "hello"], **options) as process:
            while not self.server.requests and time.monotonic() < deadline:
                if select.select([ours], [], [], 0.05)[0]:
                    screen += os.read(ours, 65536)
            os.killpg(process.pid, signal.SIGKILL)
        os.close(ours)
        os.close(theirs)
        if not self.server.requests:
            raise HostError(screen.decode(errors="replace"))
        self.shown = all_text(self.server.requests[0])
        return self.shown

    def ids(self):
        """What the first request holds. A hook shows by printing `HOOK-` and its id."""
        found = {
            "skill": self.catalog(None),
            "instruction": self.context_files(),
            "agent": self.subagents(),
            "hook": re.findall(r"HOOK-([\w:]+)", self.shown),
            # Where settings and an extension share a name, the host may start both in a race.
            "mcp": set(re.findall(r"provided by the tool server '(.*)':", self.shown)),
        }
        return {kind: sorted(ids) for kind, ids in found.items() if ids}

    def extensions(self):
        """The names of those that are on. A request does not name them."""
        done = self.finished("extensions", "list")
        return sorted(re.findall(r"(?m)^\u2713 (\S+)", done.stdout + done.stderr))

    def subagents(self):
        section = self.shown.partition("# Available Sub-Agents")[2].partition("Remember that")[0]
        names = re.findall(r"(?m)(?:^- |<name>)([\w-]+)(?: -> |</name>)", section)
        return [name for name in names if name not in BUILT_IN_AGENTS]

    def context_files(self):
        paths = set(filter(os.path.isfile, re.findall(r"--- File: (.*) ---", self.shown)))
        importers = []
        for start, imported in re.findall(MARKUP, self.shown):
            if start:
                importers = [start]
            elif imported:
                path = os.path.join(os.path.dirname(importers[-1]), imported)
                importers.append(os.path.normpath(path))
            else:
                importers.pop()
            paths.add(importers[-1])
        return paths
