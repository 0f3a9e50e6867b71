"""Records `data/` with an installed release: `python -m tests.released.record RELEASE_PYTHON`.

The recordings stand for what users have on disk, so a failing test is no reason to record again.
"""

import json
import stat
import subprocess
import sys
import tempfile
import zlib
from base64 import b64encode
from functools import partial
from pathlib import Path

from tests.released.snapshots import DATA, KEYS, PYTHON, ROOT
from tests.support.site import Site

OPENCODE = '{\n  // Mine.\n  "permission": {"skill": "ask"}\n}\n'
OPENCODE_V2 = """{
  // Mine.
  "permissions": [{"action": "skill", "resource": "other", "effect": "deny"}]
}
"""
CODEX = '# Mine.\nmodel = "small"\n'
GEMINI = '{\n\t"ui": {"theme": "Dracula"}\n}\n'
# The config that the user already has in each case of `disable`.
CONFIGS = {
    "opencode-v1": ("~/.config/opencode/opencode.jsonc", OPENCODE),
    "opencode-v1 --project": ("opencode.json", '{"permission": "allow"}'),
    "opencode-v2": ("~/.config/opencode/opencode.jsonc", OPENCODE_V2),
    "opencode-v2 --project": ("opencode.jsonc", OPENCODE_V2),
    "claude-code": ("~/.claude/settings.json", '{\n  "skillOverrides": {"deploy": "on"}\n}\n'),
    "claude-code --project": (".claude/settings.json", '{"model": "small"}\n'),
    "codex": ("~/.codex/config.toml", CODEX),
    "gemini": ("~/.gemini/settings.json", GEMINI),
    "gemini --project": (".gemini/settings.json", GEMINI),
}
# The file that the user already has in each case of `connect`.
CONNECTIONS = {
    "opencode-v1": CONFIGS["opencode-v1"],
    "opencode-v1 --search": CONFIGS["opencode-v1"],
    "opencode-v2": CONFIGS["opencode-v2"],
    "opencode-v2 --search": CONFIGS["opencode-v2"],
    "v3code": ("~/notes.txt", "Mine.\n"),
    "claude-code": ("~/.claude.json", '{\n  "numStartups": 3\n}\n'),
    "codex": CONFIGS["codex"],
    "gemini": CONFIGS["gemini"],
}
SERVERS = {"mcpServers": {"tracker": {"command": "npx", "args": ["tracker-mcp"]}}}
# No digest of what these files reach holds a path, so the trust list can move to another root.
OPENCODE_REACH = {
    "opencode.json": {
        "username": "{env:USER}",
        "skills": {"urls": ["http://127.0.0.1:9/skills"]},
        "plugin": ["team-plugin@1.0.0"],
        "mcp": {"tracker": {"type": "local", "command": ["npx", "tracker-mcp"]}},
    },
    ".opencode/commands/greet.md": "Say !`echo hello`\n",
}
REACH = {
    "opencode-v1": OPENCODE_REACH,
    "opencode-v2": OPENCODE_REACH,
    "claude-code": {".mcp.json": SERVERS},
    "codex": {
        ".codex/config.toml": '[mcp_servers.tracker]\ncommand = "npx"\nargs = ["tracker-mcp"]\n',
    },
    "gemini": {".gemini/settings.json": SERVERS},
}
KILLED_AT_THE_LOCK = """
import os, sys
from skillyard.cli.main import main
def kill(event, arguments):
    if event == "os.rename" and arguments[1].endswith("/skillyard.lock"):
        os._exit(9)
sys.addaudithook(kill)
main(sys.argv[1:])
"""


class Recording(Site):
    """A site in which the release runs, and which notes the files before its first command."""

    def __init__(self, root, python):
        super().__init__(root)
        self.python = python
        self.before = None
        self.repository("/repo")

    def command(self, *arguments):
        return [str(Path(self.python).with_name("skillyard")), *super().command(*arguments)[1:]]

    def release(self, *arguments):
        if self.before is None:
            self.before = self.files()
        answer = self.json(*arguments, "--yes")
        assert answer["ok"], answer

    def files(self):
        files = {}
        for path in sorted(self.root.rglob("*")):
            is_ours = {".git", ".cache", "upstream"}.isdisjoint(path.relative_to(self.root).parts)
            if is_ours and path.is_file():
                files[self._name(path)] = self._file(path)
        return files

    def snapshot(self):
        now = self.files()
        names = sorted(now | self.before)
        after = {name: now.get(name) for name in names if now.get(name) != self.before.get(name)}
        return {"before": self.before, "after": after}

    def _name(self, path):
        name = path.relative_to(self.root).as_posix()
        # A killed update leaves the lock out of its place.
        for keyed in [*self.root.rglob("*"), self.path("skillyard.lock")]:
            for rule, key in KEYS.items():
                name = name.replace(key(keyed), f"<{rule} {keyed.relative_to(self.root)}>")
        return name

    def _file(self, path):
        mode = f"{stat.S_IMODE(path.stat().st_mode):o}"
        if path.suffix == ".gz":
            return {"mode": mode, "deflated": b64encode(zlib.compress(path.read_bytes())).decode()}
        text = path.read_bytes().decode().replace(str(self.root), ROOT)
        return {"mode": mode, "lines": text.replace(self.python, PYTHON).split("\n")}


def let_the_host_in(site):
    """These two hosts read a project's files only once their own trust list has it."""
    if site.host == "gemini":
        site.write("~/.gemini/trustedFolders.json", {str(site.cwd): "TRUST_FOLDER"})
    if site.host == "codex":
        trusted = f'\n[projects."{site.cwd}"]\ntrust_level = "trusted"\n'
        site.write("~/.codex/config.toml", CODEX + trusted)


def disabled(case, site):
    site.host, *options = case.split()
    site.write(*CONFIGS[case])
    let_the_host_in(site)
    site.skill("deploy", ".claude/skills" if site.host == "claude-code" else ".agents/skills")
    site.release("disable", "deploy", *options)


def connected(case, site):
    site.host, *options = case.split()
    site.write(*CONNECTIONS[case])
    site.skill("deploy")
    site.release("connect", *options)


def trusted(host, site):
    site.host = host
    let_the_host_in(site)
    for name, content in REACH[host].items():
        site.write(name, content)
    site.release("trust")


def write_team(site, edition):
    site.skill("review", "/team/skills", body=f"Review, {edition}.")
    site.write("/team/skills/review/run.sh", f"echo {edition}\n").chmod(0o755)
    site.write("/team/commands/ship.md", f"---\ndescription: Ship it.\n---\nShip, {edition}.\n")
    site.write("/team/agents/critic.md", f"---\ndescription: A critic.\n---\nJudge, {edition}.\n")
    site.write("/team/plugins/note.js", f"export const Note = async () => ({{}}) // {edition}\n")
    site.write("/team/AGENTS.md", f"Team rules, {edition}.\n")


def added_team(site):
    site.write("AGENTS.md", "My rules.\n")
    write_team(site, "first edition")
    site.release("add", "../team", "--owner", "dana")
    write_team(site, "second edition")


def updated_team(site):
    added_team(site)
    site.release("update")


def killed_update(site):
    added_team(site)
    words = site.command("update", "--yes")[1:]
    killed = subprocess.run(
        [site.python, "-c", KILLED_AT_THE_LOCK, *words], cwd=site.cwd, env=site.env
    )
    assert killed.returncode == 9


def updated_globally_from_git(site):
    """The repository is left out of the snapshot, so a rollback has only `versions/`."""
    upstream = site.repository("~/upstream")

    def commit(edition):
        site.skill("review", "~/upstream/skills", body=f"Review, {edition}.")
        site.git("add", ".", cwd=upstream)
        site.git("commit", "-q", "-m", edition, cwd=upstream)

    commit("first edition")
    site.release("add", "../home/upstream#main", "--global")
    commit("second edition")
    site.release("update", "--global")


def copied(words, site):
    site.skill("review", body="Review, first edition.")
    site.write(".agents/skills/review/old.txt", "Soon gone.\n")
    site.release(*words)


TOPICS = {
    "rules": {case: partial(disabled, case) for case in CONFIGS},
    "connections": {case: partial(connected, case) for case in CONNECTIONS},
    "trust": {host: partial(trusted, host) for host in REACH},
    "sharing": {
        "updated": updated_team,
        "killed": killed_update,
        "global": updated_globally_from_git,
        "synced": partial(copied, ["sync"]),
        "published": partial(copied, ["publish", ".agents/skills", "--out", "site"]),
    },
}


def record(act, python):
    with tempfile.TemporaryDirectory() as root:
        site = Recording(root, python)
        act(site)
        return site.snapshot()


if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    for topic, cases in TOPICS.items():
        snapshots = {case: record(act, sys.argv[1]) for case, act in cases.items()}
        (DATA / f"{topic}.json").write_text(json.dumps(snapshots, indent=1) + "\n", "utf-8")
