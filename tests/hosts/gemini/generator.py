"""Seeded random set-ups, installed by Gemini CLI's own commands."""

import random

from tests.hosts.gemini.building import (
    PROJECT,
    USER,
    acknowledge,
    hook_group,
    server,
    subagent,
    update,
)
from tests.support.git_server import serving_git

# Few enough names that they collide.
NAMES = ("review", "deploy", "triage", "plan", "docs", "release", "lint", "migrate")
WORDS = (
    "check",
    "the",
    "build",
    "when",
    "asked",
    "caf\u00e9",
    "files",
    "<b>",
    "tests",
    "and",
    "fix",
)
EXTRAS = ("", "", "", "model: inherit\n", "tools: [read_file]\n", "color: red\n", "tools: Read\n")


def without_folder_tree(site):
    """The host lists the project's files in each request, and that is no part of a set-up."""
    update(site, USER, context={"includeDirectoryTree": False})


def build(site, driver, seed, with_running_parts):
    """Fill a site whose `driver` is on offer. Running parts are hooks and MCP servers."""
    _Builder(site, driver, seed, with_running_parts).build()


def install_over_git(site, driver, folder):
    """Commit the folder, and have the host clone it from a loopback server."""
    site.repository(folder)
    site.git("add", "-A", cwd=folder)
    site.git("commit", "-q", "-m", "Publish", cwd=folder)
    with serving_git(folder.parent) as url:
        driver.run("extensions", "install", f"{url}/{folder.name}/.git", "--consent")


class _Builder:
    def __init__(self, site, driver, seed, with_running_parts):
        self.site = site
        self.driver = driver
        self.random = random.Random(seed)
        self.with_running_parts = with_running_parts

    def build(self):
        self.site.write("~/.gemini/trustedFolders.json", {str(self.site.root): "TRUST_FOLDER"})
        ways = self.random.sample(["install", "link", "git"], 3)
        for number, way in enumerate(ways[: self.random.randint(2, 3)]):
            self.extension(f"kit-{number}", way)
        self.parts("~/.gemini", "~/.gemini/GEMINI.md")
        for name, path in self.parts(".gemini", "GEMINI.md").items():
            if self.chance(0.7):
                acknowledge(self.site, name, path)
        for settings in (USER, PROJECT):
            self.switches(settings)
        if self.with_running_parts:
            self.running_parts()

    def chance(self, share):
        return self.random.random() < share

    def some(self, most):
        return self.random.sample(NAMES, self.random.randint(0, most))

    def text(self, most=40):
        return " ".join(["Use", *self.random.choices(WORDS, k=self.random.randint(3, most))])

    def parts(self, folder, context):
        """Writes skills, subagents and instructions. Gives each subagent's file."""
        for name in self.some(5):
            self.site.skill(name, root=f"{folder}/skills", description=self.text())
        if self.chance(0.7):
            path = self.site.write(context, f"{self.text(200)}\n\n\n@./more.md\n")
            if self.chance(0.7):
                self.site.write(path.with_name("more.md"), f"{self.text(100)}\n")
        return {
            name: subagent(self.site, folder, name, self.text(), self.random.choice(EXTRAS))
            for name in self.some(4)
        }

    def extension(self, name, way):
        folder = self.site.path(f"/sources/{name}-source")
        manifest = {"name": name, "version": f"1.{self.random.randint(0, 9)}.0"}
        if self.chance(0.5):
            manifest["contextFileName"] = "docs/context.md"
        self.parts(folder, folder / manifest.get("contextFileName", "GEMINI.md"))
        if self.with_running_parts:
            manifest["mcpServers"] = {each: server(each) for each in self.some(2)}
            self.site.write(folder / "hooks/hooks.json", {"hooks": self.hooks(name)})
        self.site.write(folder / "gemini-extension.json", manifest)
        if way == "git":
            install_over_git(self.site, self.driver, folder)
        else:
            self.driver.run("extensions", way, folder, "--consent")
        if self.chance(0.4):
            scope = self.random.choice(["user", "workspace"])
            self.driver.run("extensions", "disable", name, "--scope", scope)

    def switches(self, settings):
        overrides = {name: {"enabled": self.chance(0.3)} for name in self.some(2)}
        update(
            self.site, settings, skills={"disabled": self.some(1)}, agents={"overrides": overrides}
        )

    def hooks(self, word):
        events = self.random.sample(["SessionStart", "BeforeAgent", "AfterAgent"], 2)
        return {event: [hook_group(event, self.random.choice([word, "same"]))] for event in events}

    def running_parts(self):
        for scope, settings in (("user", USER), ("project", PROJECT)):
            update(self.site, settings, hooks=self.hooks(scope), mcp={"excluded": self.some(1)})
            name = self.random.choice(NAMES)
            entry = server(name)
            # The command would take a leading option for one of its own.
            arguments = [word for word in entry["args"] if not word.startswith("-")]
            self.driver.run("mcp", "add", "--scope", scope, name, entry["command"], *arguments)
        if self.chance(0.5):
            self.driver.run("mcp", "disable", name)
