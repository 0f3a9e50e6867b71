"""Drives the real Copilot CLI."""

import html
import json
import os
import re
import select
import signal
import subprocess
import time

from tests.hosts.drivers.headless import Headless
from tests.hosts.drivers.opencode import TIMEOUT, HostError
from tests.hosts.install import installed
from tests.support.loopback import text_of

BUILT_IN_AGENTS = 6
BUILT_IN_SKILLS = ("customize-cloud-agent", "github-pr-media")
ENTRY = r"<name>(.*)</name>\n  <description>((?s:.*?))</description>\n  <location>(.*)</"


class Copilot(Headless):
    id = "copilot"
    name = "copilot"
    arguments = ("-p",)

    def prepare(self):
        self.site.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.server.url}/v1",
            "COPILOT_MODEL": "mock",
            # The program unpacks itself at its first start, which takes seconds.
            "COPILOT_CACHE_HOME": str(installed(self.id).with_name("unpacked")),
        }
        return []

    def load(self, id):
        return "skill", {"skill": id}

    def listing(self):
        return self.shown.partition("<available_skills>\n")[2].partition("</available_skills>")[0]

    def descriptions(self):
        """By id, in the catalog's order. None for a skill that is only named."""
        entries, _, names = self.listing().partition(
            "Additional skills available (invoke by name): "
        )
        described = {id: html.unescape(text) for id, text, _ in re.findall(ENTRY, entries)}
        return described | dict.fromkeys(
            filter(None, re.sub(r"\.\.\. and \d+ more$", "", names.strip()).split(", "))
        )

    def entries(self):
        """The catalog does not say where a skill lies, so the host's own list is asked too."""
        done = self.finished("skill", "list", "--json")
        listed = {skill["name"]: skill for skill in json.loads(done.stdout)}
        return sorted(
            (id, text and html.escape(text), _file_of(listed[id]))
            for id, text in self.descriptions().items()
            if listed[id]["source"] != "builtin"
        )

    def tools(self):
        assert self.shown
        return {t["function"]["name"]: t["function"] for t in self.server.requests[0]["tools"]}

    def subagents(self):
        names = self.tools()["task"]["parameters"]["properties"]["agent_type"]["enum"]
        return names[BUILT_IN_AGENTS:]

    def typed(self, line):
        """The message that a line typed at a terminal becomes. `-p` expands no command."""
        import pty

        self.server.requests.clear()
        ours, theirs = pty.openpty()
        options = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        variables = {**self.site.env, "TERM": "xterm", "COPILOT_ALLOW_ALL": "true"}
        options |= {"cwd": self.site.cwd, "env": variables, "start_new_session": True}
        deadline = time.monotonic() + TIMEOUT
        screen = b""
        with subprocess.Popen([self.program, "-i", line], **options) as process:
            while not self.server.requests and time.monotonic() < deadline:
                if select.select([ours], [], [], 0.05)[0]:
                    screen += os.read(ours, 65536)
            os.killpg(process.pid, signal.SIGKILL)
        os.close(ours)
        os.close(theirs)
        if not self.server.requests:
            raise HostError(screen.decode(errors="replace"))
        return text_of(self.server.requests[0]["messages"][-1])


def _file_of(skill):
    """None for a command, of which the host gives only the folder."""
    path = os.path.join(skill["path"], "SKILL.md")
    return path if os.path.isfile(path) else None
