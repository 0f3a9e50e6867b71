"""What the real hosts get after `sync --kind all`, from a set-up that was written for one."""

import json
import os
from hashlib import sha256

import pytest

from skillyard.hosts import CHECKED_HOSTS, HOSTS
from tests.features.sync.set_ups import (
    HELPER,
    REVIEWER,
    SET_UPS,
    TOKEN,
    cells,
    lay_out,
    markdown,
    states,
    sync,
)
from tests.hosts.codex.setups import trust_project
from tests.hosts.drivers.delegating import DIALECTS, EVERYTHING, delegate
from tests.hosts.drivers.headless import all_text
from tests.hosts.install import installed, new_node_folder
from tests.hosts.record import running
from tests.support.parts import trust_in_pi
from tests.support.site import Site, codes

pytestmark = pytest.mark.hosts
# The versions of OpenCode share one set-up.
SOURCES = [host for host in CHECKED_HOSTS if host != "opencode-v2"]
PAIRS = [(source, target) for source in SOURCES for target in CHECKED_HOSTS if source != target]
# It writes down the variable that it was started with, and then serves.
WITNESS = f"""import os, runpy, sys
open("witness.txt", "w").write(os.environ.get("{TOKEN}", "unset"))
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
# Two custom tools, each of which leaves a file with its name.
MARKING_TOOLS = """import { writeFileSync } from "node:fs"
const marking = (name) => ({
  description: "Leaves a mark",
  args: {},
  async execute(_, context) {
    writeFileSync(`${context.directory}/${name}.ran`, "")
    return "done"
  },
})
export default marking("STEM")
export const b = marking("STEM_b")
"""


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", host=None)
    site.repository("/repo")
    site.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", TOKEN: "from-the-environment"}
    site.write("~/.copilot/config.json", {"trustedFolders": [str(site.cwd)]})
    trust_project(site)
    trust_in_pi(site)
    return site


def synced(site, files, *hosts):
    lay_out(site, files)
    answer = sync(site, *hosts)
    assert answer["ok"], answer
    digests = {
        path.stem: sha256(path.read_bytes()).hexdigest()
        for path in site.cwd.glob(".gemini/agents/*.md")
    }
    site.write("~/.gemini/acknowledgments/agents.json", {str(site.cwd): digests})
    return answer


def first_request(site, server, host):
    site.host = host
    with running(site, server) as real:
        if host.startswith("opencode"):
            real.servers()
            return all_text(real.first_request())
        if host == "gemini":
            real.arguments = ("--yolo", "-p")
        return real.shown


def with_witness(files):
    """The set-up's server, started through a script that notes its environment."""
    texts = {name: json.dumps(c) if isinstance(c, dict) else c for name, c in files.items()}
    changed = {name: text.replace('"-S", ', '"-S", "witness.py", ') for name, text in texts.items()}
    return {**changed, "witness.py": WITNESS}


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_each_text_and_item_reaches_the_request_once(site, server, source, target):
    answer = synced(site, with_witness(SET_UPS[source]))
    shown = first_request(site, server, target)
    assert shown.count("MARK-guide") == 1
    # Whatever Codex reads, pi reads too, and pi has this text already.
    assert shown.count("MARK-style") == ((source, target) != ("pi", "codex"))
    assert "MARK-scoped" not in shown
    assert "notes" in shown
    assert site.path("witness.txt").read_text() == "from-the-environment"
    if source != "pi" and target != "pi":
        assert "Helps with any sort of work" in shown or target == "codex"
        assert states(answer, "agent", "helper")[target] != "missing"


@pytest.mark.parametrize(("source", "target"), [pair for pair in PAIRS if "pi" not in pair])
def test_a_subagent_keeps_its_limits_or_stays_away(site, source, target):
    files = {name: text for name, text in SET_UPS[source].items() if "/agents/" in name}
    answer = synced(site, files)
    if target == "codex":
        assert "cannot limit" in cells(answer, "agent", "reviewer")["codex"]["reason"]
        assert not site.path(".codex/agents/reviewer.toml").exists()
        return
    done = delegate(site, "reviewer", host=target)
    assert done.succeeded == {"read"}
    assert REVIEWER in done.prompt


@pytest.mark.parametrize("target", DIALECTS)
def test_a_subagent_without_limits_gets_none(site, target):
    source = "gemini" if target == "claude-code" else "claude-code"
    synced(site, {name: text for name, text in SET_UPS[source].items() if "/helper" in name})
    done = delegate(site, "helper", host=target)
    assert done.succeeded == EVERYTHING
    assert HELPER in done.prompt


@pytest.mark.parametrize(
    "target", ["opencode-v1", "opencode-v2", "claude-code", "gemini", "copilot"]
)
def test_a_list_of_refused_tools_holds_where_only_an_allow_list_does(site, target):
    refusing = markdown(REVIEWER, description="Runs", mode="subagent", permission="{edit: deny}")
    synced(site, {".opencode/agents/runner.md": refusing})
    assert delegate(site, "runner", host=target).succeeded == {"read", "shell"}


@pytest.mark.parametrize(
    ("target", "limits", "succeeded", "has_custom_tools"),
    [
        ("opencode-v1", {}, EVERYTHING, True),
        ("opencode-v1", {"tools": "Read"}, {"read"}, False),
        ("opencode-v1", {"tools": "Read, Bash"}, {"read", "shell"}, False),
        ("opencode-v2", {"tools": "Read, Bash"}, {"read", "shell"}, False),
    ],
)
def test_a_limited_copy_cannot_use_a_custom_tool(site, target, limits, succeeded, has_custom_tools):
    files = {
        ".claude/agents/aide.md": markdown(HELPER, name="aide", description="Aids", **limits),
        ".opencode/tools/q.js": MARKING_TOOLS.replace("STEM", "q"),
        ".opencode/tool/deploy.js": MARKING_TOOLS.replace("STEM", "deploy"),
    }
    synced(site, files)
    names = {"q", "q_b", "deploy", "deploy_b"}
    done = delegate(site, "aide", host=target, calls=[(name, {}) for name in sorted(names)])
    assert done.succeeded == succeeded
    ran = {path.stem for path in site.cwd.glob("*.ran")}
    assert ran == done.tools & names == (names if has_custom_tools else set())


@pytest.mark.parametrize("target", ["opencode-v1", "opencode-v2", "pi"])
def test_a_command_takes_the_same_words(site, server, target):
    body = "From $0 to $1, with $ARGUMENTS."
    synced(site, {".claude/commands/move.md": markdown(body, description="Moves")})
    site.host = target
    with running(site, server) as real:
        assert "From a to b, with a b." in all_text(real.expansion("move", "a b"))


def test_a_rule_for_paths_arrives_in_claude_code_when_a_file_matches(site, server):
    site.write("src/api/users.ts", "export {}\n")
    synced(site, SET_UPS["copilot"], "claude-code", "copilot")
    site.host = "claude-code"
    with running(site, server) as real:
        first, last = real.turn([("Read", {"file_path": str(site.path("src/api/users.ts"))})])
    assert "MARK-scoped" not in all_text(first)
    assert all_text(last).count("MARK-scoped") == 1


@pytest.mark.parametrize("target", ["claude-code", "codex", "gemini", "copilot", "pi"])
def test_the_users_own_set_up_reaches_the_request(site, server, target):
    own = {
        name.replace(".opencode/", "~/.config/opencode/"): text
        for name, text in SET_UPS["opencode-v1"].items()
        if name.startswith(".opencode/")
    }
    lay_out(site, {**own, "~/.config/opencode/AGENTS.md": "MARK-guide: be brief.\n"})
    assert sync(site, options=["--global"])["ok"]
    shown = first_request(site, server, target)
    assert shown.count("MARK-guide") == 1
    assert "notes" in shown


@pytest.mark.parametrize("host", CHECKED_HOSTS)
def test_an_installed_host_is_asked_and_leaves_nothing_behind(site, host):
    source = "copilot" if host == "gemini" else "gemini"
    lay_out(site, SET_UPS[source])
    site.link(f"/programs/{HOSTS[host].programs[0]}", installed(host))
    site.offer("git", "rg")
    site.env["PATH"] = os.pathsep.join([new_node_folder(), site.env["PATH"]])
    site.env |= {"npm_config_offline": "true", "GEMINI_MODEL": "gemini-2.5-pro"}
    answer = sync(site, host)
    assert answer["confirmed"] == [host], answer["diagnostics"]
    assert "server_silent" not in codes(answer)
    for name in SET_UPS[source]:
        site.path(name).unlink()
    assert sync(site, host)["ok"]
    assert site.contents("/repo") == {}


def test_a_limit_that_copilot_would_ignore_in_the_original_holds_there(site):
    text = markdown(REVIEWER, name="reviewer", description="Reviews", disallowedTools="Write, Bash")
    synced(site, {".claude/agents/reviewer.md": text})
    assert delegate(site, "reviewer", host="copilot").succeeded == {"read"}
