"""A throwaway home and project, and the real command run inside them."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from skillyard import Workspace
from tests.support.in_process import run_in_process

SCRIPTS = Path(sysconfig.get_path("scripts"))
COMMAND = str(SCRIPTS / ("skillyard.exe" if os.name == "nt" else "skillyard"))
# Under Wine there is none. A site's project is then a plain folder.
HAS_GIT = os.name != "nt" or bool(shutil.which("git"))
# Under `make test`, this has each command measure its own coverage.
COVERAGE = "COVERAGE_PROCESS_CONFIG"


def skill_text(name, description=None, body="Body.", extra=""):
    return (
        f"---\nname: {name}\ndescription: {description or f'About {name}.'}\n{extra}---\n{body}\n"
    )


class Site:
    def __init__(self, root, cwd="repo", host="opencode-v1"):
        self.root = Path(root).resolve()
        self.home, self.cwd, self.host = self.root / "home", self.root / cwd, host
        self.env = {"HOME": str(self.home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        if COVERAGE in os.environ:
            self.env[COVERAGE] = os.environ[COVERAGE]
        if os.name == "nt":
            self.env |= {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP")}
            self.env["USERPROFILE"] = str(self.home)
            # Tests look for Skillyard's own files where Linux has them.
            self.env["XDG_CACHE_HOME"] = str(self.home / ".cache")
            self.env["XDG_STATE_HOME"] = str(self.home / ".local/state")
        # Under Wine, a process takes ten times as long to start as a command takes to run.
        self.starts_processes = os.name != "nt"
        self.home.mkdir(parents=True, exist_ok=True)

    def path(self, name):
        """`~/x` is in the home folder, `/x` in the root, and anything else in the project."""
        name = str(name)
        if name.startswith(str(self.root)):
            return Path(name)
        if name.startswith("~/"):
            return self.home / name[2:]
        return self.root / name[1:] if name.startswith("/") else self.cwd / name

    def write(self, name, content=""):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict | list):
            content = json.dumps(content, indent=2) + "\n"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def link(self, name, target):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)
        if not path.is_symlink():
            pytest.skip("Wine makes no symbolic links")
        return path

    def skill(self, name, root=".agents/skills", **parts):
        return self.write(f"{root}/{name}/SKILL.md", skill_text(name, **parts))

    def offer(self, *programs):
        """Put these programs of this machine on the site's PATH."""
        for program in programs:
            if not (found := shutil.which(program)):
                pytest.skip(f"{program} is not installed")
            if not self.path(name := f"/programs/{os.path.basename(found)}").exists():
                self.link(name, found)
        self.env["PATH"] = f"{self.root / 'programs'}{os.pathsep}{self.env['PATH']}"

    def git(self, *arguments, cwd=None):
        if not HAS_GIT:
            pytest.skip("git is not installed")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(
            command, cwd=cwd or self.cwd, env=self.env, text=True
        ).strip()

    def repository(self, name):
        folder = self.path(name)
        folder.mkdir(parents=True, exist_ok=True)
        if not HAS_GIT:
            # That is enough for a host to find the top of the checkout.
            self.write(folder / ".git/HEAD", "ref: refs/heads/main\n")
            for inner in ("objects", "refs"):
                (folder / ".git" / inner).mkdir(exist_ok=True)
            return folder
        self.git("init", "-q", "-b", "main", cwd=folder)
        self.git("commit", "-q", "--allow-empty", "-m", str(name), cwd=folder)
        return folder

    def workspace(self, **options):
        return Workspace(**{"cwd": self.cwd, "host": self.host, "env": self.env, **options})

    def command(self, verb, *arguments):
        return [COMMAND, verb, *(["--host", self.host] if self.host else []), *map(str, arguments)]

    def run(self, *arguments, input="", timeout=120, **options):
        if not self.starts_processes:
            return run_in_process(self.command(*arguments), self.cwd, self.env, input, **options)
        return subprocess.run(
            self.command(*arguments),
            **{"cwd": self.cwd, "env": self.env, **options},
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def json(self, verb, *arguments, **options):
        done = self.run(verb, "--json", *arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        answer = json.loads(done.stdout)
        assert answer["ok"] == (done.returncode == 0), answer
        return answer

    def skills(self, *arguments):
        listed = self.json("list", *arguments)["skills"]
        return {skill["id"]: skill for skill in listed if not skill["builtin"]}

    def contents(self, name="/"):
        """Every file's bytes, apart from git's and Skillyard's own."""
        own = ("/.git/", "/.cache/skillyard/", "/.local/state/skillyard/")
        files = (path for path in self.path(name).rglob("*") if path.is_file())
        return {p: p.read_bytes() for p in files if not any(part in p.as_posix() for part in own)}


def codes(answer):
    return [found["code"] for found in answer["diagnostics"]]
