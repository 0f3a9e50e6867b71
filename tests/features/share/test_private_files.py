"""What `publish`, `sync` and `add` do with private files, and with who may read a file."""

import os
import shutil

import pytest

from tests.support.site import codes

SECRET = "hunter2"
ROOT = ".agents/skills"
COPIES = {"publish": "/www/.well-known/skills", "sync": ".claude/skills", "add": f"~/{ROOT}"}
WORDS = {
    "publish": ("publish", ROOT, "--out", "../www"),
    "sync": ("sync",),
    "add": ("add", f"./{ROOT}", "--global", "--yes"),
}
has_modes = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")


@pytest.fixture(params=WORDS)
def verb(site, request):
    site.skill("a", description="Use when testing.")
    site.write(f"{ROOT}/a/notes.md", "Notes.")
    return request.param


def copied(site, verb):
    folder = site.path(f"{COPIES[verb]}/a")
    return {path.relative_to(folder).as_posix() for path in site.contents(folder)}


def left_out(answer):
    found = (note for note in answer["diagnostics"] if note["code"] == "private_left_out")
    return {os.path.basename(note["path"]) for note in found}


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("whole", ["", ".agents/", ".agents/skills/*"])
def test_private_files_stay_behind_and_are_named(site, verb, whole):
    site.write(".gitignore", f"/{ROOT}/a/token.json\n{whole}\n")
    names = {"token.json", ".envrc", ".netrc", ".notes.md.swp"}
    for name in names:
        site.write(f"{ROOT}/a/{name}", SECRET)
    site.link(f"{ROOT}/a/alias.json", "token.json")
    site.write(f"{ROOT}/a/.env.example", "KEY=")
    assert left_out(site.json(*WORDS[verb])) == names
    assert copied(site, verb) == {"SKILL.md", "notes.md", ".env.example"}


def test_what_a_submodule_ignores_stays_behind(site, verb):
    upstream = site.repository("/upstream")
    shutil.move(site.path(f"{ROOT}/a/SKILL.md"), upstream)
    shutil.rmtree(site.path(f"{ROOT}/a"))
    site.write("/upstream/.gitignore", "token.json")
    site.git("add", "-A", cwd=upstream)
    site.git("commit", "-qm", "skill", cwd=upstream)
    site.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", upstream, f"{ROOT}/a")
    site.write(f"{ROOT}/a/token.json", SECRET)
    assert left_out(site.json(*WORDS[verb])) == {"token.json"}
    assert copied(site, verb) == {"SKILL.md", ".gitignore"}


def test_an_ignore_file_holds_outside_a_repository(site, verb):
    shutil.rmtree(site.path(".git"))
    site.write(f"{ROOT}/a/.gitignore", "token.json")
    site.write(f"{ROOT}/a/token.json", SECRET)
    assert left_out(site.json(*WORDS[verb])) == {"token.json"}


@pytest.mark.parametrize("rules", [f"{ROOT}/draft/", f"{ROOT}/*\n!{ROOT}/a"])
def test_a_skill_that_git_ignores_among_others_is_not_shared(site, verb, rules):
    site.skill("draft", body=SECRET)
    site.write(".gitignore", rules)
    assert site.json(*WORDS[verb])["changed"]
    # The user's other hosts still get it.
    assert site.path(f"{COPIES[verb]}/draft/SKILL.md").exists() == (verb == "sync")
    assert "draft" not in site.git("status", "--porcelain", "--untracked-files=all")
    assert not site.json(*WORDS[verb])["changed"]


def test_sync_takes_back_a_copy_that_has_become_private(site):
    site.skill("a")
    site.write(f"{ROOT}/a/token.json", SECRET)
    site.json("sync")
    site.write(".gitignore", f"/{ROOT}/a/token.json")
    assert codes(site.json("sync")) == ["private_left_out"]
    assert copied(site, "sync") == {"SKILL.md"}


@has_modes
def test_no_copy_is_more_readable_than_its_original(site, verb):
    site.path(f"{ROOT}/a/notes.md").chmod(0o600)
    site.write(f"{ROOT}/a/closed/a.md", "Closed.").parent.chmod(0o750)
    site.json(*WORDS[verb], umask=0o022)
    names = ("SKILL.md", "notes.md", "closed/a.md")
    modes = [mode(site.path(f"{COPIES[verb]}/a/{name}")) for name in names]
    assert modes == [0o644, 0o600, 0o640]
    archives = site.root.rglob("*.tar.gz")
    assert {mode(path) for path in archives} == (set() if verb == "sync" else {0o600})


@has_modes
@pytest.mark.parametrize("verb", ["publish", "sync"], indirect=True)
@pytest.mark.parametrize("text", ["Notes.", "Newer."])
def test_a_copy_loses_the_readers_that_its_original_loses(site, verb, text):
    site.json(*WORDS[verb], umask=0o022)
    site.write(f"{ROOT}/a/notes.md", text).chmod(0o600)
    site.json(*WORDS[verb], umask=0o022)
    assert mode(site.path(f"{COPIES[verb]}/a/notes.md")) == 0o600


@has_modes
def test_a_file_that_is_put_back_stays_as_private(site):
    site.skill("a", root="/source").chmod(0o600)
    site.json("add", "../source", "--yes", umask=0o022)
    shutil.rmtree(site.path(f"{ROOT}/a"))
    site.json("install", "--yes", umask=0o022)
    assert mode(site.path(f"{ROOT}/a/SKILL.md")) == 0o600


@has_modes
def test_a_file_that_is_fetched_again_stays_as_private(site):
    site.skill("a", root="/source").chmod(0o600)
    site.json("add", "../source", "--yes", umask=0o022)
    shutil.rmtree(site.path(f"{ROOT}/a"))
    shutil.rmtree(site.path("~/.local/state/skillyard/versions"))
    site.json("install", "--yes", umask=0o022)
    assert mode(site.path(f"{ROOT}/a/SKILL.md")) == 0o600


@has_modes
@pytest.mark.parametrize("own_line", ["", "Mine.\n"])
def test_an_update_takes_away_the_readers_that_the_original_lost(site, own_line):
    site.skill("a", root="/source", description="Old.")
    site.json("add", "../source", "--yes", umask=0o022)
    installed = site.path(f"{ROOT}/a/SKILL.md")
    installed.write_text(installed.read_text() + own_line)
    site.skill("a", root="/source", description="New.").chmod(0o600)
    assert site.json("update", "--yes", umask=0o022)["changed"]
    assert mode(installed) == 0o600
