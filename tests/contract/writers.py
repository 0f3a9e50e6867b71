"""Each command that writes, with a set-up in which it has work to do."""

from tests.features.share.conftest import BODY, Upstream
from tests.features.switch import setups
from tests.support.forked import run_forked
from tests.support.parts import trust_in_pi
from tests.support.site import skill_text

# Where each host looks for skills, and a config of the user's that its switch would edit.
HOMES = {
    "opencode-v1": (".agents/skills", "~/.config/opencode/opencode.json", '{"model": "a/b"}\n'),
    "opencode-v2": (".agents/skills", "~/.config/opencode/opencode.json", '{"model": "a/b"}\n'),
    "v3code": (".agents/skills", "~/.config/opencode/opencode.json", '{"model": "a/b"}\n'),
    "claude-code": (".claude/skills", "~/.claude/settings.json", '{"model": "opus"}\n'),
    "codex": (".agents/skills", "~/.codex/config.toml", 'model = "a" # mine\n'),
    "gemini": (".agents/skills", "~/.gemini/settings.json", '{"ui": {"theme": "Dracula"}}\n'),
    "copilot": (".agents/skills", "~/.copilot/settings.json", '{"theme": "dim"}\n'),
    "pi": (".agents/skills", "~/.pi/agent/settings.json", '{"theme": "dark"}\n'),
}
WRITERS = {}


def writer(prepare):
    """`prepare` sets a site up, and gives the command's words."""
    WRITERS[prepare.__name__] = prepare
    return prepare


def furnish(site):
    """What the user has before any command runs."""
    skills, config, text = HOMES[site.host]
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    trust_in_pi(site)
    site.skill("mine", root=skills)
    site.write(config, text)


def _done(site, *words):
    answer = run_forked(site, *words)
    assert answer["ok"], answer


def _upstream(site):
    upstream = Upstream(site)
    upstream.commit({"skills/a/SKILL.md": skill_text("a", body=BODY), "skills/a/run.sh": "ls\n"})
    return upstream


def _added(site):
    upstream = _upstream(site)
    _done(site, "add", upstream.url, "--yes")
    return upstream


def _plugin_and_server(site):
    """OpenCode v1 has no switch for a plugin."""
    return ["tracker"] if site.host in ("opencode-v1", "v3code") else ["kit", "tracker"]


def _switchable_skill(site):
    """The user's settings for pi switch only the user's own skills."""
    if site.host != "pi":
        return "mine"
    site.skill("own", root="~/.agents/skills")
    return "own"


def _edit_installed(site):
    site.skill("a", body=BODY.replace("four", "my own line"))


@writer
def disable(site):
    return ["disable", _switchable_skill(site)]


@writer
def enable(site):
    id = _switchable_skill(site)
    _done(site, "disable", id)
    return ["enable", id]


@writer
def disable_other_kinds(site):
    setups.furnish(site, site.host)
    return ["disable", *_plugin_and_server(site)]


@writer
def enable_other_kinds(site):
    _done(site, *disable_other_kinds(site))
    return ["enable", *_plugin_and_server(site)]


@writer
def connect(site):
    return ["connect"]


@writer
def disconnect(site):
    _done(site, "connect")
    return ["connect", "--remove"]


@writer
def new(site):
    return ["new", "fresh"]


@writer
def starter_cases(site):
    return ["test", "mine", "--init"]


@writer
def fix(site):
    for name in ("first", "second"):
        site.skill(name, root=HOMES[site.host][0], description="Use for issue #1, and no other.")
    return ["check", "--fix"]


@writer
def add(site):
    return ["add", _upstream(site).url, "--yes"]


@writer
def add_behind_a_guard(site):
    return ["add", _upstream(site).url, "--yes", "--ask", "--global"]


@writer
def add_a_set_up(site):
    upstream = _upstream(site)
    rule = {"permission": {"bash": {"sudo *": "deny"}}}
    upstream.commit(
        {"opencode.json": rule, ".claude/settings.json": {"permissions": {"deny": ["X"]}}}
    )
    return ["add", upstream.url, "--yes"]


@writer
def patch(site):
    _added(site)
    _edit_installed(site)
    return ["patch", "a"]


@writer
def update(site):
    _added(site).revise("one", "upstream's line")
    _edit_installed(site)
    return ["update", "--yes"]


@writer
def rollback(site):
    _added(site).revise("one", "upstream's line")
    _done(site, "update", "--yes")
    _edit_installed(site)
    return ["rollback", "a", "--yes"]


@writer
def install(site):
    _added(site)
    site.git("add", "skillyard.lock", HOMES[site.host][0] + "/mine")
    site.git("clean", "-fdq")
    return ["install", "--yes"]


@writer
def remove(site):
    _added(site)
    _edit_installed(site)
    return ["remove", "a", "--yes"]


@writer
def sync(site):
    site.skill("a")
    _done(site, "sync")
    site.skill("a", body="Newer.")
    site.skill("b")
    return ["sync"]


@writer
def sync_every_kind(site):
    site.write(".gemini/commands/old.toml", 'prompt = "Old."\n')
    words = ["sync", "--kind", "all", "--host", "pi", "--trust"]
    _done(site, *words)
    site.path(".gemini/commands/old.toml").unlink()
    site.write("GEMINI.md", "Be brief.\n")
    site.write(".gemini/settings.json", {"mcpServers": {"db": {"command": "db"}}})
    return words


@writer
def publish(site):
    site.skill("a")
    site.write("site/CNAME", "skills.example.invalid\n")
    return ["publish", ".agents/skills", "--out", "site"]
