"""Drives the real Claude Code."""

import json
import re

from tests.hosts.drivers.headless import Headless, all_text, builtin_ids

# One entry, which may span lines: `- NAME: DESCRIPTION (Tools: A, B)`.
SUBAGENT = r"(?s)\n- (?P<id>[^\n]*?): .*?\(Tools: [^\n]*\)(?=\n- |$)"
BUILT_IN_SUBAGENTS = {"claude", "Explore", "general-purpose", "Plan", "statusline-setup"}


class ClaudeCode(Headless):
    id = "claude-code"
    name = "claude"
    arguments = ("-p",)

    def prepare(self):
        self.site.env |= {"ANTHROPIC_BASE_URL": self.server.url, "ANTHROPIC_API_KEY": "unused"}
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"]
        self.site.env |= dict.fromkeys(quiet, "1")
        return []

    def load(self, id):
        return "Skill", {"skill": id}

    def afresh(self):
        """Forget the last request, so that the next question starts the host again."""
        vars(self).pop("shown", None)
        return self

    def plugins(self):
        """Whether each plugin that the host lists is enabled."""
        rows = json.loads(self.run("plugin", "list", "--json"))
        return {row["id"]: row["enabled"] for row in rows if not row["id"].endswith("@builtin")}

    def subagents(self):
        """The entry of each subagent that is not built in."""
        after_heading = self.shown.partition("for the Agent tool:")[2]
        listing = after_heading.partition("\n\nWhen you launch")[0]
        entries = {found["id"]: f"{found[0][1:]}\n" for found in re.finditer(SUBAGENT, listing)}
        return {id: entry for id, entry in entries.items() if id not in BUILT_IN_SUBAGENTS}

    def servers(self):
        """The servers that have tools in the request, spelled as in the tools' names."""
        return set(re.findall(r"(?m)^mcp__(\S+)__\S+$", self.shown))

    def listing(self):
        return re.split("\n\n|\n</system", self.shown.partition("with the Skill tool:\n\n")[2])[0]

    def entries(self):
        files = self.site.contents()
        own = {path.parent.name for path in files if path.parent.parent.match(".claude/skills")}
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
