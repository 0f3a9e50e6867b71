"""`check` answers for each host in use, and says each thing once."""

from tests.support.site import codes


def test_a_finding_names_the_hosts_that_it_holds_for(site):
    site.host = None
    site.write("skillyard.toml", 'hosts = ["opencode-v1", "copilot"]\n')
    site.skill("a", description="Use when asked.", extra="argument-hint: [file]\n")
    answer = site.json("check")
    assert answer["hosts"] == ["opencode-v1", "copilot"]
    assert [found["message"].partition(":")[0] for found in answer["diagnostics"]] == [
        "Copilot CLI"
    ]


def test_the_copies_of_a_skill_share_their_findings_and_their_fix(site):
    original = site.skill("a", description="Use when asked about #12.")
    site.json("sync")
    hosts = ["--host", "claude-code", "--host", "codex"]
    [found] = site.json("check", *hosts)["diagnostics"]
    assert (found["code"], found["path"]) == ("value_cut", str(original))
    assert found["message"].startswith("the host")
    assert site.json("check", "--fix", *hosts)["ok"]
    assert site.json("sync", "--check")["ok"]


def test_a_warning_about_a_text_that_arrives_later_is_reported(site):
    site.host = "claude-code"
    site.write("api/.claude/rules/a.md", '---\npaths: ["./src/**"]\n---\nValidate.\n')
    assert codes(site.json("check")) == ["paths_misread"]


def test_a_plugin_that_is_not_installed_here_fails_no_gate(site):
    site.host = "claude-code"
    site.write(".claude/settings.json", {"enabledPlugins": {"kit@market": True}})
    answer = site.json("check")
    assert (answer["ok"], codes(answer)) == (True, ["item_dropped"])


def test_a_value_that_one_host_repairs_and_another_drops_is_one_finding(site):
    site.skill("a", description="Use when asked: now.")
    assert codes(site.json("check", "--host", "opencode-v1")) == ["yaml_repaired"]
    both = site.json("check", "--host", "opencode-v1", "--host", "copilot")
    assert codes(both) == ["yaml_invalid"]


def test_a_dead_link_that_quotes_its_path_is_one_finding_for_all_hosts(site):
    site.write("docs/guide.md", "Guide\n")
    site.write("AGENTS.md", "Read [`docs/style.md`](docs/style.md) and `docs/guide.md`.\n")
    assert codes(site.json("check", "--host", "codex", "--host", "pi")) == ["link_dead"]


def test_a_config_that_will_stop_codex_once_it_is_trusted(site):
    site.host = "codex"
    site.write(".codex/config.toml", '[[hooks]]\nevent = "SessionStart"\n')
    assert codes(site.json("check")) == ["field_type"]
    site.write(".codex/config.toml", 'model = "a"\n')
    assert codes(site.json("check")) == []
