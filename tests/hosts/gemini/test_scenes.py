"""The scenes without the host: the same ids, and the reason for each item that is missing."""

import pytest

from tests.hosts.gemini.building import answer, ids_sent
from tests.hosts.gemini.scenes import SCENES


@pytest.mark.parametrize("name", SCENES)
def test_the_ids_are_those_of_the_real_request(site, name):
    expected = SCENES[name](site)
    assert ids_sent(answer(site)) == {kind: sorted(ids) for kind, ids in expected.items()}


def reasons(site):
    """The note on each item that has one, and the text of each diagnostic."""
    found = answer(site)
    notes = [f"{item['id']}: {item['note']}" for item in found["items"] if item["note"]]
    diagnostics = [*found["diagnostics"], *site.workspace().view.instructions.notes]
    notes += [f"{note.message} ({note.place})" for note in diagnostics]
    return "\n".join(notes).replace(str(site.root), "").replace("/home/.gemini/", "")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "sound_and_broken_extensions",
            [
                "`dead` is not loaded: it is linked to /src/gone, which does not exist"
                " (extensions/dead/.gemini-extension-install.json:2:",
                "`bad_name` is not loaded: its `name` may hold only letters, digits and `-`",
                "`unversioned` is not loaded: its manifest has no `version`",
                "`bare` is not loaded: it has no gemini-extension.json",
                "`bom` is not loaded: the file starts with a byte-order mark",
                "`comment` is not loaded: a comment is not allowed here",
            ],
        ),
        (
            "enablement_patterns",
            ["here: it is disabled for this folder (extensions/extension-enablement.json:14:"],
        ),
        (
            "broken_switch_files",
            [
                "`other.overrides` must be a list of text; the host ignores the file",
                "brought: the host starts no server while mcp-server-enablement.json:1:2 is",
            ],
        ),
        ("git_extensions_blocked", ["cloned: `security.blockGitExtensions` is set (/repo/"]),
        (
            "allowed_sources",
            [
                "anchored: `security.allowedExtensions` does not match its source",
                "copied: `security.allowedExtensions` is set, and its source is unknown",
            ],
        ),
        (
            "subagent_frontmatter",
            [
                "`colour` is not loaded: the host allows no `color` here (agents/colour.md:4",
                "`tool-text` is not loaded: `tools` must be a list, not text",
                "`foreign-tool` is not loaded: the host has no tool `Read`",
                "`nested` is not loaded: the host reads no subfolders",
                "`linked` is not loaded: the host skips links here",
                "`wide` is not loaded: the file is UTF-16",
                "`README` is not loaded: the file has no frontmatter",
                "aside: its file's name starts with `_`",
            ],
        ),
        (
            "subagent_precedence",
            [
                "unaccepted: it has not been acknowledged",
                "edited: it has changed since it was acknowledged",
                "`generalist` is not loaded: a built-in subagent has this name",
                "off: `agents.overrides` switches it off (settings.json:5:",
            ],
        ),
        (
            "hook_rules",
            [
                "SessionStart:startup|clear: its `matcher` is not exactly one of startup,",
                "SessionStart: `hooksConfig.disabled` names it (settings.json:",
                "`SessionStart` is not loaded: its `type` is not `command`",
                "`Stop` is not loaded: the host has no such event",
                "`hooks.json` is not loaded: the file has no `hooks`",
            ],
        ),
        (
            "server_rules",
            [
                "Disabled: it is disabled (mcp-server-enablement.json:3:",
                "excluded: `mcp.excluded` names it (settings.json:",
                "unlisted: `mcp.allowed` leaves it out (settings.json:",
                "narrowed: `mcp.allowed` leaves it out (/repo/.gemini/settings.json:",
                "`emptied` is not loaded: it has no `command`",
            ],
        ),
        (
            "tool_excluded_by_an_extension",
            [
                "helper: the extension `kit` removes the tool `invoke_agent`",
                "kit: it takes invoke_agent, activate_skill from the model",
            ],
        ),
        ("tool_denied_by_a_policy", ["helper: a policy denies the tool `invoke_agent`"]),
        (
            "context_and_imports",
            [
                "`gone.md` matches no file",
                "the host allows no `..` or absolute path here",
                "not sent: it is empty (extensions/kit/blank.md)",
                "not sent: an import must stay in the project (extensions/kit/GEMINI.md)",
            ],
        ),
    ],
)
def test_each_loss_has_its_reason(site, name, expected):
    SCENES[name](site)
    found = reasons(site)
    assert [line for line in expected if line not in found] == [], found
