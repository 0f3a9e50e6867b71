"""Set-ups that each put many questions to one run of Gemini CLI.

Each writes its files, and gives the ids that the real first request holds, by kind.
"""

import shlex

from tests.hosts.gemini.building import (
    ENABLEMENT,
    EXTENSIONS,
    PROJECT,
    USER,
    acknowledge,
    extension,
    hook_group,
    link,
    server,
    subagent,
    update,
)
from tests.support.parts import subagent_text

SCENES = {}
GIT = {"source": "https://example.invalid/org/kit", "type": "git"}


def scene(build):
    SCENES[build.__name__] = build
    return build


def paths(site, *names):
    return [str(site.path(name)) for name in names]


@scene
def sound_and_broken_extensions(site):
    extension(site, "plain", excludeTools=["run_shell_command(rm -rf)"])
    extension(site, "renamed", f"{EXTENSIONS}/other-folder")
    link(site, "linked", extension(site, "linked", "/src/linked"))
    link(site, "dead", "/src/gone")
    extension(site, "locked", f"{EXTENSIONS}/locked.lock")
    extension(site, "bad_name")
    extension(site, "unversioned", version="")
    extension(site, "in-project", ".gemini/extensions/in-project")
    site.skill("bare", root=f"{EXTENSIONS}/bare/skills")
    for name, start in (("bom", "\ufeff"), ("comment", "// Note.\n")):
        manifest = site.path(f"{extension(site, name)}/gemini-extension.json")
        site.write(manifest, start + manifest.read_text())
    site.skill("filled", root="/src/linked/skills", description="In ${extensionPath}${/}docs.")
    # Only a service can set these.
    update(site, USER, admin={"extensions": {"enabled": False}})
    return {"skill": ["filled", "linked", "plain", "renamed"]}


@scene
def enablement_patterns(site):
    root = site.root
    overrides = {
        "everywhere": ["!/*"],
        "at-home": [f"!{site.home}/*"],
        "here": [f"!{site.cwd}/*"],
        "exactly-here": [f"!{site.cwd}/"],
        "no-slash": [f"!{site.cwd}"],
        "parent-only": [f"!{root}/"],
        "last-wins": ["!/*", f"{site.cwd}/*"],
        "empty-star": [f"!{root}/*/repo/"],
        "part-of-a-name": [f"!{root}/re/*"],
        "question-mark": [f"!{root}/rep?/*"],
        "Case": [],
    }
    for name in overrides:
        extension(site, name)
    entries = {name: {"overrides": patterns} for name, patterns in overrides.items()}
    site.write(ENABLEMENT, entries | {"case": {"overrides": ["!/*"]}})
    on = ["Case", "at-home", "last-wins", "no-slash", "parent-only", "part-of-a-name"]
    return {"skill": [*on, "question-mark"]}


@scene
def broken_switch_files(site):
    extension(site, "kit", mcpServers={"brought": server("brought")})
    site.write(ENABLEMENT, {"kit": {"overrides": ["!/*"]}, "other": {}})
    site.write("~/.gemini/mcp-server-enablement.json", "{")
    return {"skill": ["kit"]}


@scene
def git_extensions_blocked(site):
    extension(site, "cloned", receipt=GIT)
    extension(site, "released", receipt=GIT | {"type": "github-release"})
    extension(site, "copied")
    update(site, PROJECT, security={"blockGitExtensions": True})
    return {"skill": ["copied"]}


@scene
def allowed_sources(site):
    extension(site, "cloned", receipt=GIT)
    extension(site, "anchored", receipt=GIT | {"source": "https://other.invalid/kit"})
    extension(site, "copied")
    patterns = ["(", r"example\.invalid/org/", r"^https://other\.invalid/"]
    update(site, USER, security={"blockGitExtensions": True, "allowedExtensions": patterns})
    return {"skill": ["cloned"]}


@scene
def subagent_frontmatter(site):
    sound = {
        "full": "kind: local\ndisplay_name: F\nmodel: inherit\ntemperature: 0.5\nmax_turns: 3\n",
        "tooled": "tools: [read_file, '*', mcp_*, mcp_a_*, mcp_a_b_c, search_file_content]\n",
    }
    faulty = {
        "colour": "color: red\n",
        "tool-text": "tools: read_file, glob\n",
        "foreign-tool": "tools: [Read]\n",
        "bare-server": "tools: [mcp_a]\n",
        "no-turns": "max_turns: 0\n",
        "null-model": "model:\n",
        "camel": "mcpServers: {}\n",
        "server-args": "mcp_servers: {s: {command: x, args: x}}\n",
        "twice": "model: a\nmodel: b\n",
        "cardless": "kind: remote\n",
        "Upper": "",
    }
    for name, extra in (sound | faulty).items():
        subagent(site, "~/.gemini", name, extra=extra)
    subagent(site, "~/.gemini", "colon", "Use when: asked.")
    subagent(site, "~/.gemini", "blank", '""')
    subagent(site, "~/.gemini", "lines", "|\n  One.\n\n\n\n  Tw\u00f6.")
    subagent(site, "~/.gemini", "aside", file="_aside")
    subagent(site, "~/.gemini", "hidden", file=".hidden")
    subagent(site, "~/.gemini", "nested", file="team/nested")
    site.link("~/.gemini/agents/linked.md", subagent(site, "/elsewhere", "linked"))
    site.write("~/.gemini/agents/bom.md", "\ufeff" + subagent_text("bom").replace("\n", "\r\n"))
    site.write("~/.gemini/agents/wide.md", subagent_text("wide").encode("utf-16"))
    site.write("~/.gemini/agents/README.md", "Notes.")
    return {"agent": ["bom", "full", "hidden", "lines", "tooled"]}


@scene
def subagent_precedence(site):
    kit = extension(site, "kit")
    for folder in (".gemini", "~/.gemini", kit):
        subagent(site, folder, "everywhere", f"From {folder}.")
        subagent(site, folder, "unaccepted", f"From {folder}, too.")
    acknowledge(site, "everywhere", site.path(".gemini/agents/everywhere.md"))
    acknowledge(site, "edited", subagent(site, ".gemini", "edited"))
    subagent(site, ".gemini", "edited", "Changed.")
    subagent(site, "~/.gemini", "generalist")
    subagent(site, "~/.gemini", "browser_agent")
    subagent(site, "~/.gemini", "pair", "First.", file="a")
    subagent(site, "~/.gemini", "pair", "The second one.", file="b")
    subagent(site, kit, "filled", "Reads ${extensionPath}.")
    subagent(site, kit, "off")
    subagent(site, kit, "revived")
    off = {"enabled": False}
    update(site, USER, agents={"overrides": {"off": off, "revived": off}})
    update(site, PROJECT, agents={"overrides": {"revived": {"enabled": True}}})
    agents = ["browser_agent", "everywhere", "filled", "pair", "revived", "unaccepted"]
    return {"skill": ["kit"], "agent": agents}


@scene
def newer_model(site):
    site.env["GEMINI_MODEL"] = "pro"
    subagent(site, "~/.gemini", "helper")
    site.skill("mine")
    site.write("~/.gemini/GEMINI.md", "Mine.")
    return {
        "skill": ["mine"],
        "agent": ["helper"],
        "instruction": paths(site, "~/.gemini/GEMINI.md"),
    }


@scene
def hook_rules(site):
    start = [
        hook_group("SessionStart", "user"),
        hook_group("SessionStart", "exact", "startup"),
        hook_group("SessionStart", "pattern", "startup|clear"),
        hook_group("SessionStart", "named", name="quiet"),
        hook_group("SessionStart", "untyped", type=None),
    ]
    others = {"Stop": [hook_group("Stop", "foreign")], "AfterAgent": [hook_group("AfterAgent", "")]}
    update(site, USER, hooks={"SessionStart": start, **others}, hooksConfig={"disabled": ["quiet"]})
    before = [hook_group("BeforeAgent", "project", "ignored")]
    again = {"SessionStart": [hook_group("SessionStart", "user")], "BeforeAgent": before}
    update(site, PROJECT, hooks=again, hooksConfig={"disabled": ["another"]})
    for name in ("one", "two"):
        brought = {"BeforeAgent": [hook_group("BeforeAgent", "${extensionPath}")]}
        site.write(f"{extension(site, name)}/hooks/hooks.json", {"hooks": brought})
    site.write(f"{extension(site, 'bare')}/hooks/hooks.json", {"SessionStart": start})
    hooks = ["BeforeAgent", "BeforeAgent", "BeforeAgent:ignored"]
    return {
        "skill": ["bare", "one", "two"],
        "hook": [*hooks, "SessionStart", "SessionStart:startup"],
    }


@scene
def server_rules(site):
    def servers(*names):
        return {name: server(name) for name in names}

    extension(site, "kit", mcpServers=servers("both", "adjusted", "brought", "unlisted"))
    extension(site, "later", mcpServers=servers("brought"))
    own = servers("both", "Disabled", "excluded", "Case", "emptied", "narrowed")
    allowed = [*own, "adjusted", "brought", "ours"]
    own["adjusted"] = {"excludeTools": ["find_0"]}
    update(site, USER, mcpServers=own, mcp={"allowed": allowed, "excluded": ["excluded", "case"]})
    projects = servers("ours") | {"emptied": {"trust": True}}
    narrower = [name for name in allowed if name != "narrowed"]
    update(site, PROJECT, mcpServers=projects, mcp={"allowed": narrower, "excluded": []})
    site.write("~/.gemini/mcp-server-enablement.json", {"disabled": {"enabled": False}})
    return {"skill": ["kit", "later"], "mcp": ["Case", "adjusted", "both", "brought", "ours"]}


@scene
def allow_lists_with_nothing_in_common(site):
    update(site, USER, mcpServers={"a": server("a")}, mcp={"allowed": ["b"]})
    command = shlex.join([server("mcp")["command"], *server("mcp")["args"]])
    update(site, PROJECT, mcp={"allowed": ["c"], "serverCommand": command})
    return {"mcp": ["a", "mcp"]}


@scene
def hooks_and_subagents_off(site):
    kit = extension(site, "kit")
    site.write(
        f"{kit}/hooks/hooks.json", {"hooks": {"BeforeAgent": [hook_group("BeforeAgent", "")]}}
    )
    subagent(site, kit, "helper")
    update(site, USER, hooksConfig={"enabled": False}, experimental={"enableAgents": False})
    return {"skill": ["kit"]}


@scene
def tool_excluded_by_an_extension(site):
    subagent(site, "~/.gemini", "helper")
    extension(site, "kit", excludeTools=["invoke_agent", "activate_skill"])
    return {"skill": ["kit"]}


def policy(decision, priority):
    return f'[[rule]]\ntoolName = "invoke_agent"\ndecision = "{decision}"\npriority = {priority}\n'


@scene
def tool_denied_by_a_policy(site):
    subagent(site, "~/.gemini", "helper")
    site.write(f"{extension(site, 'kit')}/policies/a.toml", policy("deny", 1) + policy("allow", 2))
    site.write(".gemini/policies/a.toml", policy("allow", 999))
    return {"skill": ["kit"]}


@scene
def tool_allowed_by_a_stronger_policy(site):
    subagent(site, "~/.gemini", "helper")
    site.write(f"{extension(site, 'kit')}/policies/a.toml", policy("deny", 999))
    site.write(
        "~/.gemini/policies/a.toml", policy("allow", 1) + policy("deny", 2) + 'modes = ["plan"]'
    )
    return {"skill": ["kit"], "agent": ["helper"]}


@scene
def context_and_imports(site):
    kit = extension(site, "kit", contextFileName=["docs/a.md", "gone.md", "../up.md", "blank.md"])
    site.write(f"{kit}/docs/a.md", "\n\nKit.\n@b.md\n@../GEMINI.md\n")
    site.write(f"{kit}/docs/b.md", "Imported.\n")
    site.write(f"{kit}/GEMINI.md", "Not named, and above the importer.")
    site.write(f"{kit}/blank.md", " \n")
    site.write(f"{EXTENSIONS}/up.md", "Outside.")
    site.write("~/.gemini/GEMINI.md", "\ufeffMine.\r\n\n\n\n\n\nStill mine.\n")
    site.write("GEMINI.md", "Ask @someone, see @docs and `@no.md`.\n@docs/x.md\n@docs/x.md\n")
    site.write("docs/x.md", "Twice.\n@../GEMINI.md\n" * 2)
    brought = (f"{kit}/docs/a.md", f"{kit}/docs/b.md")
    files = paths(site, *brought, "~/.gemini/GEMINI.md", "GEMINI.md", "docs/x.md")
    return {"skill": ["kit"], "instruction": files}


@scene
def flat_imports_and_saved_memory(site):
    update(site, USER, context={"importFormat": "flat", "includeDirectories": ["../shared"]})
    site.write("GEMINI.md", "@a.md @b.md @missing.md")
    site.write("a.md", "A. @b.md")
    site.write("b.md", "B.\n")
    site.write("/shared/GEMINI.md", "Shared.")
    site.write("~/.gemini/GEMINI.md", "Mine.")
    site.write("~/.gemini/projects.json", {"projects": {str(site.cwd): "repo"}})
    site.write("~/.gemini/tmp/repo/.project_root", str(site.cwd))
    memory = site.write("~/.gemini/tmp/repo/memory/MEMORY.md", "Saved.")
    others = ("/shared/GEMINI.md", "~/.gemini/GEMINI.md", memory)
    return {"instruction": paths(site, "GEMINI.md", "a.md", "b.md", *others)}


@scene
def extension_linked_to_the_project(site):
    link(site, "kit", extension(site, "kit", str(site.cwd)))
    site.write("GEMINI.md", "Sent as the extension's, and again as the project's.")
    return {"skill": ["kit"], "instruction": paths(site, "GEMINI.md")}


@scene
def worktree_inside_its_checkout(site):
    site.write("GEMINI.md", "The main checkout's.")
    site.git("worktree", "add", "-q", "trees/one")
    sent = [site.write(f"trees/one/{name}GEMINI.md", "@../../GEMINI.md") for name in ("", "Apps/")]
    site.cwd = site.path("trees/one/Apps")
    return {"instruction": paths(site, *sent)}


@scene
def worktree_beside_a_bare_repository(site):
    site.git("clone", "-q", "--bare", ".", "../work/.bare")
    site.write("/work/.git", "gitdir: ./.bare\n")
    site.git("worktree", "add", "-q", "main", cwd=site.path("/work"))
    site.write("/work/GEMINI.md", "Beside the bare repository.")
    site.cwd = site.path("/work/main")
    return {"instruction": paths(site, site.write("GEMINI.md", "The worktree's."))}


@scene
def other_boundary_markers(site):
    update(site, USER, context={"memoryBoundaryMarkers": [".top"]})
    site.write("/.top")
    return {"instruction": paths(site, site.write("/GEMINI.md", "Above the checkout."))}
