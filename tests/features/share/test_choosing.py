"""What `add` takes from sources of the layouts that people publish, and what it leaves."""

import pytest

from skillyard import update
from tests.features.share.conftest import clone, commit, refused
from tests.features.share.test_add import TEAM, locked
from tests.support.site import codes, skill_text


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
    site.host = "codex"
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
    upstream.commit(
        {
            "SKILL.md": skill_text("top", body="Read skills/a/SKILL.md, then run bin/x.sh"),
            "bin/x.sh": "echo hi",
            "AGENTS.md": "For contributors.",
            ".claude-plugin/plugin.json": {"name": "top"},
            "test/fixtures/x/SKILL.md": skill_text("fixture"),
        }
    )
    answer = site.json("add", upstream.url, "--yes")
    assert (codes(answer), left(answer)) == ([], {"AGENTS.md"})
    assert {id: skill["rivals"] for id, skill in site.skills().items()} == {
        "a": [],
        "b": [],
        "top": [],
    }
    assert list(locked(site)["top"]["files"]) == ["SKILL.md", "bin/x.sh", "skills/a/run.sh"]
    assert "Read ../a/SKILL.md," in site.path(".agents/skills/top/SKILL.md").read_text()


def test_a_host_with_its_own_folder_gets_the_build_for_that(site, upstream):
    site.host = "claude-code"
    builds = [".agents/skills", ".claude/skills", ".cursor/skills"]
    upstream.commit({f"{f}/c/SKILL.md": skill_text("c", body=f"For {f}.") for f in builds})
    site.json("add", upstream.url, "--skill", "c", "--yes")
    for folder in builds[:2]:
        assert f"For {folder}." in site.path(f"{folder}/c/SKILL.md").read_text()
    assert site.json("sync", "--check")["ok"]
    site.json("remove", "c")
    assert (locked(site), site.skills()) == ({}, {})
    site.json("rollback", "c")
    assert list(locked(site)) == ["c", "claude-code/skills/c"]


def test_what_a_manifest_does_not_list_stays_behind(site, upstream):
    files = {f"skills/{top}/SKILL.md": skill_text(top[-1]) for top in ("good/c", "deprecated/d")}
    manifest = {"name": "kit", "skills": ["./skills/good/c"]}
    upstream.commit({**files, ".claude-plugin/plugin.json": manifest})
    assert left(site.json("add", upstream.url, "--yes")) == {"d"}
    assert list(locked(site)) == ["a", "b", "c"]


def test_a_marketplaces_plugins_give_their_skills_and_are_named(site):
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in ("one", "two")]
    site.write("/shop/.claude-plugin/marketplace.json", {"name": "shop", "plugins": entries})
    site.skill("a", "/shop/plugins/one/skills")
    site.skill("b", "/shop/plugins/two/skills")
    site.write("/shop/plugins/two/commands/go.md", "Go.")
    assert left(site.json("add", "../shop", "--yes")) == {"two"}
    assert list(locked(site)) == ["a", "b"]


def test_skills_in_dot_folders_below_the_skills_folder_are_published(site):
    site.skill("a", "/kit/skills/.curated")
    site.write("/kit/src/x.py")
    site.json("add", "../kit", "--yes")
    assert list(locked(site)) == ["a"]


def test_another_name_lasts_through_update_and_install(site, upstream):
    site.json("add", f"{upstream.url}@a", "--as", "123", "--yes")
    upstream.revise("one", "newer")
    assert left(site.json("update", "--yes")) == set()
    site.write(".gitignore", ".agents/\n")
    commit(site)
    colleague = clone(site)
    colleague.json("install")
    assert list(colleague.skills()) == ["123"]
    assert "newer" in colleague.path(".agents/skills/123/SKILL.md").read_text()


def test_a_command_can_have_another_name(site, upstream):
    upstream.commit(TEAM)
    site.json("add", upstream.url, "--pick", "commands/ship.md", "--as", "send", "--yes")
    assert site.path(".opencode/commands/send.md").read_text() == TEAM[".opencode/commands/ship.md"]


@pytest.mark.parametrize("options", [["--as", "x"], ["--skill", "a", "--as", "../x"]])
def test_another_name_is_for_one_item_and_must_be_a_name(site, upstream, options):
    assert refused(site, "add", upstream.url, *options, "--yes") in ("usage", "name_form")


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


def test_a_skills_own_agents_md_comes_with_it(site, upstream):
    upstream.commit({"skills/a/AGENTS.md": "Rules."})
    site.json("add", "../upstream/skills/a", "--yes")
    assert "AGENTS.md" in locked(site)["a"]["files"]


@pytest.mark.parametrize("name", ["CI/CD helper", "A", "../out"])
def test_a_skill_with_an_unsafe_name_stays_behind_alone(site, upstream, name):
    upstream.commit({"skills/c/SKILL.md": skill_text(name)})
    answer = site.json("add", upstream.url, "--yes")
    [found] = answer["left"]
    assert (list(locked(site)), codes(answer)) == (["a", "b"], ["unsafe_source"])
    assert site.json("add", upstream.url, "--skill", found["name"], "--as", "c", "--yes")["ok"]


def test_a_hosts_own_build_replaces_our_copy_but_never_a_linked_original(site, upstream):
    builds = [".agents/skills", ".claude/skills"]
    upstream.commit({f"{f}/c/SKILL.md": skill_text("c", body=f"For {f}.") for f in builds})
    site.json("add", f"{upstream.url}@c", "--yes")
    site.json("sync")
    assert site.json("add", f"{upstream.url}@c", "--yes", "--host", "claude-code")["ok"]
    assert "For .claude" in site.path(".claude/skills/c/SKILL.md").read_text()
    site.link("~/.claude/skills", "../.agents/skills")
    assert site.json("add", f"{upstream.url}@c", "-gy", "--host", "claude-code")["ok"]
    assert "For .agents" in site.path("~/.agents/skills/c/SKILL.md").read_text()


def test_a_skill_that_moved_is_still_from_the_users_own_source(site, upstream, added):
    site.git("mv", "skills/a", "a", cwd=upstream.path)
    upstream.commit({})
    site.json("update", "--yes")
    assert site.json("update", "--dry-run")["ok"]
