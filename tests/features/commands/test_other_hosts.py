"""Commands in the hosts with one agent. tests/hosts/commands/ holds their texts to the hosts'."""

import time

import pytest

from skillyard import SkillyardError, expand, list_commands
from tests.hosts.commands.set_ups import write_prompt
from tests.support.parts import write_plugin
from tests.support.site import codes


@pytest.fixture
def claude(site):
    site.host = "claude-code"
    return site


@pytest.fixture
def gemini(site):
    site.host = "gemini"
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return site


@pytest.fixture(params=["claude", "gemini"])
def both(request):
    return request.getfixturevalue(request.param)


def write_command(site, template, top="."):
    """`<script>` stands for a shell block, and ARGS for the arguments."""
    if site.host == "gemini":
        text = template.replace("<", "!{").replace(">", "}").replace("ARGS", "{{args}}")
        return write_prompt(site, f"{top}/.gemini/commands/c.toml", text)
    text = template.replace("<", "!`").replace(">", "`").replace("ARGS", "$ARGUMENTS")
    return site.write(f"{top}/.claude/commands/c.md", text)


def expanded(site, arguments="", name="c", trust=True, **options):
    return expand(site.workspace(trust=trust), name, arguments, **options)


def refusal(site, *arguments, **options):
    with pytest.raises(SkillyardError) as raised:
        expanded(site, *arguments, **options)
    return raised.value


def offered(site):
    return {each.name: each for each in list_commands(site.workspace()) if not each.builtin}


def yes(request):
    return True


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_an_argument_is_data_in_a_shell_block_and_opens_none(both, quote):
    write_command(both, f"<printf %s {quote}ARGS{quote}> ARGS")
    typed = "'\"; touch ran; $(touch ran) !`touch ran` !{touch ran}"
    assert expanded(both, typed, approve=yes).text.startswith(typed)
    assert not both.path("ran").exists()


def test_a_block_that_would_run_an_argument_is_refused(both):
    write_command(both, "<eval ARGS>")
    assert refusal(both, "touch ran", approve=yes).code == "argument_as_code"


def test_a_block_needs_trust_and_then_approval(both):
    path = write_command(both, "<touch ARGS>")
    assert refusal(both, "ran", trust=None, approve=yes).code == "untrusted"
    assert refusal(both, "ran").code == "approval_required"
    shown = expanded(both, "ran", trust=None, dry_run=True)
    assert shown.shell == ("touch ran",)
    assert shown.text == {".md": "!`touch ran`", ".toml": "!{touch ran}"}[path.suffix]
    assert not both.path("ran").exists()
    assert both.json("expand", "c", "ran", "--trust", "--yes")["ok"]
    assert both.path("ran").exists()


def test_the_hosts_own_rules_allow_and_deny_a_block(both):
    claude_rules = {"allow": ["Bash(mkdir:*)"], "deny": ["Bash(touch *)"]}
    both.write("~/.claude/settings.json", {"permissions": claude_rules})
    tools = {"allowed": ["run_shell_command(mkdir)"], "exclude": ["run_shell_command(touch)"]}
    both.write("~/.gemini/settings.json", {"tools": tools})
    write_command(both, "<mkdir a> <mkdir b && env touch ran>")
    assert refusal(both, approve=yes).code == "denied"
    write_command(both, "<mkdir a; rmdir a>")
    assert refusal(both).code == "approval_required"
    write_command(both, "<mkdir a>")
    assert expanded(both).shell == ("mkdir a",)


def test_a_file_that_an_untrusted_project_links_to_is_not_quoted(both):
    path = write_command(both, "PRIVATE", top="~/elsewhere")
    both.link(path.relative_to(both.path("~/elsewhere")), path)
    for command in (["commands"], ["expand", "c"], ["list", "--kind", "all"]):
        assert "PRIVATE" not in both.run(*command, "--json").stdout
    assert refusal(both, trust=None).code == "untrusted"
    assert expanded(both).text == "PRIVATE"


def test_each_command_is_one_item(both):
    write_command(both, "<true>")
    items = both.json("list", "--kind", "all")["items"]
    assert [item["id"] for item in items if item["kind"] == "command"] == ["c"]


def test_new_writes_where_the_host_reads(both):
    skill = both.json("new", "a")
    assert (skill["discovered"], skill["diagnostics"]) == (True, [])
    assert both.json("new", "c", "--command", "--description", 'A "b" \\ é')["discovered"]
    assert offered(both)["c"].description == 'A "b" \\ é'
    assert expanded(both, "x").text.strip() == "C: x"
    for name in ("a", "c", "clear"):
        assert both.json("new", name, "--command")["error"]["code"] == "name_taken"


def test_run_sends_a_forked_command_with_a_model_of_the_hosts(claude, server):
    text = "---\ncontext: fork\nagent: Explore\nmodel: haiku\n---\nFind $0"
    claude.write(".claude/commands/c.md", text)
    result = expanded(claude, "it")
    assert (result.agent, result.model, result.subtask) == ("Explore", "haiku", True)
    claude.env |= {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": "unused"}
    assert claude.json("run", "--model", "openai/m", "--trust", "/c it")["ok"]
    assert "Find it" in str(server.requests[0])


def test_claude_code_lists_what_can_be_typed(claude):
    claude.write(".claude/commands/c.md", "---\nargument-hint: [file]\n---\nX")
    claude.write(".claude/commands/off.md", "X")
    claude.write(".claude/settings.json", {"skillOverrides": {"off": "off"}})
    claude.skill("models", root=".claude/skills", extra="user-invocable: false\n")
    write_plugin(claude, "~/.claude/skills/kit", "kit", skills=["review"])
    found = offered(claude)
    assert list(found) == ["c", "kit:review"]
    assert (found["c"].hint, found["kit:review"].plugin) == ("[file]", "kit@skills-dir")
    assert "SKILL.md:4" in refusal(claude, name="models").message


def test_a_bare_name_gets_the_longer_one_as_a_hint(claude):
    claude.write(".claude/commands/ops/page.md", "X")
    assert refusal(claude, name="page").help == "did you mean `ops:page`?"


def test_a_denied_skill_stays_closed_under_any_name(claude):
    claude.write(".claude/skills/a/SKILL.md", "---\nname: alias\ndescription: d\n---\nPRIVATE")
    claude.write(".claude/commands/c.md", "---\ndescription: d\n---\nPRIVATE")
    claude.write(".claude/settings.json", {"permissions": {"deny": ["Skill(a)", "Skill(c)"]}})
    assert {refusal(claude, name=name).code for name in ("a", "alias", "c")} == {"denied"}
    assert "PRIVATE" not in claude.run("commands", "--json").stdout


def test_allowed_tools_approves_a_block(claude):
    write_command(claude, "---\nallowed-tools: Read, Bash(echo a:*)\n---\n<echo a b>")
    assert expanded(claude).text == "a b"


def test_a_mention_obeys_trust_and_read_rules(claude):
    files = [claude.write(name) for name in ("a.txt", "~/private", "secrets/key")]
    claude.write("~/.claude/settings.json", {"permissions": {"deny": ["Read(./secrets/**)"]}})
    write_command(claude, "@a.txt @~/private @secrets/key")
    result = expanded(claude, trust=None)
    assert result.files == (str(files[0]),)
    assert [found.code for found in result.diagnostics] == ["untrusted", "denied"]


@pytest.mark.parametrize("added", ["@~/private", "`a !` !`touch ran`"])
def test_trust_ends_when_a_command_reaches_further(claude, added):
    claude.write("~/private")
    claude.write(".claude/commands/c.md", "`a !` !`true`\n")
    claude.workspace().trust.grant()
    claude.write(".claude/commands/c.md", f"`a !` !`true`\n{added}")
    assert not claude.workspace().trust.is_given()


def test_the_name_of_a_skills_folder_is_no_shell(claude):
    claude.write(".claude/skills/$(touch ran)/SKILL.md", "!`echo ${CLAUDE_SKILL_DIR}`")
    assert expanded(claude, name="$(touch ran)", approve=yes).text.endswith("/$(touch ran)")
    assert not claude.path("ran").exists()


def test_what_only_the_host_knows_is_named(claude):
    kit = write_plugin(claude, "~/.claude/skills/kit", "kit")
    claude.write(kit / "commands/c.md", "${CLAUDE_SESSION_ID}")
    result = expanded(claude, name="kit:c")
    assert result.text == "${CLAUDE_SESSION_ID}"
    assert [found.code for found in result.diagnostics] == ["not_evaluated"]
    meta = "export const meta = {\n  name: 'c',\n  description: 'Flows.',\n}"
    claude.write(kit / "workflows/x.js", meta)
    assert offered(claude)["kit:c"].description.startswith("Flows.")
    assert refusal(claude, name="kit:c").code == "unsupported"


def test_check_finds_only_the_traps_that_claude_code_sets(claude):
    text = "It costs $50.\n```\n!keep.txt\n```\n!`ls | awk '{print $1}'`\n!git diff\n!`cat $0`"
    claude.write(".claude/commands/c.md", text)
    found = [(each["code"], each["line"]) for each in claude.json("check")["diagnostics"]]
    assert sorted(found) == [("argument_in_shell", 7), ("bare_shell", 6)]


def write_extension(site, name):
    folder = site.path(f"~/.gemini/extensions/{name}")
    site.write(folder / "gemini-extension.json", {"name": name, "version": "1"})
    return folder


def test_gemini_renames_every_party_to_a_clash(gemini):
    kit = write_extension(gemini, "kit")
    for folder in ("~/.gemini", ".gemini", kit):
        write_prompt(gemini, f"{folder}/commands/c.toml", "X")
    write_prompt(gemini, "~/.gemini/commands/help.toml", "X")
    write_prompt(gemini, kit / "commands/alone.toml", "X")
    gemini.skill("c")
    gemini.skill("review", root=kit / "skills")
    names = ["alone", "c1", "kit:c", "kit:review", "user.c", "user.help", "workspace.c"]
    assert list(offered(gemini)) == names
    assert codes(gemini.json("commands")) == ["collision"] * 5
    items = gemini.json("list", "--kind", "command")["items"]
    plugins = {item["id"]: item["plugin"] for item in items if item["kind"] == "command"}
    assert plugins == {"alone": "kit", "kit:c": "kit"} | dict.fromkeys(names[-3:])


def test_a_gemini_skill_is_activated_and_is_no_template(gemini):
    gemini.skill("a", body="{{args}} !{touch ran}")
    text = expanded(gemini, name="a").text
    assert "{{args}} !{touch ran}" in text
    assert text.endswith("\n\nUse the skill a")
    gemini.write("~/.gemini/settings.json", {"skills": {"disabled": ["A"]}})
    assert refusal(gemini, name="a").code == "command_not_found"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('prompt = "a', "Unterminated"),
        ('description = "d"', "no `prompt`"),
        ("prompt = 1", "not a string"),
        ('\ufeffprompt = "a"', "byte order mark"),
    ],
)
def test_a_bad_file_is_dropped_with_its_reason_and_takes_no_name(gemini, text, reason):
    gemini.write("~/.gemini/commands/c.toml", text)
    assert reason in refusal(gemini).message
    write_command(gemini, "Mine.")
    assert expanded(gemini).text == "Mine."
    [found] = gemini.json("commands")["diagnostics"]
    assert (found["code"], reason in found["message"]) == ("item_dropped", True)


def test_in_a_folder_that_gemini_does_not_trust_only_the_users_commands_load(gemini):
    gemini.env["GEMINI_CLI_TRUST_WORKSPACE"] = "false"
    write_command(gemini, "Own.", top="~")
    write_command(gemini, "<true>")
    write_prompt(gemini, write_extension(gemini, "kit") / "commands/k.toml", "X")
    assert list(offered(gemini)) == ["c"]
    assert expanded(gemini).text == "Own."
    assert "does not trust" in refusal(gemini, name="k").message
    assert codes(gemini.json("commands")) == ["root_off"]
    assert [reach.name for reach in gemini.workspace().trust.reach] == ["true"]


def test_an_included_file_stays_text(gemini):
    gemini.write("a.txt", "!{touch ran} {{args}}")
    write_prompt(gemini, "~/.gemini/commands/c.toml", "@{a.txt} {{args}}")
    assert expanded(gemini, "@{a.txt}", approve=yes).text == "!{touch ran} {{args}} @{a.txt}"


def test_a_warm_run_parses_no_command_and_a_change_is_seen(gemini, monkeypatch):
    write_command(gemini, "Old.")
    time.sleep(0.05)  # A file this young is never trusted to the cache.
    offered(gemini)
    with monkeypatch.context() as patch:
        patch.delattr("tomllib.loads")
        view = gemini.workspace().view
        assert view.commands["c"].template == "Old."
    assert view.rules_are_current()
    write_command(gemini, "New.")
    assert not view.rules_are_current()
    assert expanded(gemini).text == "New."


def test_codex_has_none_and_names_the_prompts_that_it_ignores(site):
    site.host = "codex"
    site.skill("a")
    prompt = site.write("~/.codex/prompts/old.md", "X")
    answer = site.json("commands")
    assert (answer["ok"], answer["commands"]) == (True, [])
    assert "no custom commands" in answer["note"]
    assert [found["path"] for found in answer["diagnostics"]] == [str(prompt)]
    assert "skillyard load a" in refusal(site, name="$a").help


def test_expand_says_which_lines_are_attached(claude):
    path = str(claude.write("a.txt", "a\nb\nc\n"))
    claude.write(".claude/commands/c.md", "See @a.txt#L2-3.")
    answer = claude.json("expand", "c")
    assert answer["files"] == [path]
    assert answer["attachments"] == [{"path": path, "firstLine": 2, "lastLine": 3}]


@pytest.mark.parametrize(
    ("fragment", "said"),
    [
        ("usage", "a.txt"),
        ("L2", "a.txt, line 2"),
        ("L2-3", "a.txt, lines 2 to 3"),
        ("L2-0", "a.txt, from line 2"),
        ("L3-2", "nothing of a.txt, because the range runs backwards"),
    ],
)
def test_expand_words_a_range_of_lines(claude, fragment, said):
    claude.write("a.txt", "a\nb\nc\n")
    claude.write(".claude/commands/c.md", f"See @a.txt#{fragment}.")
    assert claude.run("expand", "c").stderr == f"Attached: {said}\n"
