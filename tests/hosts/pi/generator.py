"""Seeded random set-ups for pi. Few names and many places make files collide."""

import json
import os
import random

from tests.support.parts import server_entry

NAMES = ["a", "b", "a-b", "notes", "Notes", "ship", "x_y"]
DESCRIPTIONS = [
    *["Plain text."] * 8,
    '"It\'s <quoted> & more"',
    ">-\n  Folded\n  text.",
    "|\n  Kept\n  lines.",
    "Use when: it breaks",
    "2026-01-02",
    "12",
    "",
    "Use C# and #tags",
    "Größe",
]
EXTRAS = [
    *[""] * 10,
    "disable-model-invocation: true\n",
    'disable-model-invocation: "true"\n',
    "argument-hint: [file]\n",
    "argument-hint: [a] [b]\n",
    "metadata:\n  a: 1\n  a: 2\n",
]
IGNORED = ["*", "!*/", "!SKILL.md", "*.md", "NAME", "NAME/", "/NAME", "!NAME", "group/NAME", "a*"]
IGNORED += ["**/NAME/**", "NAME.md", "# NAME", "group/*", "SKILL.md", "NAME.js"]
PATTERNS = ["!NAME", "!*", "!a*", "!**/group/**", "!{a,b}", "!NAME.END", "!TYPE/**", "a*", "n?tes"]
PATTERNS += ["-TYPE/NAME", "-./TYPE/NAME/SKILL.md", "+TYPE/NAME", "+TYPE/NAME.END", "-NAME"]
PATTERNS += ["-TYPE/NAME.END", "TYPE/*", "!TYPE/NAME/", "![a-b]"]
ENDINGS = {"skills": "md", "prompts": "md", "extensions": "js"}


class Builder:
    def __init__(self, site, seed):
        self.site = site
        self.random = random.Random(seed)
        self.count = 0

    def build(self):
        site = self.site
        if self.chance(0.85):
            site.repository("/home/work/repo")
        site.cwd = site.path(self.pick(["/home/work/repo", "/home/work/repo/sub"]))
        site.cwd.mkdir(parents=True, exist_ok=True)
        for folder in ("~/.agents", "~/work/.agents", "~/work/repo/.agents", ".agents"):
            self.fill(f"{folder}/skills", "skills")
        for folder in ("~/.pi/agent", ".pi", "~/more", "more"):
            for type in ENDINGS:
                self.fill(f"{folder}/{type}", type)
        self.link()
        self.write_settings(".pi", ["../more", "../.agents"], {})
        self.write_settings("~/.pi/agent", ["~/more", "../../.agents", "."], self.trust())
        self.write_instructions()

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices)

    def some(self, choices, most):
        return [self.pick(choices) for _ in range(self.random.randint(0, most))]

    def mark(self):
        self.count += 1
        return f"mark{self.count}x"

    def trust(self):
        """Gives what the user's settings say of trust."""
        folders = self.some([self.site.cwd, self.site.cwd.parent, self.site.home], 2)
        decisions = {str(folder): self.pick([True, True, True, False, None]) for folder in folders}
        self.site.write("~/.pi/agent/trust.json", decisions)
        return {"defaultProjectTrust": self.pick(["always", "always", "always", "ask"])}

    def fill(self, root, type):
        for name in self.some(NAMES, 4 if type == "skills" else 2):
            group = self.pick(["", "", "", "", "group/", ".hidden/", "node_modules/", "a/"])
            self.site.write(*getattr(self, type)(f"{root}/{group}{name}"))
        if self.chance(0.2):
            name = self.pick([".gitignore", ".ignore", "group/.gitignore", "a/.fdignore"])
            lines = (line.replace("NAME", self.pick(NAMES)) for line in self.some(IGNORED, 3))
            self.site.write(f"{root}/{name}", self.pick(["\n", "\r\n"]).join(lines))

    def skills(self, path):
        name = self.pick([os.path.basename(path)] * 3 + [self.pick(NAMES), "", "7"])
        fields = f"name: {name}\ndescription: {self.pick(DESCRIPTIONS)}\n{self.pick(EXTRAS)}"
        ending = self.pick([*["/SKILL.md"] * 5, ".md", ".md", "/skill.md"])
        return path + ending, f"---\n{fields}---\nBody.\n"

    def prompts(self, path):
        header = f"---\ndescription: {self.pick(DESCRIPTIONS)}\n---\n" if self.chance(0.6) else ""
        return f"{path}.md", f"{header}\n{self.mark() * self.pick([1, 12])} $@\n"

    def extensions(self, path):
        code = f'export default (pi) => pi.registerCommand("{self.mark()}", {{ handler() {{}} }})\n'
        return path + self.pick([".js", ".js", "/index.js", "/other.js"]), code

    def link(self):
        targets = sorted(self.site.root.rglob("SKILL.md"))
        for target in self.some(targets, 2) if targets else []:
            root = self.pick([".pi/skills", "~/.agents/skills", "~/.pi/agent/skills"])
            self.site.link(f"{root}/{self.pick(['a', 'z'])}{self.mark()}", target.parent)

    def patterns(self, type, most):
        texts = (text.replace("NAME", self.pick(NAMES)) for text in self.some(PATTERNS, most))
        return [text.replace("TYPE", type).replace("END", ENDINGS[type]) for text in texts]

    def write_settings(self, folder, others, settings):
        for type in ENDINGS:
            entries = [f"{other}/{type}" for other in self.some(others, 1)]
            if self.chance(0.15):
                entries.append(f"{self.pick(others)}/{type}/{self.pick(NAMES)}.{ENDINGS[type]}")
            settings[type] = [*entries, *self.patterns(type, 3)]
            self.random.shuffle(settings[type])
        kinds = self.some(["local", "local", "npm", "git"], 2)
        settings["packages"] = [self.package(folder, kind) for kind in kinds]
        if self.chance(0.1):
            settings["defaultTools"] = self.pick([["-read"], ["-bash"], ["edit"], ["+grep"]])
        text = json.dumps(settings, indent=1)
        self.site.write(f"{folder}/settings.json", f"// No.\n{text}" if self.chance(0.05) else text)
        if self.chance(0.3):
            servers = {name: self.server(name) for name in self.some(["one", "two", "three"], 3)}
            self.site.write(f"{folder}/mcp.json", {"mcpServers": servers})

    def server(self, name):
        odd = [{"enabled": False}, {"enabled": "no"}, {"type": "sse"}, {"exposure": "direct"}, {}]
        whole = server_entry(name) | self.pick(odd)
        return self.pick([whole, whole, {"enabled": self.chance(0.5)}])

    def package(self, folder, kind):
        source, top = {
            "local": ("~/kit", "~/kit"),
            "npm": ("npm:@me/set", f"{folder}/npm/node_modules/@me/set"),
            "git": ("git:example.invalid/me/box@v1", f"{folder}/git/example.invalid/me/box"),
        }[kind]
        manifest = {}
        for type in ENDINGS:
            self.fill(f"{top}/{type}", type)
            if self.chance(0.3):
                self.fill(f"{top}/lib/{type}", type)
                entries = self.some([f"./{type}", f"lib/{type}", f"*/{type}", f"{type}/a*.*"], 2)
                manifest[type] = entries + [p for p in self.patterns(type, 2) if p[0] in "!+-"]
        self.site.write(f"{top}/package.json", {"version": "1.0.0", "pi": manifest})
        self.site.write(f"{top}/themes/.keep")  # Without any folder, it would count as code.
        if self.chance(0.5):
            return source
        filters = {type: self.patterns(type, 2) for type in ENDINGS if self.chance(0.5)}
        return {"source": source, **filters, **({"autoload": False} if self.chance(0.3) else {})}

    def write_instructions(self):
        names = ["AGENTS.md", "AGENTS.md", "CLAUDE.md", "AGENTS.override.md", "GEMINI.md"]
        for folder in ("~/.pi/agent", "~/.", "~/work", "~/work/repo", ".", "below"):
            for name in self.some(names, 2):
                self.site.write(
                    f"{folder}/{name}", self.pick([f"{self.mark()} @a.md\n"] * 4 + [""])
                )
        for folder in ("~/.pi/agent", ".pi"):
            for name in ("SYSTEM.md", "APPEND_SYSTEM.md"):
                if self.chance(0.2):
                    self.site.write(f"{folder}/{name}", self.pick([f"{self.mark()}\n"] * 3 + [""]))
