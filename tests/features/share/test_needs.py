"""A skill comes with what it needs, or the answer says plainly what it will not find."""

import hashlib
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.features.share.references import paths_in, relinked
from tests.features.share.conftest import clone, commit, edit, refused
from tests.features.share.test_add import locked
from tests.support.site import codes, skill_text

LOGO = b"\x89PNG\0" + bytes(range(200))
POINTER = (
    "version https://git-lfs.github.com/spec/v1\n"
    f"oid sha256:{hashlib.sha256(LOGO).hexdigest()}\nsize {len(LOGO)}\n"
)


def add_c(site, upstream, *options, files=None, **skill):
    shared = {"references/list.md": "x", "docs/guide.md": "x", "skills/c/find.py": "print(1)"}
    upstream.commit({**shared, **(files or {}), "skills/c/SKILL.md": skill_text("c", **skill)})
    return site.json("add", upstream.url, "--skill", "c", "--yes", *options)


def unmet(answer):
    return " ".join(d["message"] for d in answer["diagnostics"] if d["code"] == "need_unmet")


def colleague_gets_the_same(site):
    site.write(".gitignore", ".agents/skills/\n")
    commit(site)
    colleague = clone(site)
    assert colleague.json("install")["ok"]
    assert list(colleague.contents(".agents").values()) == list(site.contents(".agents").values())


@pytest.mark.parametrize(
    "skill",
    [
        {"extra": "dependencies:\n  - a\n"},
        {"extra": "metadata:\n  tool:\n    requires:\n      skills: [a]\n"},
        {"body": "Start with `/a now`."},
        {"body": "**REQUIRED:** Use kit:a"},
        {"body": "Load the `a` skill first."},
        {"body": "Run ../a/run.sh."},
        {"body": "Run ${SKILL_DIR}/../a/run.sh."},
    ],
)
def test_a_skill_that_it_needs_comes_with_it(site, upstream, skill):
    answer = add_c(site, upstream, **skill)
    assert {step["name"]: step["neededBy"] for step in answer["items"]} == {"a": "c", "c": None}
    assert codes(answer) == []


@pytest.mark.parametrize(
    "skill",
    [
        {"description": "For lists, use the `a` skill."},
        {"body": "Do not use `/a` here."},
        {"body": "The `a` skill is an older one."},
        {"body": "Read your docs/guide.md, ./find.py and https://x.test/a."},
        {"body": "Edit .github/workflows/ci.yml", "files": {".github/workflows/ci.yml": ""}},
        {"body": "Fine.", "files": {"skills/c/README.md": "See ../a/SKILL.md"}},
    ],
)
def test_a_mere_mention_brings_nothing(site, upstream, skill):
    assert codes(add_c(site, upstream, **skill)) == []
    assert (list(locked(site)), "shared" in locked(site)["c"]) == (["c"], False)


def test_needs_are_followed_through_and_round_a_circle(site, upstream):
    files = {f"skills/{n}/SKILL.md": skill_text(n, body=f"Run `/{m}`.") for n, m in ["ab", "bc"]}
    add_c(site, upstream, files=files, body="Run `/a`.")
    assert list(locked(site)) == ["a", "b", "c"]


def test_without_them_it_says_so(site, upstream):
    assert "needs the skill `a`" in unmet(add_c(site, upstream, "--no-deps", body="Run `/a`."))


def test_the_users_own_skill_of_a_needed_name_stays(site, upstream):
    own = site.skill("a", body="Mine.")
    answer = add_c(site, upstream, body="Run `/a`.")
    assert answer["ok"] and "needs the skill `a`" in unmet(answer)
    assert "Mine." in own.read_text()


def test_every_path_that_held_in_the_source_holds_once_installed(site, upstream):
    files = {
        "skills/group/deep/SKILL.md": skill_text("other-name"),
        "references/list.md": "See [more](more.md).",
        "references/more.md": "More.",
        "references/done.md": "Done.",
        "kit/scripts/go.py": "import core",
        "kit/scripts/core.py": "",
        "kit/data/words.csv": "",
        "skills/c/notes/x.md": "Read [it](../../../references/list.md).",
    }
    paths = ["../../references/list.md", "references/done.md", "../group/deep/SKILL.md"]
    paths += ["../../kit/scripts/go.py", "skills/a/run.sh"]
    answer = add_c(site, upstream, files=files, body=" ".join(f"`{path}`" for path in paths))
    assert codes(answer) == []
    folder = site.path(".agents/skills/c")
    named = re.findall("`(.+?)`", (folder / "SKILL.md").read_text())
    assert [(folder / path).is_file() for path in named] == [True] * len(paths)
    assert (folder / "notes/x.md").read_text() == "Read [it](../_shared/references/list.md)."
    assert (folder / "_shared/references/more.md").exists()
    assert (folder / "_shared/kit/data/words.csv").exists()
    colleague_gets_the_same(site)


def test_a_build_that_kept_its_originals_paths_gets_those_files(site, upstream):
    body = "Read ../../docs/guide.md"
    add_c(
        site, upstream, files={".agents/skills/c/SKILL.md": skill_text("c", body=body)}, body=body
    )
    assert locked(site)["c"]["shared"] == {"_shared/docs/guide.md": "docs/guide.md"}


def test_a_shared_file_is_updated_too(site, upstream):
    add_c(site, upstream, body="Read ../../references/list.md")
    upstream.commit({"references/list.md": "Newer."})
    site.json("update", "--yes")
    assert site.path(".agents/skills/c/_shared/references/list.md").read_text() == "Newer."


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Run `python .claude/skills/c/find.py`.", "names files in `.claude/skills/c`"),
        ("Run ~/.agents/skills/c/find.py", "names files in `~/.agents/skills/c`"),
        ("Run ${CLAUDE_PLUGIN_ROOT}/x.sh", "uses `${CLAUDE_PLUGIN_ROOT}`"),
        ("Read ../../AGENTS.md", "a host would load it"),
        ("Run .opencode/skill/c/find.py", "names files in `.opencode/skill/c`"),
        ("Edit .claude/hooks/x.ts", "which its source has"),
    ],
)
def test_what_holds_only_in_the_source_is_named(site, upstream, body, words):
    assert words in unmet(
        add_c(site, upstream, files={"AGENTS.md": "x", ".claude/hooks/x.ts": ""}, body=body)
    )


def test_a_path_that_the_hosts_copy_fills_is_no_need(site, upstream):
    site.host = "claude-code"
    assert codes(add_c(site, upstream, body="Run `python .claude/skills/c/find.py`.")) == []


WORDS = st.sampled_from(["../x.md", "../x.mdx", "../../x.md", "a/../x.md", " ", "\r\n", "`", "é"])


@given(st.lists(WORDS).map(" ".join))
def test_only_a_whole_path_is_rewritten(text):
    new = relinked(text.encode(), {"../x.md": "new/x.md"}).decode()
    assert new.replace("new/x.md", "../x.md") == text
    assert ("new/x.md" in new) == ("../x.md" in paths_in(text))


def with_submodule(site, upstream, path, files, url="../inner"):
    inner = site.repository("/inner")
    for name, text in files.items():
        site.write(f"/inner/{name}", text)
    site.git("add", "-A", cwd=inner)
    site.git("commit", "-qm", "inner", cwd=inner)
    upstream.commit({".gitmodules": f'[submodule "x"]\n\tpath = {path}\n\turl = {url}\n'})
    entry = f"160000,{site.git('rev-parse', 'HEAD', cwd=inner)},{path}"
    site.git("update-index", "--add", "--cacheinfo", entry, cwd=upstream.path)
    site.git("commit", "-qm", "vendor", cwd=upstream.path)


def test_skills_in_a_submodule_are_installed_at_its_pinned_commit(site, upstream):
    with_submodule(site, upstream, "skills/vendor", {"skills/c/SKILL.md": skill_text("c")})
    site.json("add", upstream.url, "--yes")
    assert list(site.skills()) == ["a", "b", "c"]
    site.write("/inner/skills/c/SKILL.md", "Moved on.")
    site.git("commit", "-qam", "later", cwd=site.path("/inner"))
    colleague_gets_the_same(site)


def test_a_submodule_inside_a_skill_comes_with_it(site, upstream):
    with_submodule(site, upstream, "skills/a/lib", {"x.py": "print(1)"})
    site.json("add", upstream.url, "--skill", "a", "--yes")
    assert site.path(".agents/skills/a/lib/x.py").exists()


@pytest.mark.parametrize("path", ["skills/vendor", "skills/a/lib"])
@pytest.mark.parametrize("is_git", [True, False])
def test_a_submodule_that_cannot_be_had_is_named(site, upstream, path, is_git):
    with_submodule(site, upstream, path, {"x": ""}, url="../gone")
    done = site.run("add", upstream.url if is_git else upstream.path, "--yes")
    assert done.returncode == 0 and "it is a git submodule" in done.stdout + done.stderr


def test_a_skill_that_reads_a_submodule_which_cannot_be_had_says_so(site, upstream):
    upstream.commit({"skills/c/SKILL.md": skill_text("c", body="Read ../../lib/x.md")})
    with_submodule(site, upstream, "lib", {"x.md": ""}, url="../gone")
    assert "git submodule" in unmet(site.json("add", f"{upstream.url}@c", "--yes"))


def test_a_remote_source_cannot_name_a_repository_on_this_machine(site, upstream):
    url = site.path("/inner").as_uri()
    with_submodule(site, upstream, "skills/vendor", {"c/SKILL.md": skill_text("c")}, url=url)
    site.git("config", "--global", f"url.{upstream.url}.insteadOf", "https://git.test/r.git")
    [left] = site.json("add", "https://git.test/r.git", "--yes")["left"]
    assert "on this machine" in left["reason"]


def with_large_file(site, upstream):
    site.offer("git-lfs")
    lfs = ["git", "lfs", "clean"]
    subprocess.run(
        lfs, input=LOGO, cwd=upstream.path, env=site.env, capture_output=True, check=True
    )
    upstream.commit({"skills/a/logo.png": POINTER})


def test_a_large_file_arrives_as_its_content(site, upstream):
    with_large_file(site, upstream)
    assert codes(site.json("add", upstream.url, "--yes")) == []
    assert site.path(".agents/skills/a/logo.png").read_bytes() == LOGO
    colleague_gets_the_same(site)


@pytest.mark.parametrize("is_git", [True, False])
def test_a_pointer_is_never_installed(site, upstream, is_git):
    upstream.commit({"skills/a/logo.png": POINTER})
    assert "Git LFS" in unmet(site.json("add", upstream.url if is_git else upstream.path, "-y"))
    assert not site.path(".agents/skills/a/logo.png").exists()


def test_an_update_never_trades_a_large_file_for_nothing(site, upstream):
    with_large_file(site, upstream)
    site.json("add", upstream.url, "--yes")
    upstream.commit({"skills/a/logo.png": re.sub("sha256:.*", f"sha256:{1:064}", POINTER)})
    assert refused(site, "update", "--yes") == "findings"


def test_a_lock_that_pins_a_pointer_installs_as_it_always_did(site, upstream):
    old = upstream.commit({"skills/a/logo.png": "x"})
    site.json("add", upstream.url, "--skill", "a", "--yes")
    new = upstream.commit({"skills/a/logo.png": POINTER})
    edit(site.path("skillyard.lock"), old, new)
    digests = [hashlib.sha256(data).hexdigest() for data in (b"x", POINTER.encode())]
    edit(site.path("skillyard.lock"), *digests)
    site.json("install")
    assert site.path(".agents/skills/a/logo.png").read_text() == POINTER
