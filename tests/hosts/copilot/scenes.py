"""Set-ups that each ask the real host many questions. answers.json has what it said."""

import json
import shutil
from itertools import combinations

from tests.hosts.copilot.building import (
    PROJECT_SETTINGS,
    SETTINGS,
    STATE,
    claude_hooks,
    copied,
    fill_plugin,
    hook,
    hooks,
    markdown,
    marketplace,
    server,
    skill,
    switch_on,
    trust,
    update,
)

SCENES = {}
VALUES = {
    "null": "",
    "number": "1",
    "true": "true",
    "false": "false",
    "yes": "yes",
    "list": "[a]",
    "numbers": "[1]",
    "mapping": "{a: b}",
    "quoted": '"true"',
    "empty": '""',
}
INSTRUCTION_NAMES = """.github/copilot-instructions.md AGENTS.md CLAUDE.md .claude/CLAUDE.md
    GEMINI.md CLAUDE.local.md copilot-instructions.md .github/instructions/z.instructions.md
    .github/instructions/sub/a.instructions.md .github/instructions/plain.md .claude/rules/r.md
    instructions/i.instructions.md"""


def scene(build):
    SCENES[build.__name__] = build
    return build


def start_in(site, name):
    site.cwd = site.path(name)


def each_type(keys):
    """A name and frontmatter for each key with each type of value."""
    for key in keys.split():
        for label, value in VALUES.items():
            name = f"{key}-{label}"
            fields = {"name": name, "description": "d", key: value}
            yield name, markdown("\n".join(f"{key}: {value}" for key, value in fields.items()))


@scene
def types_of_a_skills_fields(site):
    keys = "name description argument-hint allowed-tools user-invocable disable-model-invocation"
    for name, text in each_type(f"{keys} metadata"):
        site.write(f".github/skills/{name}/SKILL.md", text)


@scene
def forms_of_yaml(site):
    descriptions = [
        *("2024-01-01", "0x1F", "010", "1_000", "1:30", "1e3", ".inf", "~", "TRUE", "0b11", "0o7"),
        *("!foo bar", "!!str 12", "a: b", "@x", "'open", '"a\nb"', '"a\\qb"', "a\x01b", "\td"),
        *("|\n  one\n  two\n", ">\n  one\n  two", '"  a  b  "', 'it\'s "x" <b> & y', "C# #tag"),
        *("é" * 1024, "a" * 1025, "😀" * 512, "😀" * 513, "&a d\nx: *a", "d\nx: {{a}}", "d\n1: 2"),
        *("d\nx: [a] [b]", "d\nx: [\na,\nb\n]", "d\nx:\n\t- a", "d\nm:\n  a: 1\n  a: 2", "d\n..."),
        *("d\n[a]: b", "d\nx: !foo bar", '"\\ud83d\\ude00"', "d\nx: [a, , b]", "-1", "1.5.2"),
    ]
    for number, description in enumerate(descriptions):
        site.write(f".github/skills/s{number}/SKILL.md", markdown(f"description: {description}"))


@scene
def fences_names_and_missing_descriptions(site):
    texts = [
        *("---\n---\nHi", "---\n\n---\nHi", "---\n# c\n---\nHi", "---\nword\n---\nHi", "Hi"),
        *("--- \ndescription: d\n--- \n", "---\ndescription: d\n---B", "---\ndescription: d\n---"),
        *("---\ndescription: d\n----\n", " ---\ndescription: d\n---\n", "---\ndescription: d\n"),
        *("---yaml\ndescription: d\n---\n", "---\rdescription: d\r---\r", "\n---\na: b\n---\n"),
        *("\ufeff---\r\ndescription: d\r\n---\r\n", "---\nb: &b {description: m}\n<<: *b\n---\nB"),
        *(markdown("a: b", body) for body in ("", "x" * 1030, "# H\n  1  \n#2\n3\n\n- 4\n5")),
        *(markdown(f"name: {name}") for name in ('" ws "', "a  b c", "a:b.c_d", "_u", "é", "a/b")),
        *(markdown(f"name: {'n' * size}") for size in (64, 65)),
        markdown("description: d").encode("utf-16"),
        markdown("description: café").encode("latin-1"),
    ]
    for number, text in enumerate(texts):
        site.write(f".github/skills/s{number}/SKILL.md", text)
    for folder in ("fold er", "é", "f" * 65, "g/deep", ".dot/x", "node_modules/m", "s0/inside"):
        site.write(f".github/skills/{folder}/SKILL.md", markdown("description: d"))
    site.write(".agents/skills/SKILL.md", markdown("name: stray"))
    skill(site, ".agents/skills", "below-the-stray")


@scene
def each_pair_of_roots(site):
    start_in(site, "/repo/sub")
    switch_on(site, "/market", "kit")
    update(site, SETTINGS, skillDirectories=[str(site.path("/added")), "~/tilde", "relative"])
    site.env["COPILOT_SKILLS_DIRS"] = f"{site.path('/none')}, {site.path('/named')}"
    tools = [f"{at}/.{tool}" for at in ("/repo", "/repo/sub") for tool in ("github", "claude")]
    tools += ["/repo/.agents", "~/.copilot", "~/.agents", "/market/kit"]
    roots = [*(f"{tool}/skills" for tool in tools), "/added", "/named"]
    for number, pair in enumerate(combinations(roots, 2)):
        for root in pair:
            skill(site, root, f"s{number}")
    for number, root in enumerate(["~/tilde", "relative", "/.github/skills", "~/.claude/skills"]):
        skill(site, root, f"only{number}")
    for folder in ("a/x", "a-b", "a.b"):
        site.write(f".github/skills/{folder}/SKILL.md", markdown("name: twin", folder))
    site.write("/linked/SKILL.md", markdown("description: Linked."))
    for name in (".github/skills/l1", ".github/skills/l2", ".claude/skills/l0"):
        site.link(name, site.path("/linked"))


@scene
def outside_git_below_home(site):
    start_in(site, "~/work/here")
    for number, parent in enumerate(["", "~", "~/work", "~/work/here"]):
        for tool in ("github", "agents", "claude"):
            skill(site, f"{parent}/.{tool}/skills", f"{tool}{number}")
            site.write(f"{parent}/.{tool}/agents/{tool}{number}.md", markdown("description: d"))
        site.write(f"{parent}/.claude/commands/c{number}.md", "Do it.")
        site.write(f"{parent}/AGENTS.md", f"MARK-{number}")
        site.write(f"{parent}/.mcp.json", {f"s{number}": server("s")})
    trust(site, "~/work")


@scene
def another_home_and_ignored_roots(site):
    site.env["COPILOT_HOME"] = str(site.path("/elsewhere"))
    for number, root in enumerate(["/elsewhere", "~/.copilot", "~/.agents", ".agents", ".claude"]):
        skill(site, f"{root}/skills", f"s{number}")
    ignored = [str(site.path(".agents/skills")), ".claude/skills"]
    site.write("/elsewhere/settings.json", {"ignoredSkillsLocations": ignored})


@scene
def commands(site):
    texts = {
        "plain": "Do $ARGUMENTS\nnow",
        "empty": "",
        "named": markdown("name: other\ndescription: d"),
        "sub/nested": "Nested.",
        "colon": markdown("description: a: b"),
        "hint": markdown("argument-hint: [x]"),
        "hidden": markdown("disable-model-invocation: true"),
        "unclosed": "---\ndescription: x\nmore",
        "rule": "----\nText",
        "a b": "Spaced.",
        "é": "Accented.",
        ".dot": "Hidden.",
        "long": markdown(f"description: {'a' * 1025}"),
        "taken": "A skill has this name.",
        "github-pr-media": "A built-in skill has this name.",
    }
    for name, text in texts.items():
        site.write(f".claude/commands/{name}.md", text)
    site.write(".claude/commands/UP.MD", "Capitals.")
    skill(site, "~/.agents/skills", "taken")
    skill(site, ".github/skills", "customize-cloud-agent")
    for folder in ("~/.claude/commands", "~/.copilot/commands", ".github/prompts"):
        site.write(f"{folder}/elsewhere.md", "Not read.")


def over_the_budget(site, budget):
    start_in(site, "/repo/sub")
    for number, root in enumerate([".github", "/repo/.github", "/repo/.agents", ".claude"]):
        for letter in "Za":
            skill(site, f"{root}/skills", f"{letter}{9 - number}", "é😀& " * 5 + "x")
    skill(site, "~/.copilot/skills", "mine")
    site.write(".claude/commands/c.md", "Last.")
    site.env["SKILL_CHAR_BUDGET"] = str(budget)


for size in (421, 422, 423, 1400):
    SCENES[f"a_budget_of_{size}"] = lambda site, size=size: over_the_budget(site, size)


@scene
def the_usual_budget(site):
    for number in range(20):
        skill(site, ".github/skills", f"s{number}", "x" * 900)
    skill(site, ".github/skills", "z", "Short enough, but too late.")


def many_names(site, last):
    """With a last name of 4 characters, the line of names has exactly 5,000."""
    for number in range(75):
        skill(site, ".github/skills", f"{number:02}".ljust(64, "n"))
    skill(site, ".github/skills", last)
    site.env["SKILL_CHAR_BUDGET"] = "1"


SCENES["names_that_just_fit"] = lambda site: many_names(site, "last")
SCENES["one_name_too_many"] = lambda site: many_names(site, "later")


@scene
def switches(site):
    for name in ("off", "Case", "star", "by-project"):
        skill(site, ".github/skills", name)
    site.write(".claude/commands/command.md", "Off.")
    names = json.dumps(["off", "case", "st*", "command", "github-pr-media"])
    site.write(SETTINGS, f'\ufeff// Mine.\n{{"disabledSkills": {names}, "theme": 1, "new": 1,}}')
    site.write(PROJECT_SETTINGS, {"disabledSkills": ["by-project"]})
    trust(site)


@scene
def a_wrong_type_cancels_the_settings(site):
    skill(site, ".github/skills", "a")
    site.write(SETTINGS, {"disabledSkills": ["a"], "beep": "yes", **hooks(hook("user"))})


@scene
def instruction_files_everywhere(site):
    start_in(site, "/repo/a/b/here")
    folders = ["", "/repo", "/repo/a", "/repo/a/b", "/repo/a/b/here", "/repo/a/b/here/below"]
    for row, folder in enumerate([*folders, "~/.copilot", "~", "/added"]):
        for column, name in enumerate(INSTRUCTION_NAMES.split()):
            site.write(f"{folder}/{name}", f"MARK-{row}-{column}\n")
    site.env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = str(site.path("/added"))


@scene
def imports(site):
    forms = (
        """@{}#x "@{}" [@{}] *@{}* \\@{} @{}: @{}; @{}!? x@{} (@{}) `@{}` ,@{} >@{} @./{} @{}."""
    )
    lines = [*forms.split(), "    @{}", "<!-- @{} -->", "```\n@{}\n```", "~~~\n@{}\n~~~", "<@{}>"]
    for number, line in enumerate(lines):
        site.write(f"f{number}.md", f"MARK-form{number}")
        lines[number] = line.format(f"f{number}.md")
    for level in range(1, 11):
        site.write(f"docs/d{level}.md", f"MARK-level{level} @d{level + 1}.md")
    for number, name in enumerate(["word", "a/word", "x.py", "/out.md", "~/h.md", "g.md", "w.md"]):
        site.write(name, f"MARK-file{number}")
    others = f"@docs/d1.md @word @a/word @x.py @../out.md @~/h.md @{site.path('w.md')} @link.md"
    site.link("link.md", site.path("/out.md"))
    site.write("agents.md", "MARK-agents\n" + "\n".join([*lines, others]))
    site.write("GEMINI.md", "MARK-gemini @g.md")
    site.write("~/.copilot/copilot-instructions.md", "MARK-user @u.md @../h.md")
    site.write("~/.copilot/u.md", "MARK-beside-user")


RULE_FIELDS = [
    *('applyTo: "**"', 'applyTo: "**/*"', 'applyTo: "*"', "applyTo: **", "applyTo: **/*.ts # c"),
    *('applyTo: "a/**, b/*.{c,d}"\ndescription: A | b', "applyTo: [a, b]", 'applyTo: "**,b"'),
    *('applyTo: ""', "applyTo: 1", "applyTo: []\npaths: c", "paths: [src/**]", 'paths: ["**"]'),
    *("paths:\n  - **/*.ts", 'applyTo: "x"\nfoo: a: b', "globs: a", "excludeAgent: coding-agent"),
    *("excludeAgent: [code-review]", "excludeAgent: [cloud-agent]", "applyTo:\npaths: c"),
    *("applyTo: '**/**'", "applyTo: ['**', '*']", "applyTo: **\nexcludeAgent: coding-agent"),
]


@scene
def rules(site):
    for number, fields in enumerate(RULE_FIELDS):
        site.write(f".claude/rules/r{number}.md", markdown(fields, f"MARK-{number}"))
    for number, name in enumerate(["a-b", "a/b", "a", ".z", ".d/z", "node_modules/z", "B"]):
        site.write(f".github/instructions/{name}.instructions.md", f"MARK-name{number}")


@scene
def types_of_an_agents_fields(site):
    keys = "name description tools model infer disable-model-invocation user-invocable skills"
    for name, text in each_type(f"{keys} mcp-servers target hooks include-custom-instructions"):
        site.write(f".github/agents/{name}.md", text)


@scene
def agent_files(site):
    start_in(site, "/repo/sub")
    folders = ["/repo/.github", "/repo/.claude", ".github", ".claude", "~/.copilot"]
    for number, pair in enumerate(combinations(enumerate(folders), 2)):
        for index, folder in pair:
            text = markdown(f"name: pair{number}-from{index}\ndescription: d")
            site.write(f"{folder}/agents/p{number}.md", text)
    own_server = "description: d\nmcp-servers:\n  s: {command: x, args: []"
    files = {
        "both.md": "name: plain\ndescription: d",
        "both.agent.md": "name: marked\ndescription: d",
        "sub/deep.md": "description: d",
        ".hidden.md": "description: d",
        "x.txt": "description: d",
        "twin1.md": "name: twin\ndescription: d",
        "twin2.md": "name: twin\ndescription: d",
        "none.md": "name: none",
        "colon.md": "description: a: b",
        "off.md": "name: Switched Off\ndescription: d",
        "file.md": "name: Not By File\ndescription: d",
        "lacks-tools.md": f"{own_server}}}",
        "has-tools.md": f"{own_server}, tools: []}}",
        "mended.md": "name: after-a-broken-copy\ndescription: d",
    }
    for name, fields in files.items():
        site.write(f".github/agents/{name}", markdown(fields))
    site.write("~/.copilot/agents/mended.md", "No frontmatter.")
    site.write("~/.claude/agents/claudes.md", markdown("description: d"))
    update(site, SETTINGS, subagents={"disabledSubagents": ["Switched Off", "file"]})


@scene
def hook_files(site):
    files = {
        "second": {"version": 2, **hooks(hook("second"))},
        "sub/deep": {"version": 1, **hooks(hook("deep"))},
        ".dot": hooks(hook("dot")),
        "grouped": claude_hooks("grouped"),
        "one-bad": hooks(hook("good"), {"type": "command"}, hook("late", timeoutSec="x")),
        "types": hooks(hook("env", env={"A": 1}), hook("cwd", cwd=1), hook("agent", type="agent")),
        "matchers": hooks(hook("number", matcher=1), hook("empty", matcher="")),
        "unknown": {"hooks": {"nope": [hook("nope")], "sessionStart": [hook("known")]}},
        "off": {"disableAllHooks": True, **hooks(hook("off"))},
        "exec": hooks({"exec": "sh", "args": ["-c", hook("exec")["bash"]]}),
        "comment": f"// Note.\n{json.dumps(hooks(hook('comment')))}",
        "mark": f"\ufeff{json.dumps(hooks(hook('mark')))}",
        "bare": {"sessionStart": [hook("bare")]},
        "no-list": {"hooks": {"agentStop": 1, "sessionStart": [hook("no-list")]}},
        "twice": hooks(hook("twice"), hook("twice")),
        "both": hooks({**hook("by-command", "command"), **hook("by-bash")}),
        "prompt": hooks(hook("prompt"), event="UserPromptSubmit"),
        "later": hooks(hook("later"), event="preToolUse"),
    }
    for name, content in files.items():
        site.write(f".github/hooks/{name}.json", content)
    trust(site)


def hooks_and_servers(site):
    start_in(site, "/repo/sub")
    names = [".claude/settings", ".github/copilot/settings"]
    for at in ("repo", "repo/sub"):
        mark = at.rpartition("/")[2]
        for number, name in enumerate([*names, *(f"{name}.local" for name in names)]):
            off = {"disabledMcpServers": [f"{mark}{number}"]}
            site.write(f"/{at}/{name}.json", {**claude_hooks(f"{mark}{number}"), **off})
        site.write(f"/{at}/.github/hooks/h.json", hooks(hook(f"{mark}-file")))
        site.write(f"/{at}/.mcp.json", {name: server(mark) for name in (mark, "same", "repo3")})
        site.write(f"/{at}/.github/mcp.json", {"mcpServers": {f"{mark}-second": server(mark)}})
    own = {name: server("user") for name in ("same", "repo0", "repo1", "sub1")}
    update(site, "/repo/.mcp.json", mine=server("repo"))
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {**own, "mine": server("user")}})
    site.write("~/.copilot/hooks/h.json", hooks(hook("user-file")))
    site.write("~/.claude/settings.json", claude_hooks("claudes-user"))
    site.write(SETTINGS, {**hooks(hook("user")), "trustedFolders": [str(site.root)]})


SCENES["untrusted"] = hooks_and_servers


@scene
def trusted(site):
    hooks_and_servers(site)
    trust(site)


@scene
def trusted_below_the_top(site):
    hooks_and_servers(site)
    trust(site, "/repo/sub")


@scene
def trusted_by_variable(site):
    hooks_and_servers(site)
    site.env["COPILOT_ALLOW_ALL"] = "true"


@scene
def let_in_by_variables(site):
    hooks_and_servers(site)
    for what in ("REPO_HOOKS", "WORKSPACE_MCP"):
        site.env[f"GITHUB_COPILOT_PROMPT_MODE_{what}"] = "true"


def settings_with(site, *events):
    """One file for each of these events, with a hook beside it that shows if the file counts."""
    names = [".claude/settings", ".github/copilot/settings"]
    for number, name in enumerate([*names, *(f"{name}.local" for name in names)]):
        site.write(f"{name}.json", {"hooks": {**events[number], "sessionStart": [hook(number)]}})
    trust(site)


@scene
def matchers_in_settings(site):
    def group(matcher):
        return [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]}]

    flat = [{"matcher": "", "bash": "true"}]
    events = [{"PreToolUse": group("")}, {"Stop": group("")}, {"PostToolUse": group("*")}]
    settings_with(site, *events, {"preToolUse": flat})


@scene
def faults_in_settings_hooks(site):
    prompt = [{"hooks": [{"type": "prompt", "prompt": "Check."}]}]
    unknown = [{"hooks": [{"type": "agent"}]}]
    more = [{"hooks": [{"type": "command", "command": "true", "async": True, "timeout": 5}]}]
    settings_with(site, {"Stop": prompt}, {"Setup": unknown}, {"Stop": more}, {"Stop": [{}]})


@scene
def server_entries(site):
    entries = {
        "disabled": server("x", disabled=True),
        "enabled": server("x", enabled=False),
        "no-tools": server("x", tools=[]),
        "all-tools": server("x", tools=["*"], type="local"),
        "text-tools": server("x", tools="*"),
        "stdio": server("x", type="stdio"),
        "odd-type": server("x", type="x"),
        "number": server("x", env={"A": 1}),
        "nothing": {"args": []},
        "mended": server("user"),
    }
    site.write("~/.copilot/mcp-config.json", f"// Mine.\n{json.dumps({'mcpServers': entries})}")
    site.write(".github/mcp.json", {"mcpServers": {"mended": server("x", type="x")}})
    trust(site)


@scene
def plugin_manifests(site):
    manifests = {
        "usual": {},
        "moved": {"skills": "./more", "commands": ["./c"], "agents": "./a", "hooks": "./h.json"},
        "single": {"skills": ["./more/single-more"], "commands": "./c/single-c.md"},
        "adds": {"skills": {"paths": ["./more"], "exclusive": False}, "agents": ["./a/x.md"]},
        "inline": {**claude_hooks("inline-own"), "mcpServers": {"unused": server("x")}},
        "missing": {"skills": "./none", "commands": 1, "hooks": ["./h.json"]},
        "outside": {"skills": "../usual/more", "name": "renamed"},
    }
    for name, manifest in manifests.items():
        folder = f"/market/{name}"
        fill_plugin(site, folder)
        site.write(f"{folder}/.claude-plugin/plugin.json", {"name": name, **manifest})
        skill(site, f"{folder}/more", f"{name}-more")
        site.write(f"{folder}/c/{name}-c.md", "Moved.")
        site.write(f"{folder}/a/x.md", markdown("description: d"))
        site.write(f"{folder}/h.json", claude_hooks(f"{name}-moved"))
    fill_plugin(site, "/market/broken")
    site.write("/market/broken/plugin.json", "{broken")
    site.write("/market/one/SKILL.md", markdown("name: whole-plugin"))
    site.write("/market/one/plugin.json", {"name": "one", "mcpServers": {"own": server("x")}})
    switch_on(site, "/market", *manifests, "broken", "one")


@scene
def a_portable_plugin(site):
    schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
    fill_plugin(site, "/market/kit")
    fill_plugin(site, "/market/kit/com.github.copilot")
    site.write("/market/kit/com.github.copilot/hooks/hooks.json", claude_hooks("own-folder"))
    site.write("/market/kit/plugin.json", {"$schema": schema, "name": "kit"})
    switch_on(site, "/market", "kit")


@scene
def rules_in_plugins(site):
    always = "description: d\nalwaysApply: true"
    files = {
        **dict.fromkeys(["kit/rules/a.mdc", "kit/rules/b.md", "kit/rules/sub/c.mdc"], always),
        **dict.fromkeys(["moved/r/a.mdc", "moved/rules/b.mdc", "kit/AGENTS.md"], always),
        "kit/rules/undescribed.mdc": "alwaysApply: true",
        "kit/rules/off.mdc": "description: d",
        "kit/rules/quoted.mdc": 'description: d\nalwaysApply: "true"',
        "kit/rules/everywhere.mdc": f'{always}\nglobs: "**"',
        "kit/rules/null.mdc": f"{always}\nglobs:",
        "kit/rules/none.mdc": f"{always}\nglobs: []",
    }
    for number, (name, fields) in enumerate(files.items()):
        site.write(f"/market/{name}", markdown(fields, f"\n\nMARK-{number} @a.mdc"))
    site.write("/market/moved/plugin.json", {"name": "moved", "rules": "./r"})
    site.write("AGENTS.md", "MARK-before")
    site.write(".claude/rules/r.md", "MARK-after")
    switch_on(site, "/market", "moved", "kit")


@scene
def plugins_that_share_names(site):
    for name in ("one", "two"):
        for id in ("shared", "mine", "off", "added", "github-pr-media"):
            skill(site, f"/market/{name}/skills", id)
        site.write(f"/market/{name}/commands/command.md", f"From {name}.")
        site.write(f"/market/{name}/.mcp.json", {"twice": server(name), "mine": server(name)})
    skill(site, "~/.agents/skills", "mine")
    skill(site, "/added", "added")
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {"mine": server("user")}})
    switch_on(site, "/market", "two", "one")
    update(site, SETTINGS, disabledSkills=["off"], skillDirectories=[str(site.path("/added"))])


def plugins_on_and_off(site):
    entries = []
    for name, market, enabled in [
        *(("direct", "", True), ("direct-off", "", False), ("unnamed", "far", True)),
        *(("named", "far", True), ("by-project", "far", True), ("gone", "", True)),
    ]:
        folder, entry = copied(site, name, market, enabled)
        skill(site, f"{folder}/skills", name)
        site.write(f"{folder}/hooks.json", hooks(hook(name)))
        entries.append(entry)
    shutil.rmtree(entries[-1]["cache_path"])
    update(site, STATE, installedPlugins=entries)
    enabled = {"named@far": True, "by-project@far": True, "direct": False}
    site.write(
        SETTINGS, {"enabledPlugins": enabled, "disableAllHooks": True, **hooks(hook("user"))}
    )
    fill_plugin(site, "/repo/own/kit")
    marketplace(site, "/repo/own", ["kit"], at="marketplace.json")
    known = {"own": {"source": {"source": "directory", "path": "./own"}}}
    enabled = {"kit@own": True, "by-project@far": False}
    site.write(
        ".claude/settings.json", {"extraKnownMarketplaces": known, "enabledPlugins": enabled}
    )


SCENES["plugins_in_an_untrusted_folder"] = plugins_on_and_off


@scene
def plugins_in_a_trusted_folder(site):
    plugins_on_and_off(site)
    trust(site)


@scene
def a_project_switches_all_hooks_off(site):
    plugins_in_a_trusted_folder(site)
    site.write(PROJECT_SETTINGS, {"disableAllHooks": True})


@scene
def a_project_switches_hooks_back_on(site):
    plugins_in_a_trusted_folder(site)
    site.write(PROJECT_SETTINGS, {"disableAllHooks": False})


def a_skill_between_two_roots(site, extra=""):
    """The budget ends after one entry, so the answer shows which skill comes first."""
    site.cwd = site.path("/repo/app")
    site.env["SKILL_CHAR_BUDGET"] = "150"
    skill(site, "/repo/.github/skills", "zip", "Zips.")
    skill(site, "/repo/app/.agents/skills", "between", extra=extra)
    skill(site, "/repo/.claude/skills", "add", "Adds.")


@scene
def a_disabled_skill_keeps_two_roots_apart(site):
    a_skill_between_two_roots(site)
    update(site, SETTINGS, disabledSkills=["between"])


@scene
def a_hidden_skill_keeps_two_roots_apart(site):
    a_skill_between_two_roots(site, "disable-model-invocation: true")


@scene
def files_in_a_windows_code_page(site):
    def write(name, text):
        site.write(name, text.encode("cp1252"))

    write(".github/skills/a/SKILL.md", markdown("description: d", "café"))
    write(".github/agents/b.md", markdown("description: d", "café"))
    write(".github/instructions/c.instructions.md", "MARK-rule café")
    write("AGENTS.md", "MARK-agents café @more.md")
    write("more.md", "MARK-imported café")


@scene
def rarer_fields_of_a_subagent(site):
    values = {
        "reasoning-effort": ["high", "4", ""],
        "model-policy": ["preferred", "required", "high"],
        "github": ["{toolsets: [repos]}", "{toolsets: repos}", "repos"],
        "deferred-tool-loading": ["true", "high"],
        "strict-tools-list": ["true", "[a]"],
    }
    for key, choices in values.items():
        for index, value in enumerate(choices):
            fields = f"description: d\nmodel: m\n{key}: {value}"
            site.write(f".github/agents/{key}-{index}.md", markdown(fields))


@scene
def subagents_with_built_in_names(site):
    site.write(".github/agents/explore.md", markdown("description: d"))
    site.write(".github/agents/general-purpose.md", markdown("name: Other\ndescription: d"))
    site.write(".github/agents/mine.md", markdown("name: general-purpose\ndescription: d"))
    switch_on(site, "/market", "kit")
    site.write("/market/kit/agents/general-purpose.md", markdown("description: d"))


@scene
def rarer_fields_of_a_server(site):
    values = {"timeout": [5000, "5000", 0, 0.5], "cwd": ["/", None], "disabled": [False, "no"]}
    servers = {
        f"{key}{index}": server("x", **{key: value})
        for key, choices in values.items()
        for index, value in enumerate(choices)
    }
    site.write("~/.copilot/mcp-config.json", {"mcpServers": servers})


@scene
def servers_in_the_form_of_vs_code(site):
    trust(site)
    site.write(".mcp.json", {"servers": {"db": server("db")}, "web": server("web")})
    site.write("~/.copilot/mcp-config.json", {"servers": {"own": server("own")}})


@scene
def no_space_after_apply_to(site):
    for name, gap in {"none": "", "unbreakable": "\xa0", "tab": "\t"}.items():
        text = markdown(f"applyTo:{gap}**/*.py\ndescription: d", f"MARK-{name}")
        site.write(f".github/instructions/{name}.instructions.md", text)


@scene
def state_from_an_older_version(site):
    folder, entry = copied(site, "kit")
    fill_plugin(site, folder)
    site.write(STATE, {"installed_plugins": [entry], "trusted_folders": [str(site.cwd)]})
    site.write(".mcp.json", {"db": server("db")})


@scene
def a_worktree_of_a_trusted_checkout(site):
    trust(site)
    site.write("/repo/.git/worktrees/side/HEAD", "ref: refs/heads/side\n")
    site.write("/repo/.git/worktrees/side/commondir", "../..\n")
    site.write("/repo/.git/worktrees/side/gitdir", f"{site.path('/side/.git')}\n")
    site.write("/side/.git", f"gitdir: {site.path('/repo/.git/worktrees/side')}\n")
    site.write("/side/.github/hooks/h.json", hooks(hook("side")))
    site.write("/side/.mcp.json", {"db": server("db")})
    site.cwd = site.path("/side/app")


@scene
def a_worktree_that_its_checkout_does_not_know(site):
    a_worktree_of_a_trusted_checkout(site)
    site.write("/repo/.git/worktrees/side/gitdir", f"{site.path('/elsewhere/.git')}\n")


@scene
def faults_in_a_marketplace(site):
    """Each marketplace has a sound plugin, and beside it an entry or a field to try."""
    entries = [
        *({"name": name} for name in ("Other.1", "an_other", "kit")),
        {"source": {"source": "github", "repo": "a/b"}},
        {"source": {"source": "npm", "package": "b"}},
        *({"author": author} for author in ("Someone", {"name": "Someone", "email": ""})),
        *({"homepage": url} for url in ("https://example.invalid", "example.invalid")),
        *({"version": 1}, {"keywords": "a"}, {"hooks": ["./h.json"]}, {"skills": ["./s"]}),
    ]
    kit = {"name": "kit", "source": "./kit"}
    changes = [{"plugins": [kit, {"name": "b", "source": "./b", **entry}]} for entry in entries]
    changes += [{"owner": "Someone"}, {"owner": {}}, {"metadata": {"version": 1}}]
    known = {}
    for index, change in enumerate(changes):
        name = f"m{index}"
        known |= marketplace(site, f"/{name}", ["kit"], at="marketplace.json")
        update(site, f"/{name}/marketplace.json", **change)
        skill(site, f"/{name}/kit/skills", name, "d")
    enabled = {f"kit@{name}": True for name in known}
    update(site, SETTINGS, extraKnownMarketplaces=known, enabledPlugins=enabled)


@scene
def parts_in_a_marketplaces_entry(site):
    parts = {
        "inline": {"mcpServers": {"inline": server("entry")}, **hooks(hook("entry"))},
        "path": {"mcpServers": "./servers.json", "skills": "./more"},
        "own": {"mcpServers": {"unused": server("entry")}},
    }
    switch_on(site, "/market", *parts)
    plugins = [{"name": name, "source": f"./{name}", **parts[name]} for name in parts]
    update(site, "/market/.claude-plugin/marketplace.json", plugins=plugins)
    skill(site, "/market/inline/skills", "usual")
    skill(site, "/market/path/more", "named")
    site.write("/market/path/servers.json", {"path": server("named")})
    site.write("/market/own/.mcp.json", {"own": server("usual")})


def in_latin_1(site, name, content):
    site.write(name, json.dumps(content, ensure_ascii=False).encode("latin-1"))


@scene
def files_that_are_not_utf_8(site):
    trust(site)
    start_in(site, "/repo/mid/sub")
    files = {
        "own": ".mcp.json",
        "parents": "/repo/.github/mcp.json",
        "users": "~/.copilot/mcp-config.json",
    }
    for name, path in files.items():
        in_latin_1(site, path, {"mcpServers": {name: server(name, env={"A": "é"})}})
    site.write(".github/mcp.json", {"mcpServers": {"hidden": server("hidden")}})
    sound = {"mcpServers": {"sound": server("sound", env={"A": "\ufffd"})}}
    site.write("/repo/mid/.mcp.json", json.dumps(sound, ensure_ascii=False).encode())
    in_latin_1(site, "/repo/.github/hooks/a.json", hooks(hook("file", comment="é")))
    in_latin_1(site, PROJECT_SETTINGS, hooks(hook("settings", comment="é")))


@scene
def files_of_plugins_that_are_not_utf_8(site):
    known = marketplace(site, "/sound", ["kit"]) | marketplace(site, "/bad", ["lost"])
    enabled = {"kit@sound": True, "lost@bad": True}
    update(site, SETTINGS, extraKnownMarketplaces=known, enabledPlugins=enabled)
    fill_plugin(site, "/sound/kit")
    fill_plugin(site, "/bad/lost")
    in_latin_1(site, "/sound/kit/hooks/hooks.json", hooks(hook("kit", comment="é")))
    manifest = {"name": "kit", "description": "é", "skills": "./more"}
    in_latin_1(site, "/sound/kit/plugin.json", manifest)
    skill(site, "/sound/kit/more", "named")
    listing = "/bad/.claude-plugin/marketplace.json"
    content = json.loads(site.path(listing).read_text())
    in_latin_1(site, listing, content | {"owner": {"name": "é"}})


def at_three_depths(site):
    """The same parts at the top, in the working folder, and in the folder between them."""
    trust(site)
    start_in(site, "/repo/mid/sub")
    folders = {"top": "/repo", "mid": "/repo/mid", "sub": "/repo/mid/sub"}
    for name, folder in folders.items():
        settings = {**hooks(hook(f"settings-{name}")), "disabledMcpServers": [name]}
        site.write(f"{folder}/.github/copilot/settings.json", settings)
        site.write(f"{folder}/.claude/settings.json", claude_hooks(f"claude-{name}"))
        site.write(f"{folder}/.github/hooks/a.json", hooks(hook(f"file-{name}")))
    servers = {name: server(name) for name in folders}
    site.write("~/.copilot/mcp-config.json", {"mcpServers": servers})


@scene
def an_empty_git_folder_in_a_checkout(site):
    at_three_depths(site)
    site.path("/repo/mid/.git").mkdir()
    update(site, PROJECT_SETTINGS, disableAllHooks=True)


@scene
def an_empty_git_folder_outside_git(site):
    at_three_depths(site)
    site.path("/repo/mid/.git").mkdir()
    shutil.rmtree(site.path("/repo/.git"))


@scene
def an_empty_git_folder_at_home(site):
    trust(site, "~/work")
    start_in(site, "~/work")
    site.write("~/.github/hooks/a.json", hooks(hook("home")))
    site.write("~/.claude/settings.json", claude_hooks("claude"))
    site.write("~/work/.github/hooks/a.json", hooks(hook("work")))
    site.path("~/.git").mkdir()


@scene
def a_git_file_that_is_no_pointer(site):
    at_three_depths(site)
    site.write("/repo/mid/.git", "Notes.\n")


@scene
def a_git_file_that_points_nowhere(site):
    at_three_depths(site)
    site.write("/repo/mid/.git", "gitdir: gone\n")


@scene
def a_checkout_at_home(site):
    shutil.copytree(site.path("/repo/.git"), site.path("~/.git"))
    trust(site, "~/")
    start_in(site, "~/work")
    known = marketplace(site, "/market", ["kit"])
    skill(site, "/market/kit/skills", "packaged")
    plugins = {"extraKnownMarketplaces": known, "enabledPlugins": {"kit@market": True}}
    site.write("~/.claude/settings.json", claude_hooks("claude") | plugins)
    site.write("~/.claude/settings.local.json", claude_hooks("local"))
    site.write("~/.github/copilot/settings.json", hooks(hook("own")))
