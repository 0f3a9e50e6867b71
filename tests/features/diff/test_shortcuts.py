"""`diff` passes over what a change cannot affect, and still answers as if it had checked it all."""

import os
import random
import shutil

import pytest

from skillyard import diff
from skillyard.features.check.findings import Scope, findings_of
from skillyard.features.check.references import References
from skillyard.features.diff import findings, settled
from skillyard.system.snapshots.comparing import Comparison
from tests.features.diff.changes import commit
from tests.support.site import skill_text

HOSTS = {
    "opencode-v1": ".agents/skills",
    "claude-code": ".claude/skills",
    "codex": ".agents/skills",
}
FILES = ["src/app.py", "src/lib/db.ts", "docs/guide.md", "docs/a_b.md", "pkg/tools/run.sh"]
PAGES = ["AGENTS.md", "CLAUDE.md", "pkg/AGENTS.md", "pkg/CLAUDE.md", "vendor/x/AGENTS.md"]
LINES = [
    *(f"Read `{path}`." for path in [*FILES, "lib/db", "lib/db.js", "src/lib/", "way/guide.md"]),
    *(f"See [it]({path})." for path in [*FILES, "short.md", "docs/a%5Fb.md", "references/a.md"]),
    "See [it](../s0/SKILL.md).",
    "For example `docs/brief.md`.",
    "Run `npm run lint`.",
    "Run `npm run build`.",
    "Run `make docs`.",
    "@docs/guide.md",
]


class Project:
    """Texts that name a few of the files, and edits that may leave them stale."""

    def __init__(self, site, rng):
        self.site = site
        self.rng = rng
        self.skills = [f"{HOSTS[site.host]}/s{number}" for number in range(10)]
        for path in FILES:
            site.write(path, "true\n")
        for page in PAGES:
            site.write(page, self.body())
        for folder in self.skills:
            self.write_skill(folder)
        site.link("short.md", "docs/guide.md")
        site.link("way", "docs")
        site.write("package.json", {"scripts": {"lint": "true", "build": "true"}})
        site.write("Makefile", "docs:\n")

    def body(self):
        return "\n\n".join(self.rng.sample(LINES, self.rng.randint(1, 3))) + "\n"

    def write_skill(self, folder):
        name = os.path.basename(folder) + self.rng.choice(["", "", "-other"])
        self.site.write(f"{folder}/SKILL.md", skill_text(name, body=self.body()))
        self.site.write(f"{folder}/references/a.md", "More.\n")

    def remove(self, name):
        path = self.site.path(name)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def relink(self, name):
        self.remove(name)
        self.site.link(name, "nowhere")

    def come_and_go(self):
        self.site.write("docs/brief.md", "Brief.\n")
        commit(self.site)
        self.remove("docs/brief.md")

    def edits(self):
        site, choice = self.site, self.rng.choice
        return [
            lambda: self.remove(choice(FILES)),
            lambda: self.remove(choice(["docs", "src/lib", "pkg"])),
            lambda: self.remove(f"{choice(self.skills)}/references"),
            lambda: self.remove(self.skills[0]),
            lambda: self.relink(choice(["short.md", "way", "src/app.py"])),
            lambda: self.write_skill(choice([*self.skills, f"{HOSTS[site.host]}/new"])),
            lambda: site.write(f"{choice(self.skills)}/evals/evals.json", "{"),
            lambda: site.write(choice(PAGES), self.body()),
            lambda: site.write("package.json", {"scripts": {choice(["lint", "build"]): "true"}}),
            lambda: site.write("Makefile", "other:\n"),
            self.come_and_go,
        ]


def check_everything(monkeypatch):
    def checked(view, scope, references):
        every = findings_of(view, Scope(), References(view.environment)).diagnostics
        return [found for found in every if found.severity != "info"]

    monkeypatch.setattr(findings, "_checked", checked)
    monkeypatch.setattr(Comparison, "_is_untouched", lambda self, path: False)


@pytest.mark.parametrize("seed", range(22))
def test_the_quick_answer_is_the_whole_one(site, monkeypatch, seed):
    rng = random.Random(seed)
    site.host = list(HOSTS)[seed % len(HOSTS)]
    project = Project(site, rng)
    base = commit(site)
    edits = project.edits()
    for edit in [edits[seed % len(edits)], *rng.sample(edits, rng.randint(0, 1))]:
        edit()

    def compare(*revisions):
        with monkeypatch.context() as patch:
            patch.setattr(settled, "_SKILLS_WORTH_A_WALK", rng.choice([0, 0, 100]))
            quick = diff(site.workspace(), *revisions)
            check_everything(patch)
            assert quick == diff(site.workspace(), *revisions)

    compare(base)
    head = commit(site)
    compare(*rng.choice([(base, head), (base, head), (head, base)]))


def test_a_text_that_names_nothing_that_changed_is_not_checked(site, monkeypatch):
    site.write("docs/guide.md", "Guide.\n")
    site.write("docs/other.md", "Other.\n")
    site.skill("stale", body="See [it](docs/guide.md).")
    site.skill("sound", body="See [it](docs/other.md).")
    base = commit(site)
    site.path("docs/guide.md").unlink()
    head = commit(site)
    checked = set()
    suspects_in = References._suspects_in

    def noting(self, document):
        checked.add(document.path)
        return suspects_in(self, document)

    monkeypatch.setattr(References, "_suspects_in", noting)
    [found] = diff(site.workspace(), base, head).findings
    assert found.code == "link_dead"
    assert checked == {found.path}
