import re
from pathlib import Path

import pytest

from tests.support.site import HAS_GIT, Site, skill_text

BODY = "one\n\ntwo\n\nthree\n\nfour"


class Upstream:
    """A real git repository of skills. Where there is no git, it is a plain folder."""

    def __init__(self, site):
        self.site = site
        self.path = site.repository("/upstream") if HAS_GIT else site.path("/upstream")
        self.url = self.path.as_uri() if HAS_GIT else str(self.path)

    def commit(self, files):
        for name, text in files.items():
            if text is None:
                (self.path / name).unlink()
            else:
                path = self.site.write(f"/upstream/{name}", text)
                path.chmod(0o755 if name.endswith(".sh") else 0o644)
        if not HAS_GIT:
            return None
        self.site.git("add", "-A", cwd=self.path)
        self.site.git("commit", "-qm", "change", cwd=self.path)
        return self.site.git("rev-parse", "HEAD", cwd=self.path)

    def revise(self, old, new):
        return self.commit({"skills/a/SKILL.md": skill_text("a", body=BODY.replace(old, new))})


@pytest.fixture
def upstream(site):
    upstream = Upstream(site)
    upstream.first = upstream.commit(
        {
            "skills/a/SKILL.md": skill_text("a", body=BODY),
            "skills/a/run.sh": "echo hi\n",
            "skills/b/SKILL.md": skill_text("b"),
        }
    )
    return upstream


@pytest.fixture
def added(site, upstream):
    assert site.json("add", upstream.url, "--yes")["changed"]
    return site.path(".agents/skills/a/SKILL.md")


def refused(site, *arguments):
    """The error's code, after checking that no file has changed."""
    before = site.contents()
    answer = site.json(*arguments)
    assert site.contents() == before
    return answer["error"]["code"]


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def commit(site):
    site.git("add", "-A")
    site.git("commit", "-qm", "work")


def clone(site, *options):
    """A colleague's trusted clone of the project, with a home of their own."""
    colleague = Site(site.root, cwd="clone")
    colleague.home = site.root / "colleague"
    colleague.home.mkdir()
    colleague.env |= {"HOME": str(colleague.home), "SKILLYARD_TRUST": "1"}
    site.git("clone", "-q", *options, site.cwd, colleague.cwd)
    return colleague


def move(site, name):
    site.cwd = site.cwd.rename(site.root / name)


def actions(answer):
    return {step["name"]: step["action"] for step in answer["items"]}


def announced(answer):
    """The text of the files that an answer says are kept."""
    kept = re.findall(r"kept at (\S+)", " ".join(d["message"] for d in answer["diagnostics"]))
    paths = [path for top in map(Path, kept) for path in (top, *top.rglob("*"))]
    return "".join(path.read_text() for path in paths if path.is_file())
