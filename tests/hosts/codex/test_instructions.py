"""Codex's instructions in its own markup, and what its trust makes of worktrees and subfolders."""

import pytest

from tests.hosts.codex.comparison import assert_agrees, our_size, real_size, rows
from tests.hosts.codex.setups import CONFIG, append, cache_plugin, prepend, trust_project
from tests.hosts.codex.test_hooks import AT_STOP, approve


def sent(site):
    root = f"{site.root}/"
    return [file["source"].removeprefix(root) for file in site.json("instructions")["instructions"]]


def hooks_on(site):
    found = [item for item in site.json("list")["items"] if item["kind"] == "hook"]
    return [
        item["location"].removeprefix(f"{site.root}/")
        for item in found
        if item["effect"] == "allow"
    ]


def test_the_files_are_sized_in_the_hosts_markup(site, confirm):
    empty = site.json("list")["characters"]
    site.write("~/.codex/AGENTS.md", "\n MARK-user \n")
    users = "# AGENTS.md instructions\n\n<INSTRUCTIONS>\nMARK-user\n</INSTRUCTIONS>"
    assert site.json("list")["characters"] - empty == len(users)
    confirm()
    site.write("AGENTS.md", "\ufeffMARK-project\r\n")
    both = (
        f"# AGENTS.md instructions for {site.cwd}\n\n<INSTRUCTIONS>\nMARK-user\n\n"
        "--- project-doc ---\n\n\ufeffMARK-project\r\n\n</INSTRUCTIONS>"
    )
    assert site.json("list")["characters"] - empty == len(both)
    confirm()


def test_text_in_the_config_is_sized_and_the_rest_of_the_file_stays_unread(site, confirm):
    site.write(CONFIG, '# hunter2\ndeveloper_instructions = " Be brief. "\n')
    (row,) = rows(site, "instruction").values()
    assert (row["line"], row["characters"]) == (2, len(" Be brief. "))
    for command in (["prompt"], ["inspect", row["id"]], ["load", row["id"]], ["instructions"]):
        assert "hunter2" not in site.run(*command).stdout
    confirm()
    site.write(".codex/config.toml", 'developer_instructions = "Be thorough."')
    trust_project(site)
    assert sent(site) == ["repo/.codex/config.toml"]
    confirm()


def test_a_file_that_replaces_the_hosts_prompt_is_an_instruction(site, confirm):
    site.write(CONFIG, 'instructions = "Unused."\nmodel_instructions_file = "prompt.md"')
    assert "does not start" in site.run("instructions").stderr + site.run("instructions").stdout
    site.write("~/.codex/prompt.md", "MARK-prompt\n")
    assert sent(site) == ["home/.codex/prompt.md"]
    confirm(growth=False)


@pytest.mark.parametrize(("version", "folder"), [("v1", "memories"), ("v2", "memories_v2")])
def test_the_summary_of_memories_comes_with_the_hosts_advice(site, confirm, version, folder):
    site.write(f"~/.codex/{folder}/memory_summary.md", "v1\nLikes tea.\n")
    assert sent(site) == []
    append(site, f'[features]\nmemories = true\n[memories]\nversion = "{version}"')
    assert sent(site) == [f"home/.codex/{folder}/memory_summary.md"]
    confirm()
    site.write(f"~/.codex/{folder}/memory_summary.md", "word " * 5000)
    assert [row["characters"] for row in rows(site, "instruction").values()] == [10_001]


def lay_out_worktrees(site):
    site.git("worktree", "add", "-q", "../beside")
    site.git("worktree", "add", "-q", "inside")
    for bare, top in (("/pointed/.bare", "/pointed"), ("/plain/repo.git", "/plain")):
        site.git("clone", "-q", "--bare", ".", str(site.path(bare)))
        site.git(
            "worktree", "add", "-q", str(site.path(f"{top}/main")), "main", cwd=site.path(bare)
        )
    site.write("/pointed/.git", "gitdir: ./.bare\n")
    folders = ("repo", "beside", "repo/inside", "pointed", "pointed/main", "plain", "plain/main")
    for number, folder in enumerate(folders):
        site.write(f"/{folder}/AGENTS.md", f"MARK-{number}")
        approve(site, site.write(f"/{folder}/.codex/hooks.json", AT_STOP))


@pytest.mark.parametrize(
    ("cwd", "named", "level", "is_sent", "hooks_from"),
    [
        ("beside", "repo", "trusted", True, "repo"),
        ("beside", "repo", "untrusted", False, None),
        ("repo/inside", "repo", "trusted", True, "repo"),
        ("pointed/main", "pointed", "trusted", True, "pointed"),
        ("plain/main", "plain", "untrusted", True, None),
        ("plain/main", "plain/main", "trusted", True, "plain/main"),
    ],
)
def test_a_worktree_has_its_own_file_and_the_main_checkouts_hooks(
    site, confirm, cwd, named, level, is_sent, hooks_from
):
    lay_out_worktrees(site)
    trust_project(site, site.path(f"/{named}"), level)
    site.cwd = site.path(f"/{cwd}")
    assert sent(site) == ([f"{cwd}/AGENTS.md"] if is_sent else [])
    assert hooks_on(site) == ([f"{hooks_from}/.codex/hooks.json"] if hooks_from else [])
    confirm(growth=False, hooks=True)


def test_each_folder_has_its_own_trust_or_else_that_of_the_top(site, confirm):
    for number, folder in enumerate(("repo", "repo/a", "repo/a/b")):
        site.write(f"/{folder}/AGENTS.md", f"MARK-{number}")
        approve(site, site.write(f"/{folder}/.codex/hooks.json", AT_STOP))
    trust_project(site)
    trust_project(site, site.path("a"), "untrusted")
    site.cwd = site.path("a/b")
    assert len(sent(site)) == 3
    assert hooks_on(site) == ["repo/.codex/hooks.json", "repo/a/b/.codex/hooks.json"]
    confirm(growth=False, hooks=True)


def test_an_empty_git_folder_stops_the_search_for_files_but_not_for_layers(site, confirm):
    site.write("AGENTS.md", "MARK-top")
    approve(site, site.write(".codex/hooks.json", AT_STOP))
    site.skill("shared")
    site.skill("own", root=".codex/skills")
    site.path("a/.git").mkdir(parents=True)
    trust_project(site)
    site.cwd = site.path("a")
    assert (sent(site), hooks_on(site), list(site.skills())) == (
        [],
        ["repo/.codex/hooks.json"],
        ["own"],
    )
    confirm(growth=False, hooks=True)


@pytest.mark.hosts
def test_older_models_are_told_how_to_use_skills_and_plugins(site, codex):
    prepend(site, 'model = "gpt-5.5"')
    codex.prompt_text()
    assert site.json("list")["characters"] == len(
        f"<skills_instructions>{codex.listing()}</skills_instructions>"
    )
    empty = (our_size(site), real_size(codex))
    cache_plugin(site, "kit@m")
    assert_agrees(site, codex, empty)
