"""Drives the real pi."""

import html
import json
import re
from pathlib import Path

from tests.hosts.drivers.headless import Headless
from tests.hosts.install import FOLDER

ENTRY = r"(?s)<name>(.*?)</name>\s+<description>(.*?)</description>\s+<location>(.*?)</location>"
NOTING = """import { writeFileSync } from "node:fs"
export default (pi) => pi.on("before_agent_start", () => {
  writeFileSync(LOG, JSON.stringify(pi.getCommands()))
})
"""


class Pi(Headless):
    id = "pi"
    name = "pi"
    needs_new_node = True

    def prepare(self):
        """The scripted model is the only one, so the host picks it."""
        folder = Path(self.site.env.get("PI_CODING_AGENT_DIR", self.site.home / ".pi/agent"))
        provider = {"baseUrl": f"{self.server.url}/v1", "api": "openai-completions", "apiKey": "x"}
        provider["models"] = [{"id": "mock"}]
        self.site.write(folder / "models.json", {"providers": {"mock": provider}})
        self.site.env["PI_OFFLINE"] = "1"
        self.site.env["NODE_COMPILE_CACHE"] = str(FOLDER / "compiled")  # It halves each start.
        return []

    def load(self, id):
        return "read", {"path": f".agents/skills/{id}/SKILL.md"}

    def ask_again(self):
        """The text of a new first request."""
        vars(self).pop("shown", None)
        return self.shown

    def entries(self):
        listing = self.shown.partition("<available_skills>")[2]
        found = re.findall(ENTRY, listing.partition("</available_skills>")[0])
        return [(html.unescape(id), text, html.unescape(path)) for id, text, path in found]

    def commands(self):
        """The prompt templates and skills that the user can type."""
        typed = (each for each in self.registered() if each["source"] != "extension")
        # Of two that share a name, the first answers.
        return {each["name"]: {"description": each["description"]} for each in reversed([*typed])}

    def extensions(self):
        """The files of those that registered a command."""
        paths = (c["sourceInfo"]["path"] for c in self.registered() if c["source"] == "extension")
        return sorted(path for path in paths if not path.startswith("builtin:"))

    def servers(self):
        return sorted(set(re.findall(r"(?m)^(?:- )?mcp__([a-z0-9]+)", self.shown)))

    def registered(self):
        """The commands at the time of the first request, which an extension of ours notes."""
        assert self.shown
        return json.loads(self.program.with_name("commands.json").read_bytes())

    def turn(self, *script):
        log = json.dumps(str(self.program.with_name("commands.json")))
        extension = self.program.with_name("noting.js")
        extension.write_text(NOTING.replace("LOG", log))
        self.arguments = ("--extension", extension, "-p")
        return super().turn(*script)

    def expansion(self, name, words):
        self.server.requests.clear()
        self.run("-p", f"/{name} {words}")
        return {"text": self.server.sent("user")[0]}

    def added_characters(self):
        """The length of the system prompt without the host's own parts."""
        assert self.shown
        prompt = self.server.requests[0]["messages"][0]["content"].partition("<model>\n")[0]
        own, end, added = prompt.partition("</docs>\n\n")
        return len(added) if end else len(own) - len("\n\n")
