"""Seeded random set-ups for Claude Code, installed by the host's own commands."""

import json
import random

from tests.support.git_server import serving_git
from tests.support.parts import hooks, server_entry, subagent_text, write_marketplace
from tests.support.site import skill_text

NAMES = ("review", "deploy", "triage", "notes", "lint", "plan", "ship", "audit")
WORDS = ("use", "when", "the", "user", "asks", "about", "releases", "café", "tests", "<files>")
TOOLS = ("", "", "tools: Read, Grep\n", "tools: [Bash]\n", "disallowedTools: Write\n")
EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
SCOPES = ("user", "user", "project", "local")


def random_setup(site, driver, seed, with_running_parts):
    """Fill a site that has a repository. The context of each hook starts with `HOOK-`.

    Without running parts there is no hook and no server, so files alone give every size.
    """
    with serving_git(site.path("/served")) as url:
        generator = _Generator(site, driver, random.Random(seed), with_running_parts, url)
        generator.own_files()
        for number in range(generator.random.randint(1, 2)):
            generator.marketplace(f"market{number}")
        generator.standing_plugin()
        generator.switches()
    # The request quotes `git status`, which should not grow with the set-up.
    site.git("add", "--all")
    site.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")


class _Generator:
    def __init__(self, site, driver, random, with_running_parts, url):
        self.site = site
        self.driver = driver
        self.random = random
        self.with_running_parts = with_running_parts
        self.url = url
        self.installed = []
        self.count = 0

    def chance(self, share):
        return self.random.random() < share

    def some_names(self, most=3):
        return self.random.sample(NAMES, self.random.randint(0, most))

    def sentence(self):
        return "Use " + " ".join(self.random.choices(WORDS, k=self.random.randint(15, 60))) + "."

    def hook(self):
        self.count += 1
        return hooks(self.random.choice(EVENTS), f"HOOK-{self.count}. {self.sentence()}")

    def server(self):
        self.count += 1
        instructions = self.sentence() if self.chance(0.5) else None
        return server_entry(f"server{self.count}", self.random.randint(1, 4), instructions)

    def skills(self, folder, least=0):
        names = self.some_names() or list(NAMES[:least])
        for name in names:
            extra = "disable-model-invocation: true\n" if self.chance(0.1) else ""
            text = skill_text(name, self.sentence(), extra=extra)
            self.site.write(f"{folder}/{name}/SKILL.md", text)
        return names

    def commands(self, folder):
        for name in self.some_names():
            path = f"ops/{name}" if self.chance(0.3) else f"{name}-now"
            fields = f"---\ndescription: {self.sentence()}\n---\n" if self.chance(0.85) else ""
            self.site.write(f"{folder}/{path}.md", f"{fields}Do {name}.\n")

    def subagents(self, folder):
        paths = []
        for name in self.some_names():
            paths.append(f"team/{name}.md" if self.chance(0.2) else f"{name}.md")
            text = subagent_text(f"{name}er", self.sentence(), self.random.choice(TOOLS))
            if self.chance(0.1):
                text = text.replace(f"name: {name}er\n", "")
            self.site.write(f"{folder}/{paths[-1]}", text)
        return paths

    def own_files(self):
        for folder in ("~/.claude", ".claude"):
            self.skills(f"{folder}/skills", least=1)
            self.commands(f"{folder}/commands")
            self.subagents(f"{folder}/agents")
            if self.with_running_parts and self.chance(0.6):
                self.site.write(f"{folder}/settings.json", self.hook())
        for scope in ("user", "project", "local") if self.with_running_parts else ():
            for name in self.some_names(1):
                entry = self.server()
                words = [entry["command"], *entry["args"]]
                self.driver.run("mcp", "add", "--scope", scope, name, "--", *words)

    def plugin(self, folder):
        """Write a plugin's parts. Gives the keys that name those outside the usual folders."""
        self.skills(f"{folder}/skills", least=1)
        self.commands(f"{folder}/commands")
        self.subagents(f"{folder}/agents")
        declared = {}
        if self.chance(0.3):
            names = self.skills(f"{folder}/extra", least=1)
            declared["skills"] = self.random.choice(["./extra", [f"./extra/{names[0]}"]])
        if self.chance(0.3):
            self.site.write(f"{folder}/actions/go.md", skill_text("go", self.sentence()))
            declared["commands"] = self.random.choice(["./actions", ["./actions/go.md"]])
        if self.chance(0.3):
            self.site.write(f"{folder}/crew/lead.md", subagent_text("lead", self.sentence()))
            declared["agents"] = ["./crew/lead.md"]
        if self.with_running_parts:
            declared |= self.running_parts(folder)
        return declared

    def running_parts(self, folder):
        declared = {}
        if self.chance(0.4):
            self.site.write(f"{folder}/hooks/hooks.json", self.hook())
        if self.chance(0.2):
            declared["hooks"] = self.hook()["hooks"]
        if self.chance(0.3):
            servers = {"tracker": self.server()}
            content = self.random.choice([servers, {"mcpServers": servers}])
            self.site.write(f"{folder}/.mcp.json", content)
        if self.chance(0.15):
            declared["mcpServers"] = {"index": self.server()}
        return declared

    def entry(self, market, name):
        """A plugin in the marketplace's folder or in a repository of its own, and its entry."""
        folder = f"{market}/plugins/{name}"
        source = f"./plugins/{name}"
        repository = f"/served/{name}.git"
        url = f"{self.url}/{name}.git"
        if self.chance(0.15):
            folder = repository
            source = {"source": "url", "url": url}
        elif self.chance(0.15):
            folder = f"{repository}/inner"
            source = {"source": "git-subdir", "url": url, "path": "inner"}
        entry = {"name": name, "source": source}
        declared = self.plugin(folder)
        manifest = f"{folder}/.claude-plugin/plugin.json"
        form = self.random.choice(["manifest", "manifest", "entry", "both"])
        if form == "entry":
            entry |= {**declared, "strict": False}
        elif form == "both":
            entry |= declared
            self.site.write(manifest, {"name": name})
        else:
            self.site.write(manifest, {"name": name, "version": "1.2.0", **declared})
        if isinstance(source, dict):
            self.commit(repository)
        return entry

    def marketplace(self, name):
        folder = f"/served/{name}.git"
        entries = [self.entry(folder, f"{name}-kit{n}") for n in range(self.random.randint(1, 3))]
        if self.chance(0.3):
            chosen = self.skills(f"{folder}/skills", least=2)[0]
            shared = {"source": "./", "strict": False, "skills": [f"./skills/{chosen}"]}
            entries.append({"name": f"{name}-shared", **shared})
        write_marketplace(self.site, folder, name, entries)
        self.commit(folder)
        source = self.site.path(folder) if self.chance(0.4) else f"{self.url}/{name}.git"
        self.driver.run("plugin", "marketplace", "add", source)
        for entry in entries:
            if self.chance(0.85):
                id = f"{entry['name']}@{name}"
                self.driver.run("plugin", "install", id, "--scope", self.random.choice(SCOPES))
                self.installed.append(id)

    def commit(self, folder):
        path = self.site.repository(folder)
        self.site.git("add", "--all", cwd=path)
        self.site.git("commit", "-qm", "Add files", cwd=path)

    def standing_plugin(self):
        if self.chance(0.4):
            folder = "~/.claude/skills/box"
            manifest = {"name": "box", **self.plugin(folder)}
            self.site.write(f"{folder}/.claude-plugin/plugin.json", manifest)

    def switches(self):
        for id in self.installed:
            if self.chance(0.15):
                self.driver.run("plugin", "disable", id)
        path = self.site.path(".claude/settings.local.json")
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings["permissions"] = {"deny": [f"Agent({name}er)" for name in self.some_names(2)]}
        settings["skillOverrides"] = dict.fromkeys(self.some_names(1), "off")
        settings["deniedMcpServers"] = [{"serverName": name} for name in self.some_names(1)]
        settings["disabledMcpjsonServers"] = self.some_names(2)
        if self.chance(0.1):
            settings["disableAllHooks"] = True
        self.site.write(path, settings)
