"""Drives the real Claude Code."""

import re

from tests.hosts.drivers.headless import Headless, all_text, builtin_ids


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
