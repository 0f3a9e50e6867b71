"""Reports say each thing once, and say what a project's maintainer would miss."""

from tests.support.whole_set_up import subagent_text


def test_a_long_list_of_files_with_one_fault_is_cut_short(site):
    for number in range(25):
        site.skill(f"s{number}", ".claude/skills")
    site.host = "codex"
    told = site.run("sync", "--kind", "skill", "--check").stderr
    assert (told.count("  and: "), "  and: 5 more; --json has them all" in told) == (20, True)


def test_errors_in_a_row_share_their_help_and_are_not_called_nothing(site):
    site.host = "claude-code"
    for name in "ab":
        site.write(f".claude/agents/{name}.md", subagent_text(name))
        site.write(f".gemini/agents/{name}.md", f"{subagent_text(name)}More.")
    done = site.run("sync", "--kind", "agent", "--check")
    assert (done.stderr.count("error: "), done.stderr.count("help: ")) == (2, 1)
    assert "Nothing to do" not in done.stdout


def test_list_says_what_a_host_holds_back_in_a_folder_that_it_does_not_trust(site):
    site.host = "gemini"
    site.env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)
    site.write("GEMINI.md", "Rules.")
    site.write(".gemini/settings.json", {"mcpServers": {"db": {"command": "db"}}})
    text = site.run("list").stdout
    assert "Off: mcp db: Gemini CLI does not trust this folder\n" in text
    assert "GEMINI.md: not sent: Gemini CLI does not trust this folder\n" in text


def test_cost_names_an_instruction_file_that_outweighs_the_rest(site):
    site.write("AGENTS.md", "Keep it short.\n" * 2000)
    text = site.run("cost").stdout
    assert "AGENTS.md is 9" in text and "Nothing to cut" not in text


def test_commands_counts_the_hosts_own_apart(site):
    site.host = "claude-code"
    site.write(".claude/commands/ship.md", "Ship it.")
    assert "agent default: 1 command, and " in site.run("commands").stdout


def test_a_server_with_no_files_is_not_given_a_count_of_them(site):
    site.write("opencode.json", {"mcp": {"db": {"type": "local", "command": ["db"]}}})
    assert site.run("audit").stdout.startswith("mcp db\n")


def test_a_search_of_other_kinds_does_not_speak_of_skills(site):
    assert site.run("search", "zebra", "--kind", "agent").stdout == "Nothing matches.\n"


def test_inspect_says_why_an_instruction_file_is_passed_over(site):
    site.host = "claude-code"
    site.write("AGENTS.md", "Rules.")
    site.write("CLAUDE.md", "Other rules.")
    text = site.run("inspect", "AGENTS.md").stdout
    assert "AGENTS.md: not loaded" in text and "not sent: there is a CLAUDE.md" in text


def test_inspect_finds_an_instruction_file_by_its_bare_name(site):
    site.host = "claude-code"
    path = site.write(".claude/CLAUDE.md", "Rules.")
    assert site.json("inspect", "CLAUDE.md")["id"] == str(path)


def test_inspect_gives_a_servers_command_or_url_alone(site):
    site.host = "claude-code"
    servers = {"db": {"command": "serve"}, "web": {"type": "http", "url": "https://example.com"}}
    site.write(".mcp.json", {"mcpServers": servers})
    assert "Runs  serve\n" in site.run("inspect", "db").stdout
    assert "Reaches  https://example.com\n" in site.run("inspect", "web").stdout


def test_what_is_off_is_not_said_to_await_use(site):
    server = {"type": "local", "command": ["db"], "enabled": False}
    site.write("opencode.json", {"mcp": {"db": server}})
    assert "nothing while it is off" in site.run("inspect", "db").stdout


def test_a_negative_number_of_rows_is_refused(site):
    assert site.run("cost", "--limit", "-1").returncode == 2


def test_many_agents_with_one_verdict_share_a_row(site):
    site.skill("a")
    site.write("opencode.json", {"agent": {f"n{number}": {} for number in range(20)}})
    *_, last = site.run("inspect", "a").stdout.splitlines()
    assert last.split()[:3] == ["16", "more", "allow"]


def test_check_shows_a_common_finding_once(site):
    for number in range(12):
        site.skill(f"s{number}", description=f"Handles the paperwork of office {number}.")
    text = site.run("check").stdout
    assert (text.count("[description_when]"), text.count("  and: ")) == (1, 11)


def test_list_says_once_why_many_descriptions_are_cut(site):
    site.host = "claude-code"
    for number in range(80):
        site.skill(f"s{number}", ".claude/skills", description="Use when it rains. " * 50)
    text = site.run("list").stdout
    assert text.count("over its budget") == 1 and text.count("  cut\n") > 10


def test_an_excerpt_that_is_cut_says_so(site):
    site.skill("a", body=f"See [this](gone.md){' and that' * 20}.")
    assert "...\n  help: add the file" in site.run("check").stdout
