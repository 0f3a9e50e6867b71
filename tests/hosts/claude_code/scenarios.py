"""Set-ups that each pin down some rules of Claude Code, with what the real host offers there.

Each function fills a site, and gives the ids in the first request, by kind.
"""

import json
import shutil

from tests.support.parts import hooks, server_entry, subagent_text, write_marketplace, write_plugin
from tests.support.site import skill_text

SETTINGS = "~/.claude/settings.json"
STATE = "~/.claude.json"


def described(description="About it."):
    return f"---\ndescription: {description}\n---\nGo.\n"


def events(mark, event="SessionStart", matcher=None):
    found = hooks(event, f"HOOK-{mark}")["hooks"]
    if matcher:
        found[event][0]["matcher"] = matcher
    return found


def local_marketplace(site, entries, switches=None):
    """A folder that the user's settings declare, with every entry enabled."""
    folder = write_marketplace(site, "/market", "m", entries)
    names = [entry if isinstance(entry, str) else entry["name"] for entry in entries]
    enabled = {f"{name}@m": True for name in names} | (switches or {})
    declared = {"m": {"source": {"source": "directory", "path": str(folder)}}}
    site.write(SETTINGS, {"extraKnownMarketplaces": declared, "enabledPlugins": enabled})


def plugin(site, name, manifest=(), **entry):
    """With a `manifest` of None there is no such file. Gives the plugin's entry."""
    if manifest is not None:
        content = {"name": name, **dict(manifest)}
        site.write(f"/market/plugins/{name}/.claude-plugin/plugin.json", content)
    return {"name": name, "source": f"./plugins/{name}", **entry}


def manifests_and_entries(site):
    for name in ("man", "ent", "bare", "clash"):
        folder = f"/market/plugins/{name}"
        site.skill("usual", root=f"{folder}/skills")
        site.skill("more", root=f"{folder}/x")
        for kind, text in (("commands", described()), ("agents", described())):
            site.write(f"{folder}/{kind}/usual-{kind}.md", text)
            site.write(f"{folder}/{kind}.md", text)
        usual = events(f"{name}-start") | events(f"{name}-prompt", "UserPromptSubmit")
        site.write(f"{folder}/hooks/hooks.json", {"hooks": usual})
        site.write(f"{folder}/.mcp.json", {"usual": server_entry(name)})

    def parts(name):
        paths = {"skills": "./x", "commands": ["./commands.md"], "agents": ["./agents.md"]}
        servers = {"more": server_entry(f"more of {name}")}
        return paths | {"hooks": events(f"{name}-more"), "mcpServers": servers}

    entries = [
        plugin(site, "man", parts("man")),
        plugin(site, "ent", **parts("ent")),
        plugin(site, "bare", None, **parts("bare")),
        plugin(site, "clash", **parts("clash"), strict=False),
    ]
    local_marketplace(site, entries)
    return {
        "catalog": """man:usual man:more man:commands ent:usual ent:more ent:commands
            ent:usual-commands bare:usual bare:more bare:commands bare:usual-commands""",
        "subagents": "man:agents ent:agents ent:usual-agents bare:agents bare:usual-agents",
        "hooks": "man-start man-prompt man-more ent-more ent-prompt bare-more",
        "servers": """plugin_man_usual plugin_man_more plugin_ent_usual plugin_bare_usual
            plugin_bare_more""",
    }


def ids_of_a_plugins_files(site):
    kit = "/market/plugins/kit"
    site.write(f"{kit}/skills/folder/SKILL.md", skill_text("another-name"))
    site.write(f"{kit}/skills/a b.c/SKILL.md", described())
    site.write(f"{kit}/skills/too/deep/SKILL.md", described())
    site.write(f"{kit}/skills/undescribed/SKILL.md", "# Heading\n")
    site.skill("scoped", root=f"{kit}/skills", extra="paths: src\n")
    site.write(f"{kit}/commands/scoped.md", "No description, so the skill is listed.")
    site.write(f"{kit}/commands/ops/page.md", described())
    site.write(f"{kit}/commands/whole/SKILL.md", described())
    site.write(f"{kit}/commands/whole/helper.md", described())
    site.write(
        f"{kit}/workflows/w.js", "export const meta = { name: 'flow', description: 'A <b>' }"
    )
    site.write("/market/plugins/top/SKILL.md", skill_text("from-frontmatter"))
    site.write("/market/plugins/object/c.md", described())
    commands = {
        "one": {"source": "./c.md", "description": "Other."},
        "two": {"content": described()},
    }
    site.skill("chosen", root="/market/skills")
    site.skill("left", root="/market/skills")
    entries = [
        plugin(site, "kit", {"name": "box"}),
        plugin(site, "top"),
        plugin(site, "object", {"commands": commands}),
        {"name": "pick", "source": "./", "strict": False, "skills": ["./skills/chosen"]},
        {"name": "again", "source": "./", "strict": False, "skills": ["./skills/chosen"]},
    ]
    local_marketplace(site, entries, {"unlisted@m": True, "kit@unknown": True})
    overrides = {"box:folder": "off", "box:ops:page": "name-only"}
    site.write(".claude/settings.json", {"skillOverrides": overrides})
    return {
        "catalog": """box:folder box:a-b-c box:scoped box:ops:page box:whole box:flow
            top:from-frontmatter object:one object:two pick:chosen"""
    }


def plugins_that_do_not_load(site):
    manifests = {
        "sound": {"author": "Of the wrong type, which is forgiven."},
        "off": {},
        "new": {},
        "needy": {"dependencies": ["off"]},
        "needier": {"dependencies": [{"name": "needy"}]},
        "content": {"dependencies": ["sound@m"]},
        "path": {"skills": "skills"},
        "guard": {},
        "broken": {},
    }
    entries = [plugin(site, name, manifest) for name, manifest in manifests.items()]
    for name in manifests:
        site.skill("a", root=f"/market/plugins/{name}/skills")
    site.write("/market/plugins/broken/.claude-plugin/plugin.json", '{"name":')
    site.write("/market/plugins/guard/hooks/hooks.json", {"hooks": {"PreToolUse": [{"x": 1}]}})
    local_marketplace(site, [*entries, plugin(site, "gone", None)], {"off@m": False})
    listing = site.path("/market/.claude-plugin/marketplace.json")
    site.write(listing, json.loads(listing.read_text()) | {"renames": {"old": "new"}})
    site.write(SETTINGS, site.path(SETTINGS).read_text().replace("new@m", "old@m"))
    return {"catalog": "sound:a new:a content:a"}


def copies_from_a_clone(site):
    """The files are as the host leaves them after it has installed from git."""
    clone = "/moved/marketplaces/g"
    names = ["copied", "uncopied", "idle", "teams", "local", "pinned"]
    rows = {}
    for name in names:
        write_plugin(site, f"{clone}/plugins/{name}", name, ["in-clone"])
        copy = write_plugin(site, f"/moved/cache/g/{name}/1.0.0", name, ["in-copy"])
        rows[f"{name}@g"] = [{"scope": "user", "installPath": str(copy), "version": "1.0.0"}]
    shutil.rmtree(site.path("/moved/cache/g/uncopied"))
    rows["teams@g"][0] |= {"scope": "project", "projectPath": str(site.repository("/other"))}
    recorded = {"strict": True, "relativeSource": "./plugins/pinned", "skills": ["./x"]}
    rows["pinned@g"][0]["entryDeclarations"] = recorded
    site.skill("recorded", root="/moved/cache/g/pinned/1.0.0/x")
    location = str(write_marketplace(site, clone, "g", names))
    source = {"source": "git", "url": "http://127.0.0.1:1/g.git"}
    known = {"source": source, "installLocation": location, "lastUpdated": "2027-01-01T00:00:00Z"}
    site.write("/moved/known_marketplaces.json", {"g": known})
    site.write("/moved/installed_plugins.json", {"version": 2, "plugins": rows})
    site.env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = str(site.path("/moved"))
    enabled = dict.fromkeys(["copied@g", "uncopied@g", "pinned@g"], True)
    site.write(SETTINGS, {"enabledPlugins": enabled})
    site.write(".claude/settings.json", {"enabledPlugins": {"teams@g": True, "local@g": False}})
    site.write(".claude/settings.local.json", {"enabledPlugins": {"local@g": True}})
    return {"catalog": "copied:in-copy local:in-copy pinned:in-copy pinned:recorded"}


def a_missing_copy_is_made_again(site):
    """The user's settings declare the marketplace, as they do after `marketplace add`."""
    offered = copies_from_a_clone(site)
    known = json.loads(site.path("/moved/known_marketplaces.json").read_text())
    declared = {"extraKnownMarketplaces": {"g": {"source": known["g"]["source"]}}}
    site.write(SETTINGS, json.loads(site.path(SETTINGS).read_text()) | declared)
    return {"catalog": f"{offered['catalog']} uncopied:in-clone"}


def plugins_of_no_marketplace(site):
    site.skill("installed", root="/market/plugins/taken/skills")
    local_marketplace(site, [plugin(site, "taken")])
    write_plugin(site, "~/.claude/skills/taken", "taken", ["standing"])
    write_plugin(site, "~/.claude/skills/shy", "shy", ["a"], defaultEnabled=False)
    write_plugin(site, "~/.claude/skills/both", "both", ["users"])
    write_plugin(site, "sub/.claude/skills/both", "both", ["projects"])
    write_plugin(site, "sub/.claude/skills/here", "here", ["a"])
    write_plugin(site, ".claude/skills/above", "above", ["a"])
    site.env["CLAUDE_CODE_PLUGIN_DIRS"] = str(write_plugin(site, "/named", "named", ["a"]))
    site.write(STATE, {"projects": {site.cwd.as_posix(): {"hasTrustDialogAccepted": True}}})
    site.skill("twice", root="~/.claude/skills", extra="disable-model-invocation: true\n")
    site.skill("twice", root=".claude/skills")
    site.cwd /= "sub"
    return {"catalog": "taken:installed both:users here:a named:a twice"}


def subagents(site):
    kit = write_plugin(site, "~/.claude/skills/kit", "kit")
    fields = {
        "listed": "tools: Read Grep, Bash(git add, git rm)",
        "star": 'tools: [Read, "*"]',
        "except": "disallowedTools: Write",
        "none": "tools: Write\ndisallowedTools: Write",
        "memory": "tools: Grep\nmemory: user",
        "hooked": "hooks: 3",
        "denied": "model: haiku",
    }
    for folder in ("~/.claude/agents", f"{kit}/agents"):
        for name, extra in fields.items():
            site.write(f"{folder}/{name}.md", subagent_text(name, extra=f"{extra}\n"))
        site.write(f"{folder}/team/x.md", subagent_text("deep", r"A\nb <x> <example>c</example>"))
        site.write(f"{folder}/nameless.md", described())
        site.write(f"{folder}/silent.md", "---\nname: silent\n---\n")
        site.write(f"{folder}/README.md", "# Our subagents\n")
    for folder in ("~/", "", "sub/", "/"):
        site.write(f"{folder}.claude/agents/near.md", subagent_text("near", f"In {folder}."))
    site.write("/.claude/agents/beyond.md", subagent_text("beyond"))
    site.write(
        SETTINGS, {"permissions": {"deny": ["Task(denied)", "Agent(kit:star)", "Agent(l*)"]}}
    )
    site.cwd /= "sub"
    return {
        "subagents": """listed star except none memory deep near kit:listed kit:except kit:none
            kit:memory kit:hooked kit:denied kit:team:deep kit:nameless kit:silent kit:README"""
    }


def hooks_that_add_context(site):
    matchers = {"named": "clear|startup", "pattern": "st.*", "part": "tart", "later": "compact"}
    groups = [events(mark, matcher=text)["SessionStart"][0] for mark, text in matchers.items()]
    untyped = events("untyped")["SessionStart"][0]
    del untyped["hooks"][0]["type"]
    others = events("prompt", "UserPromptSubmit", "any") | events("stop", "Stop")
    site.write(SETTINGS, {"hooks": {"SessionStart": [*groups, untyped], **others}})
    site.write(".claude/settings.json", {"hooks": events("unguarded") | {"PreToolUse": [{}]}})
    for name, start in (("plain", ""), ("marked", "\ufeff"), ("commented", "// Hooks\n")):
        folder = write_plugin(site, f"~/.claude/skills/{name}", name)
        site.write(f"{folder}/hooks/hooks.json", start + json.dumps({"hooks": events(name)}))
    return {"hooks": "named pattern prompt plain"}


def all_hooks_disabled(site):
    kit = write_plugin(site, "~/.claude/skills/kit", "kit", ["a"])
    site.write(f"{kit}/hooks/hooks.json", {"hooks": events("plugin")})
    site.write(SETTINGS, {"hooks": events("user")})
    site.write(".claude/settings.json", {"disableAllHooks": True})
    return {"catalog": "kit:a"}


def servers(site):
    def named(*names, of):
        return {name: server_entry(f"{name} of {of}") for name in names}

    broken = {"untyped": {"url": "http://127.0.0.1:1"}, "workspace": server_entry("reserved")}
    shared = named("pending", "rejected", "replaced", "paused", of="the project") | broken
    site.write(".mcp.json", "\ufeff" + json.dumps({"mcpServers": shared}))
    site.write("/.mcp.json", {"mcpServers": named("above", of="above")})
    users = named("own", "replaced", "denied", "toolless", of="the user")
    here = {
        "mcpServers": named("local", of="here"),
        "disabledMcpServers": ["paused", "plugin:kit:b"],
    }
    site.write(STATE, {"mcpServers": users, "projects": {site.cwd.as_posix(): here}})
    switches = {
        "disabledMcpjsonServers": ["rejected", "replaced"],
        "deniedMcpServers": [{"serverName": "denied"}],
        "permissions": {"deny": ["mcp__toolless"]},
    }
    site.write(SETTINGS, switches)
    kit = write_plugin(site, "~/.claude/skills/kit", "kit")
    site.write(f"{kit}/.mcp.json", named("a", "b", of="kit") | {"repeat": users["own"]})
    return {"servers": "pending above own replaced local plugin_kit_a"}


SCENARIOS = (
    manifests_and_entries,
    ids_of_a_plugins_files,
    plugins_that_do_not_load,
    copies_from_a_clone,
    a_missing_copy_is_made_again,
    plugins_of_no_marketplace,
    subagents,
    hooks_that_add_context,
    all_hooks_disabled,
    servers,
)
