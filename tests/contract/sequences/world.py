"""Two clones of a team's project, two homes, and the source that they install from."""

import re
import shutil
import subprocess
from typing import NamedTuple

from tests.support.site import Site, skill_text

HOSTS = ["opencode-v1", "opencode-v2", "claude-code"]
# The first is private only because git ignores it, and the others by their names.
IGNORED_FILE = "local.txt"
PRIVATE_FILES = [IGNORED_FILE, ".env", ".envrc"]


class Seat(NamedTuple):
    """Where a command runs: in which project, and with which home."""

    project: int
    home: int


SEATS = [Seat(project, home) for project in (0, 1) for home in (0, 1)]


class World:
    def __init__(self, root, *, is_ignored):
        self._site = Site(root)
        self.root = self._site.root
        self.homes = [self.root / "home", self.root / "second-home"]
        self.projects = [self.root / "project-0", self.root / "project-1"]
        self.upstream = self.root / "upstream"
        self._origin = self.root / "origin.git"
        self._count = 0
        self._start_upstream()
        self._start_team(is_ignored)

    def unique(self, word):
        """A word that is nowhere else, and is no part of any other."""
        self._count += 1
        return f"{word}-{self._count:04}"

    def site(self, seat, host=HOSTS[0]):
        site = Site(self.root, cwd=self.projects[seat.project].name, host=host)
        site.home = self.homes[seat.home]
        site.home.mkdir(exist_ok=True)
        site.env |= {"HOME": str(site.home), "USERPROFILE": str(site.home), "SKILLYARD_TRUST": "1"}
        return site

    def git(self, folder, *arguments):
        """Whether it worked. People meet conflicts and empty commits too."""
        try:
            self._site.git(*arguments, cwd=folder)
        except subprocess.CalledProcessError:
            return False
        return True

    def commit(self, folder):
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-qm", "work")

    def share(self, project):
        """Commit, pull and push. In a conflict the colleague's files win."""
        folder = self.projects[project]
        self.commit(folder)
        if not self.git(folder, "pull", "-q", "--no-rebase", "--no-edit", "origin", "main"):
            self.git(folder, "reset", "-q", "--hard", "origin/main")
        self.git(folder, "push", "-q", "origin", "HEAD:main")

    def clone(self, project):
        shutil.rmtree(self.projects[project], ignore_errors=True)
        assert self.git(self.root, "clone", "-q", self._origin, self.projects[project])

    def move(self, project):
        self.projects[project] = self.projects[project].rename(self.root / self.unique("moved"))

    def release(self, what):
        """Change the source. A second change of the same kind takes the first back."""
        main = self.upstream / "skills/a/SKILL.md"
        notes = main.with_name("notes.md")
        if what == "text":
            version = self.unique("v").encode()
            for path in self.upstream.rglob("*.md"):
                path.write_bytes(re.sub(rb"(?m)^v[-\d]+", version, path.read_bytes()))
        elif what == "file" and notes.exists():
            notes.unlink()
        elif what == "file":
            notes.write_text("v0\n\nx\n\ny\n")
        elif what == "name":
            _swap(main, b"name: a-renamed", b"name: a")
        elif what == "line ends":
            _swap(main, b"\r\n", b"\n")
        else:
            _swap(main, b"This has moved.", b"---")
        self.commit(self.upstream)

    def _start_upstream(self):
        site = self._site
        site.repository("/upstream")
        for name in ("a", "b"):
            site.write(f"/upstream/skills/{name}/SKILL.md", skill_text(name, body="v0\n\nx\n\ny"))
            site.write(f"/upstream/skills/{name}/notes.md", "v0\n\nx\n\ny\n")
        site.write("/upstream/commands/ship.md", "v0\n\nx\n\ny\n")
        site.write("/upstream/AGENTS.md", "v0\n\nx\n\ny\n")
        site.write("/upstream/.gitignore", "\n".join(PRIVATE_FILES) + "\n")
        self.commit(self.upstream)

    def _start_team(self, is_ignored):
        first = self._site.repository(self.projects[0])
        ignored = [IGNORED_FILE, "site", *([".agents", ".claude/skills"] if is_ignored else [])]
        self._site.write(first / ".gitignore", "\n".join(ignored) + "\n")
        self.commit(first)
        assert self.git(self.root, "clone", "-q", "--bare", first, self._origin)
        assert self.git(first, "remote", "add", "origin", self._origin)
        self.clone(1)


def _swap(path, changed, original):
    data = path.read_bytes()
    is_changed = changed in data
    path.write_bytes(
        data.replace(changed, original) if is_changed else data.replace(original, changed)
    )
