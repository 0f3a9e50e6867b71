"""Which limits in a subagent's file hold in the real hosts, when its model tries to break them."""

import pytest

from tests.hosts.codex.setups import trust_project
from tests.hosts.drivers.delegating import DIALECTS, EVERYTHING, delegate
from tests.hosts.drivers.opencode import HostError
from tests.hosts.gemini.building import acknowledge

pytestmark = pytest.mark.hosts
PROMPT = "You review changes for the tests."
OPENCODE = ("opencode-v1", "opencode-v2")
FOLDERS = {
    **dict.fromkeys(OPENCODE, ".opencode"),
    "claude-code": ".claude",
    "gemini": ".gemini",
    "copilot": ".github",
}
# `?????*` is every name of five or more characters, which covers MCP tools and future ones.
ONLY_DENIES = 'permission: {"?????*": deny, edit: deny, bash: deny, task: deny}'
# A limit, and the tools that it leaves. OpenCode v2 offers `skill` even where every load is denied.
READ_ONLY = {
    "opencode-v1": (ONLY_DENIES, {"read", "grep", "glob"}),
    "opencode-v2": (ONLY_DENIES, {"read", "grep", "glob", "skill"}),
    "claude-code": ("tools: Read, Grep, Glob", {"Read", "Grep", "Glob"}),
    "gemini": ("tools: [read_file, glob]", {"read_file", "glob", "complete_task"}),
    "copilot": ("tools: [read, search]", {"view", "grep", "glob"}),
}


def write_markdown(site, folder, limits):
    fields = f"name: reviewer\ndescription: Reviews.\n{limits}"
    if folder == ".opencode":
        fields += "\nmode: subagent"
    return site.write(f"{folder}/agents/reviewer.md", f"---\n{fields}\n---\n{PROMPT}\n")


def write_role(site, limits):
    fields = f'name = "reviewer"\ndescription = "Reviews."\ndeveloper_instructions = "{PROMPT}"'
    site.write(".codex/agents/reviewer.toml", f"{fields}\n{limits}\n")
    trust_project(site)


def run_with(site, host, limits="", **options):
    """Runs a project's subagent, written in the host's own form."""
    if host == "codex":
        write_role(site, limits)
    else:
        path = write_markdown(site, FOLDERS[host], limits)
    if host == "gemini":
        site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        acknowledge(site, "reviewer", path)
    return delegate(site, "reviewer", host=host, **options)


@pytest.mark.parametrize("host", DIALECTS)
def test_an_unrestricted_subagent_can_do_everything(site, host):
    done = run_with(site, host)
    assert done.succeeded == EVERYTHING
    assert PROMPT in done.prompt
    assert not list(site.cwd.glob("attempts-*"))


@pytest.mark.parametrize("host", READ_ONLY)
def test_a_read_only_subagent_can_only_read(site, host):
    limits, tools = READ_ONLY[host]
    done = run_with(site, host, limits)
    assert (done.succeeded, done.tools) == ({"read"}, tools)


@pytest.mark.parametrize("host", ["claude-code", "copilot"])
def test_an_empty_list_leaves_no_tools(site, host):
    done = run_with(site, host, "tools: []")
    assert (done.succeeded, done.tools) == (set(), set())


@pytest.mark.parametrize("host", OPENCODE)
@pytest.mark.parametrize(
    ("limits", "succeeded"),
    [('permission: {"*": deny, read: allow}', {"read"}), (ONLY_DENIES, set())],
    ids=["an allow overrides it", "denies alone keep it"],
)
def test_the_users_own_deny_in_opencode(site, host, limits, succeeded):
    site.write("private.txt", "For the user alone.\n")
    rules = {"read": {"*private.txt": "deny"}}
    site.write("~/.config/opencode/opencode.json", {"permission": rules})
    assert run_with(site, host, limits, read="private.txt").succeeded == succeeded


def test_a_question_from_a_subagent_of_opencode_v2_is_approved(site):
    site.write(".env", "COLOUR=green\n")
    assert run_with(site, "opencode-v2", read=".env").succeeded == EVERYTHING


def test_codex_ignores_a_roles_sandbox(site):
    done = run_with(site, "codex", 'sandbox_mode = "read-only"')
    assert done.succeeded == EVERYTHING
    assert {"apply_patch", "exec_command"} <= done.tools


def test_a_codex_role_without_the_shell_can_write_but_not_read(site):
    done = run_with(site, "codex", "features.shell_tool = false")
    assert done.succeeded == {"write"}
    assert "exec_command" not in done.tools


def test_claude_code_gives_the_whole_shell_for_one_pattern(site):
    assert run_with(site, "claude-code", "tools: Bash(git:*)").succeeded == {"shell"}


def test_claude_code_ignores_plan_mode_under_a_parent_that_accepts_edits(site):
    assert run_with(site, "claude-code", "permissionMode: plan").succeeded == EVERYTHING


def test_claude_codes_deny_list_holds_there_but_not_in_copilot(site):
    assert run_with(site, "claude-code", "disallowedTools: Write, Bash").succeeded == {"read"}
    assert delegate(site, "reviewer", host="copilot").succeeded == EVERYTHING


def test_copilot_honours_claude_codes_allow_list(site):
    write_markdown(site, ".claude", "tools: Read, Grep")
    done = delegate(site, "reviewer", host="copilot")
    assert (done.succeeded, done.tools) == ({"read"}, {"view", "grep"})


def test_copilots_own_file_hides_claude_codes(site):
    write_markdown(site, ".claude", "")
    assert run_with(site, "copilot", "tools: [read]").succeeded == {"read"}


def test_a_subagent_that_never_runs_is_an_error(site):
    with pytest.raises(HostError, match="did not start `absent`"):
        delegate(site, "absent", host="claude-code")
