"""Seeded random set-ups, mixing the features whose interplay is easy to get wrong."""

import json
from random import Random

IDS = ["deploy", "db-seed", "db-drop", "notes", "7", "git log", "Pdf"]
PATTERNS = [*IDS, "*", "db-*", "*e*", "?df", "git *", "nothing"]
AGENTS = ["build", "plan", "explore", "docs"]
BASES = ["", "home/", "repo/", "repo/app/"]
SKILL_ROOTS = [
    *(f"{base}{tool}/skills" for base in BASES for tool in (".claude", ".agents", ".opencode")),
    *("home/.config/opencode/skills", "repo/.opencode/skill", "repo/app/extra", "home/more"),
]
CONFIG_FOLDERS = ["home/.config/opencode/", *(f"{base}.opencode/" for base in BASES)]
FLAGS = ["DISABLE_PROJECT_CONFIG", "DISABLE_CLAUDE_CODE", "DISABLE_EXTERNAL_SKILLS"]
DESCRIPTIONS = [
    *("Plain {}.", '"Quoted: {}"', "Use when: {}", ">\n  Folded\n  {}", "{} # note", "'It''s {}'"),
    *("", "12", "[{}]", "@{}", '"Open {}', "{}\ndisable-model-invocation: true"),
    *("{}\nmetadata:\n\ttabbed: x", "{}\nargument-hint: a: b"),
]


def random_case(host, seed):
    random = Random(f"{host} {seed}")
    files = {"repo/docs/a.md": "A.\n", "home/style.md": "Style.\n"}
    for copy in range(random.randint(5, 10)):
        files |= _skill(random, copy)
    for folder in random.sample([*CONFIG_FOLDERS, *BASES], 4):
        name = random.choice(["opencode.json", "opencode.jsonc"])
        files[folder + name] = json.dumps(_config(random, host), indent=random.choice([None, 2]))
    for folder in random.sample(CONFIG_FOLDERS, 2):
        rules = json.dumps(_permission(random))
        files[f"{folder}agents/{random.choice(AGENTS)}.md"] = (
            f"---\npermission: {rules}\n---\nHi.\n"
        )
    files["home/.config/opencode/agent/docs.md"] = "Write docs.\n"
    for folder in random.sample([*BASES, "home/.claude/", "home/.config/opencode/"], 3):
        files[folder + random.choice(["AGENTS.md", "CLAUDE.md", "CONTEXT.md"])] = f"In {folder}.\n"
    agents = {agent: {} for agent in random.sample(AGENTS, 2)}
    return {
        "id": f"seed-{seed}",
        "host": host,
        "files": files,
        "git": random.choice([["repo"], ["repo"], ["repo", "repo/app"], []]),
        "cwd": random.choice(["repo", "repo/app"]),
        "env": {f"OPENCODE_{flag}": "1" for flag in FLAGS if random.random() < 0.1},
        "expect": {"skills": {}, "effects": agents, "instructions": []},
    }


def _skill(random, copy):
    id = random.choice(IDS)
    description = random.choice(DESCRIPTIONS[:6] if random.random() < 0.6 else DESCRIPTIONS)
    text = (
        f'---\nname: "{id}"\ndescription: {description.format(f"copy {copy}")}\n---\nBody {copy}.\n'
    )
    text = random.choice([text, text, text.replace("\n", "\r\n"), f"\ufeff{text}"])
    group = random.choice(["", "", "", "group/", ".hidden/", "notes/"])
    name = random.choice([f"{id}/SKILL.md"] * 5 + [f"{id}.md", "other/SKILL.md", f"{id}/skill.md"])
    return {f"{random.choice(SKILL_ROOTS)}/{group}{name}": text}


def _effect(random):
    return random.choice(["allow", "ask", "deny"])


def _permission(random):
    patterns = {pattern: _effect(random) for pattern in random.sample(PATTERNS, 3)}
    entries = [("skill", patterns), ("skill", patterns), ("skill", _effect(random))]
    entries += [("*", _effect(random)), ("sk*", patterns), ("bash", "ask")]
    return dict(random.sample(entries, 2))


def _native_rules(random):
    patterns = random.sample(PATTERNS, 2)
    return [{"action": "skill", "resource": p, "effect": _effect(random)} for p in patterns]


def _config(random, host):
    agent = {"permission": _permission(random), "tools": {"skill": random.random() < 0.5}}
    options = {
        "permission": _permission(random),
        "tools": {"skill": random.random() < 0.7},
        "agent": {random.choice(AGENTS): dict(random.sample(list(agent.items()), 1))},
        "skills": {"paths": random.sample(["extra", "app/extra", "~/more"], 2)},
        "instructions": random.sample(["docs/*.md", "~/style.md", "CONTEXT.md"], 2),
    }
    if host == "v2":
        action, prefix = random.choice([("tool.use", "skill:"), ("skill.use", "")])
        policy = {"action": action, "resource": prefix + random.choice(PATTERNS)}
        options["policies"] = [{**policy, "effect": random.choice(["allow", "deny"])}]
        options["permissions"] = _native_rules(random)
        options["agents"] = {random.choice(AGENTS): {"permissions": _native_rules(random)}}
    return dict(random.sample(list(options.items()), random.randint(1, 4)))
