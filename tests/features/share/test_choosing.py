"""What `add` takes from sources of the layouts that people publish, and what it leaves."""

import pytest

from skillyard import update
from tests.features.share.conftest import refused
from tests.features.share.test_add import TEAM, locked
from tests.support.site import skill_text


def left(answer):
    return {each["name"] for each in answer["left"]}


def test_of_several_builds_the_one_for_the_shared_folder_is_taken(site, upstream):
    builds = [".agent/skills", ".agents/skills", "plugin/skills"]
    upstream.commit({f"{f}/c/SKILL.md": skill_text("c", body=f"Run {f}/c/x.") for f in builds})
    site.json("add", upstream.url, "--yes")
    assert locked(site)["c"]["path"] == ".agents/skills/c"


@pytest.mark.parametrize(
    "sign", [".claude-plugin/plugin.json", "gemini-extension.json", "src/x.py", "go.mod"]
)
def test_what_is_for_working_on_the_source_stays_behind(site, upstream, sign):
    own = {name: text for name, text in TEAM.items() if name.startswith((".", "AGENTS"))}
    upstream.commit({**own, sign: "{}", ".claude/skills/release/SKILL.md": skill_text("release")})
    answer = site.json("add", upstream.url, "--yes")
    assert list(locked(site)) == ["a", "b"]
    assert left(answer) == {"commands/ship.md", "instructions/upstream", "release"}
    site.json("add", upstream.url, "--pick", "instructions/*", "--skill", "release", "-y")
    assert set(locked(site)) == {"a", "b", "instructions/upstream", "release"}


def test_a_plugin_whose_only_skills_are_in_a_hosts_folder_gives_them(site):
    site.write("/kit/.claude-plugin/plugin.json", {"name": "kit"})
    site.skill("a", "/kit/.claude/skills")
    site.json("add", "../kit", "--yes")
    assert list(locked(site)) == ["a"]


def test_parts_that_the_host_would_not_read_are_not_written(site, upstream):
    site.host = "claude-code"
    upstream.commit({"agents/x.md": "---\nname: x\ndescription: X\ntools: Read, Grep\n---\nHi\n"})
    assert left(site.json("add", upstream.url, "--yes")) == {"agents/x.md"}
    assert not site.path(".opencode").exists()
    assert refused(site, "add", upstream.url, "--pick", "agents/x.md", "-y") == "unsupported"


def test_a_plugin_without_skills_names_its_parts(site):
    site.write("/hud/.claude-plugin/plugin.json", {"name": "hud"})
    site.write("/hud/commands/setup.md", "Set up.")
    assert "`commands/setup.md` stays behind" in site.run("add", "../hud", "--yes").stderr


def test_one_agent_is_added_by_its_path(site, upstream):
    upstream.commit(TEAM)
    site.json("add", "../upstream/agents/critic.md", "--yes")
    assert list(locked(site)) == ["agents/critic.md"]
    assert locked(site)["agents/critic.md"]["source"] == "../upstream/agents"
    site.git("config", "--global", f"url.{upstream.url}.insteadOf", "https://git.test/g/r.git")
    site.json("add", "https://git.test/g/r/-/blob/main/.opencode/commands/ship.md", "--yes")
    assert list(locked(site)) == ["agents/critic.md", "commands/ship.md"]
    assert site.json("install", "--check")["ok"]


def test_a_skill_at_the_top_does_not_hide_the_others(site, upstream):
    upstream.commit({"SKILL.md": skill_text("top")})
    assert left(site.json("add", upstream.url, "--dry-run")) == {"a", "b"}
    site.json("add", upstream.url, "--skill", "b", "--yes")
    assert list(site.skills()) == ["b"]


def test_a_submodule_is_named(site, upstream):
    entry = f"160000,{upstream.first},skills/vendor"
    site.git("update-index", "--add", "--cacheinfo", entry, cwd=upstream.path)
    site.git("commit", "-qm", "vendor", cwd=upstream.path)
    assert "skills/vendor: it is a git submodule" in site.run("add", upstream.url, "-y").stdout


@pytest.mark.parametrize("note", [{}, {"skills/a/README.md": "This has moved."}])
def test_update_follows_a_skill_that_moved(site, upstream, added, note):
    site.git("mv", "skills/a", "a", cwd=upstream.path)
    upstream.commit({"a/run.sh": "echo newer\n", **note})
    assert "moved from `skills/a` to `a`" in site.run("update", "--yes").stderr
    assert (locked(site)["a"]["path"], added.with_name("run.sh").read_text()) == (
        "a",
        "echo newer\n",
    )
    assert site.json("install", "--check")["ok"]


def test_update_names_a_skill_that_the_source_has_gained(site, upstream, added):
    assert left(site.json("update", "--yes")) == set()
    upstream.commit({"skills/c/SKILL.md": skill_text("c")})
    assert left(site.json("update", "--dry-run")) == {"c"}


def test_update_goes_on_in_a_source_too_large_to_search(site, upstream, added, monkeypatch):
    monkeypatch.setattr("skillyard.limits.SOURCE_ITEMS", 1)
    upstream.revise("one", "newer")
    result = update(site.workspace(), yes=True)
    assert ([found.code for found in result.diagnostics], result.changed) == (
        ["not_evaluated"],
        True,
    )
