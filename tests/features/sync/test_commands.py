"""A copied command gives the model the same words."""

from random import Random

import pytest

from skillyard import expand
from skillyard import sync as sync_in_process
from tests.features.sync.set_ups import cells, lay_out, markdown, states, sync

WITH_COMMANDS = ["opencode-v1", "opencode-v2", "claude-code", "gemini", "copilot", "pi"]
OPENCODE = ".opencode/commands/go.md"
CLAUDE = ".claude/commands/go.md"
GEMINI = ".gemini/commands/go.toml"
PI = ".pi/prompts/go.md"


@pytest.fixture(autouse=True)
def trusted(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.write("~/.pi/agent/trust.json", {str(site.root): True})


def typed(site, host, arguments, name="go"):
    workspace = site.workspace(host=host, trust=True, approve=lambda request: True)
    return expand(workspace, name, arguments).text.strip()


def reason(answer, host):
    return cells(answer, "command", "go")[host]["reason"]


@pytest.mark.parametrize(
    "files",
    [
        {OPENCODE: "From $1 to $2."},
        {CLAUDE: "From $0 to $ARGUMENTS[1]."},
        {CLAUDE: markdown("From $start to $end.", arguments="[start, end]")},
        {PI: "From $1 to ${@:2}."},
    ],
)
def test_positions_count_from_each_hosts_own_start(site, files):
    lay_out(site, files)
    answer = sync(site)
    for host in set(WITH_COMMANDS) - {"gemini"}:
        if not (host == "copilot" and "$start" in str(files)):
            assert typed(site, host, "here there") == "From here to there.", host
    assert "arguments whole" in reason(answer, "gemini")


def test_arguments_without_a_place_are_not_lost_in_pi(site):
    site.write(OPENCODE, "Tidy up.\n")
    sync(site)
    assert typed(site, "pi", "the docs") == "Tidy up.\n\nthe docs"


def test_an_amount_is_escaped_or_the_host_goes_without(site):
    site.write(GEMINI, 'prompt = "Spend $5 on {{args}}."')
    answer = sync(site)
    assert typed(site, "claude-code", "a b c d e f") == "Spend $5 on a b c d e f."
    assert typed(site, "copilot", "tea") == "Spend $5 on tea."
    for host in ("opencode-v1", "pi"):
        assert "for an argument" in reason(answer, host)
    assert not site.path(OPENCODE).exists()


def test_text_does_not_become_a_shell_block(site):
    site.write(PI, "Never write !`rm -rf build` or !{rm -rf build}.")
    answer = sync(site)
    assert {states(answer, "command", "go")[host] for host in WITH_COMMANDS[:4]} == {"missing"}


def test_a_shell_block_needs_trust_and_a_host_that_runs_it(site):
    site.write(CLAUDE, markdown("On !`echo main`.", allowed_tools="Bash(echo:*)"))
    assert "not trusted" in reason(sync(site, options=()), "opencode-v1")
    assert not site.path(OPENCODE).exists()
    answer = sync(site)
    assert typed(site, "opencode-v1", "").split() == ["On", "main", "."]
    assert "!{echo main}" in site.path(GEMINI).read_text()
    assert "no shell block" in reason(answer, "pi")
    assert "no such shell block" in reason(answer, "copilot")
    assert "allowed-tools" in reason(answer, "opencode-v1")


def test_quoted_arguments_do_not_become_code(site):
    site.write(GEMINI, 'prompt = "See !{git show {{args}}}."')
    answer = sync(site)
    assert "would lose the quotes" in reason(answer, "opencode-v1")
    assert "would lose the quotes" in reason(answer, "claude-code")


def test_a_file_is_attached_in_each_hosts_own_way(site):
    site.write("docs/plan.md", "The plan.\n")
    site.write(OPENCODE, "Follow @docs/plan.md and ask @dana.")
    sync(site)
    assert "Follow @{docs/plan.md} and ask @dana." in site.path(GEMINI).read_text()


def test_a_command_that_no_model_could_call_stays_so(site):
    site.write(OPENCODE, "Deploy.")
    sync(site)
    for host in ("claude-code", "copilot"):
        site.host = host
        assert not site.skills()["go"]["listed"]


def test_a_command_goes_only_where_its_agent_does(site):
    limited = markdown("Look.", description="Looks", mode="subagent", permission="{edit: deny}")
    site.write(".opencode/agents/looker.md", limited)
    site.write(OPENCODE, markdown("Review.", agent="looker"))
    site.write(".opencode/commands/think.md", markdown("Think.", agent="plan"))
    answer = sync(site, "opencode-v1", "claude-code", "gemini")
    assert 'agent: "looker"' in site.path(CLAUDE).read_text()
    assert "limits of the agent `looker`" in reason(answer, "gemini")
    assert "lacks `plan`" in cells(answer, "command", "think")["claude-code"]["reason"]


def test_a_command_in_a_subfolder_is_one_command_under_each_hosts_name(site):
    site.write(".claude/commands/git/push.md", "Push $ARGUMENTS.")
    sync(site)
    names = {
        "opencode-v1": "git/push",
        "gemini": "git:push",
        "copilot": "git-push",
        "pi": "git-push",
    }
    for host, name in names.items():
        assert typed(site, host, "it", name) == "Push it."


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({CLAUDE: "Read ${CLAUDE_PROJECT_DIR}/x."}, "only Claude Code sets"),
        ({PI: "Merge ${1:-main}."}, "default for an argument"),
        ({"opencode.json": {"command": {"go": {"template": "Use {env:KEY}."}}}}, "a secret"),
    ],
)
def test_what_only_its_own_host_can_fill_in_stays_there(site, files, words):
    site.env["KEY"] = "private-value"
    lay_out(site, files)
    assert words in reason(sync(site), "gemini")
    assert not site.path(GEMINI).exists()


@pytest.mark.parametrize("seed", range(8))
def test_any_copy_that_is_written_gives_the_words_of_its_original(site, seed):
    random = Random(seed)
    words = [
        "Do",
        "$1",
        "$2",
        "$ARGUMENTS",
        "$5k",
        "{{args}}",
        "'" * 3,
        '"',
        "\\",
        "---",
        "é",
        "\n",
    ]
    names = [f"job-{number}" for number in range(12)]
    for name in names:
        template = " ".join(["Start", *random.choices(words, k=5), "end."])
        site.write(f".opencode/commands/{name}.md", markdown(template, description="a --- b"))
    table = sync_in_process(site.workspace(host=WITH_COMMANDS), kinds=["command"]).table
    copied = [(r.id, host) for r in table for host, cell in r.hosts.items() if cell.state == "copy"]
    assert len(copied) > len(names)
    for name, host in copied:
        template = site.path(f".opencode/commands/{name}.md").read_text()
        count = 5 if "$5k" in template else 2 if "$2" in template else int("$" in template)
        arguments = " ".join("vwxyz"[:count])
        assert typed(site, host, arguments, name) == typed(site, "opencode-v1", arguments, name)


def test_a_mention_of_a_secret_file_does_not_become_an_attachment(site):
    site.write(PI, "Never open @.env here.")
    answer = sync(site)
    assert "`@.env` is only text" in reason(answer, "claude-code")
    assert not site.path(OPENCODE).exists()


def test_a_command_is_not_bound_to_a_freer_agent_of_the_same_name(site):
    site.write(".claude/agents/r.md", markdown("Look.", name="r", description="R", tools="Read"))
    site.write(".opencode/agents/r.md", markdown("Act.", description="R", mode="subagent"))
    site.write(CLAUDE, markdown("Go.", context="fork", agent="r"))
    assert "lacks `r`" in reason(sync(site), "opencode-v1")


def test_commands_alone_keep_the_agent_that_an_earlier_run_copied(site):
    site.write(".claude/agents/r.md", markdown("Look.", name="r", description="R", tools="Read"))
    site.write(CLAUDE, markdown("Go.", context="fork", agent="r"))
    sync(site, kind="command")
    assert not site.path(OPENCODE).exists()
    sync(site)
    assert not sync(site, kind="command")["changed"]
    assert site.path(OPENCODE).exists()
