"""The rule that `--ask` writes comes and goes with its skill, and reaches colleagues."""

import pytest

from tests.features.switch.team import clone_for_colleague, effects, publish
from tests.support.site import codes

GLOBAL = "~/.config/opencode/opencode.json"
# For each host that takes a project's rules: the committed file, and its nearest protection.
GUARDS = {
    "opencode-v1": ("opencode.json", "ask"),
    "opencode-v2": ("opencode.json", "ask"),
    "claude-code": (".claude/settings.json", "deny"),
    "gemini": (".gemini/settings.json", "deny"),
}


@pytest.fixture
def source(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return publish(site, "review")


def add_guarded(site, source, *options):
    answer = site.json("add", source, "--ask", "--yes", *options)
    assert answer["ok"], answer
    sync_if_needed(site, *options)
    return answer


def sync_if_needed(site, *options):
    if site.host == "claude-code":
        assert site.json("sync", *options)["ok"]


@pytest.mark.parametrize("host", GUARDS)
def test_it_is_in_the_project_leaves_on_remove_and_returns_on_rollback(site, source, host):
    site.host = host
    name, effect = GUARDS[host]
    home = site.contents("~/")
    assert "behind_ask" in codes(add_guarded(site, source))
    assert effects(site)["review"] == effect
    assert "review" in site.path(name).read_text()
    assert site.contents("~/") == home
    assert site.json("remove", "review", "--yes")["ok"]
    sync_if_needed(site)
    assert not site.path(name).exists()
    assert site.json("rollback", "review", "--yes")["ok"]
    sync_if_needed(site)
    assert effects(site)["review"] == effect


@pytest.mark.parametrize(
    ("host", "chosen"),
    [("claude-code", "opencode-v1"), ("gemini", "opencode-v2"), ("opencode-v1", "codex")],
)
def test_rollback_returns_it_to_its_own_host_whichever_is_chosen(site, source, host, chosen):
    site.host = host
    add_guarded(site, source)
    guarded = site.contents("/repo")
    assert site.json("remove", "review", "--host", chosen)["ok"]
    sync_if_needed(site)
    assert site.json("rollback", "review", "--host", chosen)["ok"]
    sync_if_needed(site)
    assert effects(site)["review"] == GUARDS[host][1]
    assert site.contents("/repo") == guarded


def test_adding_again_with_ask_guards_a_skill_that_is_already_installed(site, source):
    assert site.json("add", source, "--yes")["ok"]
    assert add_guarded(site, source)["changed"]
    assert effects(site)["review"] == "ask"
    assert not add_guarded(site, source)["changed"]


@pytest.mark.parametrize("host", GUARDS)
def test_enable_ends_it(site, source, host):
    site.host = host
    add_guarded(site, source)
    assert site.json("enable", "review")["changed"]
    assert effects(site)["review"] == "allow"
    assert not site.path(GUARDS[host][0]).exists()


@pytest.mark.parametrize("host", [*GUARDS, "codex"])
def test_a_global_skills_guard_is_global_and_leaves_with_it(site, source, host):
    site.host = host
    before = site.contents("/repo")
    add_guarded(site, source, "--global")
    assert effects(site)["review"] != "allow"
    assert site.contents("/repo") == before
    assert site.json("remove", "review", "--global", "--yes")["ok"]
    sync_if_needed(site, "--global")
    assert not any(b"review" in data for data in site.contents("~/").values())


def test_new_leaves_another_projects_skill_of_that_name(either):
    assert either.json("new", "review", "--ask")["effect"] == "ask"
    either.cwd = either.repository("/other")
    either.skill("review")
    assert effects(either) == {"review": "allow"}


@pytest.mark.parametrize(
    ("host", "verb"),
    [("codex", "add"), ("codex", "new"), ("gemini", "new"), ("claude-code", "new")],
)
def test_it_is_refused_where_nothing_near_can_be_had(site, source, host, verb):
    site.host = host
    before = site.contents()
    answer = site.json(verb, source if verb == "add" else "review", "--ask", "--yes")
    assert answer["error"]["code"] == "unsupported"
    assert site.contents() == before


def test_gemini_has_it_once_the_folder_is_trusted(site):
    site.host = "gemini"
    add_guarded(site, publish(site, "review"))
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    assert effects(site)["review"] == "deny"


@pytest.mark.parametrize("options", [[], ["--project"]])
def test_ask_then_disable_then_enable_gives_ask(either, source, options):
    add_guarded(either, source)
    guarded = either.contents()
    either.run("disable", "review", *options)
    assert effects(either)["review"] == "deny"
    either.run("enable", "review", *options)
    assert either.contents() == guarded
    either.run("enable", "review", *options)
    assert effects(either)["review"] == "allow"


def test_a_disabled_skill_is_still_off_after_remove_and_rollback(either, source):
    add_guarded(either, source)
    either.run("disable", "review")
    either.run("remove", "review", "--yes")
    either.run("rollback", "review", "--yes")
    assert effects(either)["review"] == "deny"
    either.run("enable", "review")
    assert effects(either)["review"] == "ask"


def test_a_guard_never_softens_a_deny(either, source):
    either.write(GLOBAL, {"permission": {"skill": {"rev*": "deny"}}})
    add_guarded(either, source)
    assert effects(either)["review"] == "deny"


def test_it_reaches_colleagues_of_someone_who_is_asked_about_every_skill(either, source):
    either.write(GLOBAL, {"permission": {"skill": "ask"}})
    add_guarded(either, source)
    assert effects(clone_for_colleague(either))["review"] == "ask"


@pytest.mark.parametrize("host", GUARDS)
def test_a_colleague_has_it(site, source, host):
    site.host = host
    add_guarded(site, source)
    assert effects(clone_for_colleague(site))["review"] == GUARDS[host][1]


@pytest.mark.parametrize("host", GUARDS)
@pytest.mark.parametrize("words", [["enable"], ["enable", "--project"], ["remove", "--yes"]])
def test_a_colleague_can_end_it(site, source, host, words):
    site.host = host
    add_guarded(site, source)
    colleague = clone_for_colleague(site)
    answer = colleague.json(*words, "review")
    assert answer["ok"], answer
    sync_if_needed(colleague)
    assert "review" not in colleague.path(GUARDS[host][0]).read_text()


def test_a_colleagues_disable_and_enable_give_ask(either, source):
    add_guarded(either, source)
    colleague = clone_for_colleague(either)
    colleague.run("disable", "review")
    assert effects(colleague)["review"] == "deny"
    colleague.run("enable", "review")
    assert effects(colleague)["review"] == "ask"


def test_enable_gives_ask_after_a_colleague_disabled_it(either, source):
    add_guarded(either, source)
    colleague = clone_for_colleague(either)
    colleague.run("disable", "review")
    colleague.git("commit", "-qam", "Disable review")
    either.git("pull", "-q", str(colleague.cwd))
    either.run("enable", "review", "--project")
    assert effects(either)["review"] == "ask"


def test_it_leaves_with_the_skill_and_its_copy(either, source):
    add_guarded(either, source)
    either.run("sync")
    assert either.json("remove", "review", "--yes")["ok"]
    assert not either.path(".claude/skills/review").exists()
    assert not either.path("opencode.json").exists()


@pytest.mark.parametrize("effect", ["allow", "ask", "deny"])
def test_a_global_guard_does_not_depend_on_the_project_that_it_is_added_in(either, source, effect):
    either.write("opencode.json", {"permission": {"skill": {"review": effect}}})
    add_guarded(either, source, "--global")
    either.cwd = either.repository("/other")
    assert effects(either)["review"] == "ask"


@pytest.mark.parametrize("effect", ["allow", "deny"])
def test_a_global_ask_comes_back_in_whichever_project_enable_is_run(either, source, effect):
    add_guarded(either, source, "--global")
    either.run("disable", "review")
    config = either.write("opencode.json", {"permission": {"skill": {"review": effect}}})
    assert either.json("enable", "review")["changed"]
    config.unlink()
    assert effects(either)["review"] == "ask"


def test_the_teams_own_off_switch_for_its_own_skill_is_not_taken_for_one(site, source):
    site.host = "gemini"
    site.write(".gemini/settings.json", {"skills": {"disabled": ["a"]}})
    assert site.json("enable", "a", "--project")["error"]["code"] == "unverifiable_origin"


@pytest.mark.parametrize("host", GUARDS)
def test_it_follows_a_rename_for_colleagues_too(site, source, host):
    site.host = host
    add_guarded(site, source)
    publish(site, "review", name="critique")
    assert site.json("update", "--yes")["changed"]
    sync_if_needed(site)
    id = "critique" if host in ("opencode-v1", "gemini") else "review"
    assert effects(clone_for_colleague(site))[id] == GUARDS[host][1]


def test_sync_leaves_the_teams_own_off_switch(site):
    settings = site.write(".claude/settings.json", {"skillOverrides": {"a": "off"}})
    site.run("sync")
    site.path(".agents/skills/a/SKILL.md").unlink()
    assert site.json("sync")["changed"]
    assert '"a": "off"' in settings.read_text()


@pytest.mark.parametrize("words", [["enable"], ["remove", "--yes"]])
def test_a_colleague_can_end_an_unmarked_one_in_v2s_own_list(site, source, words):
    site.host = "opencode-v2"
    rule = {"action": "*", "resource": "*", "effect": "allow"}
    original = site.write("opencode.json", {"permissions": [rule]}).read_text()
    add_guarded(site, source)
    colleague = clone_for_colleague(site)
    assert effects(colleague)["review"] == "ask"
    colleague.run(*words, "review")
    assert colleague.path("opencode.json").read_text() == original


def test_another_hosts_broken_config_does_not_stop_remove(site, source):
    add_guarded(site, source)
    site.write(".claude/settings.json", "{")
    assert site.json("remove", "review", "--yes")["ok"]
    assert not site.path("opencode.json").exists()


def test_a_global_ask_of_the_first_release_returns_after_disable(either):
    config = either.write(GLOBAL, '{"permission": {"skill": {"a": "ask"}}}')
    note = {"rules": {"a": {"keys": ["permission", "skill"], "value": '"ask"'}}, "scaffolds": []}
    either.write(
        "~/.local/state/skillyard/rules.json", {"version": 1, "files": {str(config): note}}
    )
    for verb, effect in [("disable", "deny"), ("enable", "ask"), ("enable", "allow")]:
        either.run(verb, "a")
        assert effects(either)["a"] == effect
