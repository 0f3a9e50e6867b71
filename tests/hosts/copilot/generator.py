"""Seeded random set-ups, in which few names meet in many places."""

import shutil
from random import Random

from tests.hosts.copilot import building
from tests.hosts.copilot.building import SETTINGS, STATE, markdown, update
from tests.hosts.copilot.scenes import INSTRUCTION_NAMES, RULE_FIELDS

NAMES = ["deploy", "review", "Notes", "a-b", "a.b", "zip", "github-pr-media"]
FOLDERS = ["/repo", "/repo/app", "/repo/app/web"]
SKILL_FIELDS = [
    *[""] * 8,
    *("disable-model-invocation: true", "user-invocable: false", "argument-hint: [file]"),
    *("allowed-tools: [Read]", "metadata:\n  a: 1", "note: a: b"),
]
AGENT_FIELDS = [*[""] * 4, "tools: Read, Grep", "infer: false", "model: 4", "name: Reviewer"]
PROJECT_SETTINGS = [
    *(".claude/settings.json", ".claude/settings.local.json"),
    *(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
]


class Generator:
    def __init__(self, site, seed):
        self.site = site
        self.random = Random(seed)
        self.marks = 0
        self.plugin_ids = []

    def build(self):
        self.site.cwd = self.site.path(self.random.choice(FOLDERS))
        if self.chance(0.15):
            shutil.rmtree(self.site.path("/repo/.git"))
        if self.chance(0.7):
            building.trust(self.site, self.random.choice(["/repo", "/repo", "/repo/app"]))
        if self.chance(0.5):
            self.site.env["SKILL_CHAR_BUDGET"] = str(self.random.randrange(100, 2500))
        for folder in FOLDERS:
            self.project_folder(folder)
        self.users_own()
        self.plugins()
        self.settings()

    def chance(self, odds):
        return self.random.random() < odds

    def some(self, choices, most=2):
        return self.random.sample(choices, self.random.randint(0, min(most, len(choices))))

    def mark(self):
        self.marks += 1
        return f"m{self.marks}"

    def skills(self, root):
        for name in self.some(NAMES, 3):
            folder = self.random.choice([name, name, f"group/{name}", self.mark()])
            description = self.mark() + " <é> 😀" * self.random.randrange(12)
            fields = f"name: {name}\ndescription: {description}\n{self.random.choice(SKILL_FIELDS)}"
            self.site.write(f"{root}/{folder}/SKILL.md", markdown(fields))

    def commands(self, folder):
        for name in self.some([*NAMES, "go", "Ship"]):
            fields = self.random.choice(SKILL_FIELDS)
            text = markdown(fields, self.mark()) if fields else self.mark()
            self.site.write(f"{folder}/{name}.md", text)

    def agents(self, folder):
        for name in self.some(NAMES[:3]):
            fields = f"description: {self.mark()}\n{self.random.choice(AGENT_FIELDS)}"
            ending = self.random.choice([".md", ".agent.md"])
            self.site.write(f"{folder}/{name}{ending}", markdown(fields))

    def servers(self, path):
        if self.chance(0.3):
            servers = {name: building.server(self.mark()) for name in self.some(["db", "web"])}
            self.site.write(path, {"mcpServers": servers})

    def hooks(self):
        if self.chance(0.5):
            return building.claude_hooks(self.mark())
        event = self.random.choice(["sessionStart", "sessionStart", "agentStop"])
        return building.hooks(building.hook(self.mark()), event=event)

    def instructions(self, folder):
        for name in self.some(INSTRUCTION_NAMES.split(), 4):
            text = f"MARK-{self.mark()}\n" + "Some words.\n" * self.random.randrange(30)
            if self.chance(0.3):
                text += self.random.choice(["@AGENTS.md", "See @docs/more.md.", "@../CLAUDE.md"])
            if "instructions/" in name or "rules/" in name:
                text = markdown(self.random.choice(RULE_FIELDS), text)
            elif self.chance(0.2):
                text = "MARK-same\n"
            self.site.write(f"{folder}/{name}", text)
        self.site.write(f"{folder}/docs/more.md", f"MARK-{self.mark()}\n")

    def project_folder(self, folder):
        for tool in self.some([".github", ".agents", ".claude"], 3):
            self.skills(f"{folder}/{tool}/skills")
            self.agents(f"{folder}/{tool}/agents")
            self.commands(f"{folder}/{tool}/commands")
        self.instructions(folder)
        self.servers(f"{folder}/.mcp.json")
        self.servers(f"{folder}/.github/mcp.json")
        if self.chance(0.4):
            self.site.write(f"{folder}/.github/hooks/h.json", self.hooks())

    def users_own(self):
        for root in ("~/.copilot/skills", "~/.agents/skills", "~/.claude/skills", "/added"):
            self.skills(root)
        self.agents("~/.copilot/agents")
        self.instructions("~/.copilot")
        self.servers("~/.copilot/mcp-config.json")

    def plugins(self):
        folders = []
        live = self.some(["kit", "box"])
        if live:
            building.switch_on(self.site, "/market", *live)
            folders += [f"/market/{name}" for name in live]
            self.plugin_ids += [f"{name}@market" for name in live]
        entries = []
        for name, market in self.some([("direct", ""), ("far", "remote")]):
            folder, entry = building.copied(self.site, name, market)
            entries.append(entry)
            folders.append(folder)
            if market:
                self.plugin_ids.append(f"{name}@{market}")
        update(self.site, STATE, installedPlugins=entries)
        for folder in folders:
            self.site.write(f"{folder}/hooks/hooks.json", self.hooks())
            self.skills(f"{folder}/skills")
            self.commands(f"{folder}/commands")
            self.agents(f"{folder}/agents")
            self.servers(f"{folder}/.mcp.json")
            if self.chance(0.3):
                rule = markdown("description: d\nalwaysApply: true", f"MARK-{self.mark()}")
                self.site.write(f"{folder}/rules/r.mdc", rule)

    def settings(self):
        update(
            self.site,
            SETTINGS,
            disabledSkills=self.some(NAMES),
            skillDirectories=[str(self.site.path("/added"))],
            subagents={"disabledSubagents": self.some(["deploy", "Reviewer", "kit:review"], 1)},
            enabledPlugins={id: self.chance(0.85) for id in self.plugin_ids},
        )
        for name in self.some(PROJECT_SETTINGS, 3):
            enabled = {id: self.chance(0.5) for id in self.some(self.plugin_ids, 1)}
            settings = {"enabledPlugins": enabled, "disabledMcpServers": self.some(["db"])}
            if self.chance(0.1):
                settings["disableAllHooks"] = self.random.choice([True, "yes"])
            self.site.write(f"/repo/{name}", {**settings, **self.hooks()})
