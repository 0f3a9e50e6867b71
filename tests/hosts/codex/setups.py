"""Seeded random set-ups for Codex, installed by its own commands."""

import json
import random

from tests.support.parts import hooks, server_entry, subagent_text, write_marketplace

CONFIG = "~/.codex/config.toml"
WORDS = ("ship", "review", "notes", "lint", "triage", "deploy", "db-migrate", "release-checklist")
PROSE = (
    "Use",
    "when",
    "the",
    "user",
    "asks",
    "about",
    "tests,",
    "résumés",
    "builds",
    "or",
    "naïve",
)
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd")


def install_random_setup(site, driver, seed, with_running_parts):
    """Plugins, skills, subagents and instructions; with running parts, hooks and servers too.

    The git marketplace is served from the folder `www` of `driver.server`.
    """
    _RandomSetup(site, driver, random.Random(seed), with_running_parts).install()


def append(site, text, name=CONFIG):
    path = site.path(name)
    earlier = path.read_text() if path.exists() else ""
    return site.write(name, f"{earlier}\n{text}\n")


def prepend(site, text, name=CONFIG):
    path = site.path(name)
    return site.write(name, f"{text}\n{path.read_text() if path.exists() else ''}")


def trust_project(site, folder=None, level="trusted"):
    append(site, f'[projects.{json.dumps(str(folder or site.cwd))}]\ntrust_level = "{level}"')
    # Trust would widen the sandbox, and so lengthen the host's own prompt.
    if "sandbox_mode" not in site.path(CONFIG).read_text():
        prepend(site, 'sandbox_mode = "read-only"')


def cache_plugin(site, id, manifest=None, skills=("x",), version="1.0.0", table="enabled = true"):
    """A plugin as `codex plugin add` leaves it. Without a `table`, the config does not name it."""
    name, _, marketplace = id.partition("@")
    folder = f"~/.codex/plugins/cache/{marketplace}/{name}/{version}"
    if manifest is not False:
        manifest = {"name": name} if manifest is None else manifest
        site.write(f"{folder}/.codex-plugin/plugin.json", manifest)
    for skill in skills:
        site.skill(skill, root=f"{folder}/skills")
    if table is not None:
        append(site, f'[plugins."{id}"]\n{table}')
    return folder


def role_text(name, description=None, extra=""):
    description = json.dumps(description or f"Does {name}.")
    return (
        f'name = "{name}"\ndescription = {description}\ndeveloper_instructions = "Work."\n{extra}'
    )


def server_table(name, extra=""):
    entry = server_entry(name, instructions=f"About {name}.")
    lines = (f"{key} = {json.dumps(value)}" for key, value in entry.items())
    return "\n".join([f'[mcp_servers."{name}"]', *lines, extra])


class _RandomSetup:
    def __init__(self, site, driver, chance, with_running_parts):
        self.site = site
        self.driver = driver
        self.chance = chance
        self.has_running_parts = with_running_parts
        self.skill_ids = []
        self.plugin_ids = []

    def install(self):
        self.marketplace("near", is_git=False)
        if self.maybe():
            self.marketplace("far", is_git=True)
        self.own_files()
        if self.has_running_parts:
            self.running_parts()
        self.switches()
        self.settings()
        if self.has_running_parts:
            self.driver.trust_hooks([hook for hook in self.driver.hooks() if self.maybe(0.7)])

    def maybe(self, share=0.5):
        return self.chance.random() < share

    def names(self, most):
        return self.chance.sample(WORDS, self.chance.randint(0, most))

    def prose(self, most=40):
        return " ".join(["Helps", *self.chance.choices(PROSE, k=self.chance.randint(1, most))])

    def skills(self, root, prefix="", most=6):
        names = self.names(most)
        for name in names:
            self.site.skill(name, root=root, description=self.prose())
            self.skill_ids.append(prefix + name)
        return names

    def marketplace(self, name, is_git):
        folder = f"/marketplaces/{name}"
        plugins = [f"{word}-kit" for word in self.chance.sample(WORDS, self.chance.randint(1, 3))]
        entries = [self.plugin(f"{folder}/plugins/{plugin}", plugin) for plugin in plugins]
        source = write_marketplace(self.site, folder, name, entries)
        self.driver.run("plugin", "marketplace", "add", self.served(source) if is_git else source)
        for plugin in plugins:
            self.driver.run("plugin", "add", f"{plugin}@{name}")
            self.plugin_ids.append(f"{plugin}@{name}")

    def served(self, folder):
        self.site.repository(folder)
        self.site.git("add", ".", cwd=folder)
        self.site.git("commit", "-q", "-m", "Add the plugins", cwd=folder)
        bare = self.driver.server.RequestHandlerClass.keywords["directory"] + "/market.git"
        self.site.git("clone", "-q", "--bare", str(folder), bare)
        self.site.git("update-server-info", cwd=bare)
        return f"{self.driver.server.url}/market.git"

    def plugin(self, folder, name):
        """Writes a plugin, and gives its entry in the marketplace."""
        usual = self.skills(f"{folder}/skills", f"{name}:")
        self.skills(f"{folder}/more", f"{name}:", most=2)
        self.site.write(f"{folder}/README.md", self.prose())
        self.foreign_parts(folder)
        if self.has_running_parts:
            self.plugins_running_parts(folder, name)
        entry = {"name": name, "source": f"./plugins/{name}"}
        listed = [f"./skills/{skill}" for skill in usual[:2]]
        if listed and self.maybe(0.2):
            return entry | {"strict": False, "skills": listed}
        forms = self.chance.sample([".codex-plugin", ".claude-plugin"], self.chance.randint(1, 2))
        for form in forms:
            manifest = {"name": name, "description": self.prose()}
            if self.maybe(0.7):
                manifest["version"] = f"1.{self.chance.randint(0, 12)}.0"
            if self.maybe():
                manifest["skills"] = self.chance.choice(["./more", "more", ["./more", *listed]])
            self.site.write(f"{folder}/{form}/plugin.json", manifest)
        return entry

    def foreign_parts(self, folder):
        for name in self.names(2):
            body = self.chance.choice(["Do it.", "Do $ARGUMENTS."])
            text = f"---\ndescription: {self.prose()}\n---\n{body}\n"
            self.site.write(f"{folder}/commands/{name}.md", text)
        for name in self.names(1):
            self.site.write(f"{folder}/agents/{name}.md", subagent_text(name))

    def plugins_running_parts(self, folder, name):
        if self.maybe():
            self.site.write(f"{folder}/hooks/hooks.json", hooks(self.chance.choice(EVENTS), name))
        servers = {word: server_entry(word, instructions=self.prose(8)) for word in self.names(1)}
        if servers:
            self.site.write(
                f"{folder}/.mcp.json", {"mcpServers": servers} if self.maybe() else servers
            )

    def own_files(self):
        for root in ("~/.codex/skills", "~/.agents/skills", ".agents/skills", ".codex/skills"):
            self.skills(root, most=4)
        for folder in ("~/.codex", ".codex"):
            for name in self.names(2) if self.maybe() else []:
                extra = self.chance.choice(
                    ["", 'model = "m"', 'model_reasoning_effort = "low"', "x = 1"]
                )
                self.site.write(
                    f"{folder}/agents/{name}.toml", role_text(name, self.prose(), extra)
                )
        if self.maybe(0.3):
            append(self.site, f'[agents.planner]\ndescription = "{self.prose()}"')
        for number, name in enumerate(("~/.codex/AGENTS.md", "AGENTS.md")):
            if self.maybe():
                self.site.write(name, f"MARK-{number} {self.prose(200)}\n")
        if self.maybe(0.7):
            trust_project(self.site)

    def running_parts(self):
        for name in self.names(2):
            entry = server_entry(name, instructions=self.prose(8))
            self.driver.run("mcp", "add", name, "--", entry["command"], *entry["args"])
        for name in self.names(2):
            switch = self.chance.choice(["", "enabled = false"])
            append(self.site, server_table(name, switch), ".codex/config.toml")
        for folder in ("~/.codex", ".codex"):
            if self.maybe():
                self.site.write(f"{folder}/hooks.json", hooks(self.chance.choice(EVENTS), folder))

    def switches(self):
        for id in self.chance.sample(self.skill_ids, min(len(self.skill_ids), 2)):
            append(self.site, f'[[skills.config]]\nname = "{id}"\nenabled = false')
        for id in self.plugin_ids:
            table = f'[plugins."{id}"]\nenabled ='
            if self.maybe(0.15):
                text = self.site.path(CONFIG).read_text()
                self.site.write(CONFIG, text.replace(f"{table} true", f"{table} false"))
            if self.maybe(0.2):
                switch = self.chance.choice(["true", "false"])
                append(self.site, f"{table} {switch}", ".codex/config.toml")

    def settings(self):
        if self.maybe(0.3):
            name = self.chance.choice([CONFIG, ".codex/config.toml"])
            prepend(self.site, f'developer_instructions = "{self.prose()}"', name)
        if self.maybe(0.4):
            append(self.site, "[features]\nomit_skill_descriptions = false")
        if self.maybe(0.4):
            append(self.site, f"[skills]\nmax_context_tokens = {self.chance.randint(100, 900)}")
