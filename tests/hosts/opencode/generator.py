"""Seeded random set-ups for either OpenCode version, with items of every kind."""

import json
import random

from tests.support.parts import server_entry

GLOBAL = "~/.config/opencode"
_WORDS = "review deploy café notes query schema release 日本語 tidy branch report when the".split()  # noqa: SIM905


def local_server(name, **settings):
    entry = server_entry(name, instructions=f"Use {name} to find things.")
    return {"type": "local", "command": [entry["command"], *entry["args"]], **settings}


def plugin_text(name):
    """A plugin that both versions load. It gives the model the tool `NAME_tool`."""
    tool = f'description: "A tool of {name}.", async execute() {{ return "" }}'
    return f"""export default {{
  id: "{name}",
  async server() {{ return {{ tool: {{ {name}_tool: {{ args: {{}}, {tool} }} }} }} }},
  async setup(ctx) {{
    const input = {{ type: "object", properties: {{}} }}
    const options = {{ codemode: false }}
    await ctx.tool.transform((all) => all.add({{ name: "{name}_tool", input, options, {tool} }}))
  }},
}}
"""


def write_set_up(site, seed, with_running_parts=False):
    """Write a set-up. With `with_running_parts` it has MCP servers and plugins too."""
    generator = _Generator(site, random.Random(seed))
    generator.skills()
    generator.instructions()
    generator.agents()
    generator.commands()
    if with_running_parts:
        generator.servers()
        generator.plugins()
    for path, config in generator.configs.items():
        site.write(path, config)


class _Generator:
    def __init__(self, site, chance):
        self.site = site
        self.chance = chance
        self.configs = {f"{GLOBAL}/opencode.json": {}, "opencode.json": {}}
        self.configs[".opencode/opencode.json"] = {}

    def text(self, most):
        return " ".join(self.chance.choices(_WORDS, k=self.chance.randint(3, most)))

    def section(self, *keys):
        """An object in one of the configs."""
        holder = self.chance.choice(list(self.configs.values()))
        for key in keys:
            holder = holder.setdefault(key, {})
        return holder

    def folder(self, kind):
        base = self.chance.choice([GLOBAL, ".opencode"])
        return f"{base}/{kind}{self.chance.choice(['', 's'])}"

    def markdown(self, path, fields):
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        self.site.write(path, f"---\n{lines}---\n{self.text(60)}\n")

    def skills(self):
        for number in range(self.chance.randint(3, 8)):
            root = self.chance.choice([self.folder("skill"), ".agents/skills", "~/.claude/skills"])
            self.site.skill(f"skill-{number}", root=root, description=self.text(30))
        self.section("permission", "skill")["skill-1"] = self.chance.choice(["deny", "ask"])

    def instructions(self):
        for path in self.chance.sample([f"{GLOBAL}/AGENTS.md", "AGENTS.md", "CLAUDE.md"], 2):
            self.site.write(path, f"{self.text(80)}\n")
        for number in range(self.chance.randint(1, 3)):
            self.site.write(f"docs/rule-{number}.md", self.text(40))
        self.section()["instructions"] = ["docs/*.md"]

    def agent_fields(self):
        choices = {
            "description": [self.text(30), self.text(30), f"{self.text(9)}\n{self.text(9)}", None],
            "mode": ["subagent", "subagent", "all", "primary", None],
            "hidden": [True, False, None, None],
            "disable": [True, False, None, None, None, None],
        }
        fields = {key: self.chance.choice(values) for key, values in choices.items()}
        return {key: value for key, value in fields.items() if value is not None}

    def agents(self):
        names = [f"agent-{number}" for number in range(8)] + ["team/lead"]
        for name in self.chance.choices(names, k=14):
            if self.chance.random() < 0.5:
                self.markdown(f"{self.folder('agent')}/{name}.md", self.agent_fields())
            else:
                self.section("agent")[name] = self.agent_fields()
        for name in self.chance.sample(names, 2):
            self.section("permission", "task")[name] = self.chance.choice(["deny", "ask"])

    def commands(self):
        for number in range(self.chance.randint(1, 3)):
            self.markdown(f"{self.folder('command')}/run-{number}.md", {"description": "Runs."})
        self.section("command")["inline"] = {"template": self.text(9)}

    def servers(self):
        names = [f"server{number}" for number in range(5)]
        switches = [{}, {}, {"enabled": False}, {"enabled": True}, {"disabled": True}]
        for name in self.chance.choices(names, k=9):
            keys = self.chance.choice([("mcp",), ("mcp", "servers")])
            self.section(*keys)[name] = local_server(name, **self.chance.choice(switches))
        for name in self.chance.sample(names, 2):
            self.section("mcp")[name] = {"enabled": self.chance.random() < 0.5}
        self.section("permission")[f"{self.chance.choice(names)}_*"] = "deny"

    def plugins(self):
        self.site.write(f"{self.folder('plugin')}/found.js", plugin_text("found"))
        self.site.write(f"{self.folder('plugin')}/boxed/index.js", plugin_text("boxed"))
        self.site.write("/code/named/index.js", plugin_text("named"))
        self.site.write("/code/single.js", plugin_text("single"))
        named = [str(self.site.path(f"/code/{name}")) for name in ("named", "single.js", "gone")]
        self.section()["plugin"] = named
