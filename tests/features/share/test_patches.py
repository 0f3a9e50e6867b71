"""`patch` records edits, `install` applies them, and `update` carries them forward."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.features.share.git_text import text_tools
from skillyard.formats.bundle import File
from skillyard.system.environment import Environment
from tests.features.share.conftest import actions, clone, commit, edit, refused
from tests.features.share.test_add import TEAM, locked

PATCH = ".agents/patches/a.patch"


@pytest.fixture
def patched(site, added):
    edit(added, "one", "mine")
    assert actions(site.json("patch", "a")) == {"a": "patched"}
    return added


def fresh_clone(site, *options):
    site.write(".gitignore", ".agents/skills/\n")
    commit(site)
    return clone(site, *options)


def test_it_is_an_ordinary_diff_and_the_check_passes(site, patched):
    assert "\n-one\n+mine\n" in site.path(PATCH).read_text()
    assert site.json("install", "--check")["ok"]
    assert not site.json("patch", "a")["changed"]
    edit(patched, "two", "more")
    assert not site.json("install", "--check")["ok"]


@pytest.mark.parametrize("options", [[], ["-c", "core.autocrlf=true"]])
def test_a_colleague_gets_edited_added_and_deleted_files(site, patched, options):
    site.write(".agents/skills/a/new é.bin", b"\0\1\2")
    site.write(".agents/skills/a/go.sh", "echo go").chmod(0o755)
    site.write(".agents/skills/a/.env", "private")
    patched.with_name("run.sh").unlink()
    site.json("patch", "a")
    patched.with_name(".env").unlink()
    colleague = fresh_clone(site, *options)
    assert colleague.json("install")["ok"] and colleague.json("install", "--check")["ok"]
    theirs = {path.name: data for path, data in colleague.contents(".agents/skills/a").items()}
    assert theirs == {path.name: data for path, data in site.contents(".agents/skills/a").items()}


def test_a_patch_that_the_lock_does_not_pin_is_refused(site, patched):
    edit(site.path(PATCH), "mine", "evil")
    assert not site.json("install", "--check")["ok"]
    assert refused(fresh_clone(site), "install") == "patch_mismatch"


def test_update_carries_it_forward(site, upstream, patched):
    assert actions(site.json("update", "a", "--yes")) == {"a": "unchanged"}
    upstream.revise("four", "newer")
    site.json("update", "--yes")
    assert "mine" in patched.read_text() and "newer" in patched.read_text()
    assert "newer" not in site.path(PATCH).read_text()
    assert fresh_clone(site).json("install")["ok"]


def test_a_colleague_can_update_it_too(site, upstream, patched):
    colleague = fresh_clone(site)
    upstream.revise("four", "newer")
    assert colleague.json("update", "--yes")["ok"]
    assert "mine" in colleague.path(".agents/skills/a/SKILL.md").read_text()


def test_a_conflict_gets_markers_where_no_host_looks(site, upstream, patched):
    upstream.revise("one", "theirs")
    before = site.contents(".agents/skills")
    assert refused(site, "update", "--dry-run") == "findings"
    [found] = site.json("update", "--yes")["diagnostics"]
    marked = site.path(found["path"])
    conflict = "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> upstream\n"
    assert conflict in marked.read_text() and marked.suffix == ".conflict"
    assert site.contents(".agents/skills") == before and site.json("install", "--check")["ok"]
    edit(marked, conflict, "both\n")
    assert site.json("update", "--yes")["ok"]
    assert "both" in patched.read_text() and not marked.exists()
    assert "\n-theirs\n+both\n" in site.path(PATCH).read_text()


def test_a_patch_that_upstream_has_taken_in_goes(site, upstream, patched):
    upstream.revise("one", "mine")
    site.json("update", "--yes")
    assert not site.path(PATCH).exists() and "patch" not in locked(site)["a"]


def test_undoing_the_edit_ends_it(site, patched):
    edit(patched, "mine", "one")
    assert actions(site.json("patch", "a")) == {"a": "unpatched"}
    assert not site.path(PATCH).exists()


@pytest.mark.parametrize("verb", ["update", "remove"])
def test_a_rollback_brings_its_patch_back_offline(site, upstream, patched, verb):
    before = site.contents("/repo")
    upstream.revise("two", "newer")
    site.json(verb, "a", "--yes")
    shutil.rmtree(upstream.path)
    site.json("rollback", "a")
    assert site.contents("/repo") == before


def test_the_copy_follows(site, added):
    edit(added, "one", "mine")
    site.json("patch", "a", "--host", "claude-code")
    assert "mine" in site.path(".claude/skills/a/SKILL.md").read_text()


def test_a_secret_is_not_recorded(site, added):
    edit(added, "one", "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m")
    assert refused(site, "patch", "a") == "embedded_secret"


def test_a_section_and_a_command_can_be_patched(site, upstream):
    upstream.commit(TEAM)
    site.json("add", upstream.url, "--yes")
    edit(site.path("AGENTS.md"), "Team rule", "Our rule")
    edit(site.path(".opencode/commands/ship.md"), "Ship $1", "Send $1")
    site.json("patch", upstream.url)
    site.write(".gitignore", "AGENTS.md\n.opencode/\n")
    commit(site)
    colleague = clone(site)
    colleague.json("install")
    assert colleague.path("AGENTS.md").read_text() == site.path("AGENTS.md").read_text()
    assert "Send $1" in colleague.path(".opencode/commands/ship.md").read_text()


CONTENTS = st.lists(st.sampled_from([b"a\n", b"b", b"\0", b"\r", b"--- x\n", b"\xff"]), max_size=6)
BUNDLES = st.dictionaries(
    st.sampled_from(["a.md", "b c/d é.md", ".gitattributes", 'q"x']),
    CONTENTS.map(b"".join).map(File),
)


@settings(max_examples=25)
@given(BUNDLES, BUNDLES)
def test_any_diff_applies_to_give_the_same_files(old, new):
    with text_tools(Environment.capture()) as tools:
        assert old == new or tools.applied(old, tools.diff(old, new)) == new


def test_a_resolution_does_not_stand_for_a_later_edit(site, upstream, patched):
    upstream.revise("one", "theirs")
    [found] = site.json("update", "--yes")["diagnostics"]
    site.write(found["path"], patched.read_text().replace("mine", "both"))
    edit(patched, "four", "later")
    site.json("patch", "a")
    assert not site.json("update", "--yes")["ok"]
    assert "later" in patched.read_text()


def test_a_run_bit_and_a_new_files_line_ends_last(site, upstream, added):
    added.with_name("run.sh").chmod(0o644)
    assert actions(site.json("patch", "a")) == {"a": "patched"}
    site.write(".agents/skills/a/go [1].bat", "a\r\nb\r\n")
    site.json("patch", "a")
    upstream.revise("one", "newer")
    site.json("update", "--yes")
    assert "executable" not in locked(site)["a"]
    colleague = fresh_clone(site, "-c", "core.autocrlf=true")
    colleague.json("install")
    assert colleague.path(".agents/skills/a/go [1].bat").read_bytes() == b"a\r\nb\r\n"


def test_install_names_a_patch_that_is_gone(site, patched):
    assert site.json("inspect", "a")["patched"]
    site.path(PATCH).unlink()
    assert refused(site, "install") == "patch_mismatch"
