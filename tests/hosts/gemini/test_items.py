"""What Skillyard says of Gemini CLI's items, beyond which ids a request holds."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.hosts.gemini.enablement import covers
from tests.hosts.gemini.building import (
    ENABLEMENT,
    EXTENSIONS,
    PROJECT,
    USER,
    answer,
    extension,
    hook_group,
    ids_sent,
    link,
    subagent,
    untrusted_folder,
    update,
)
from tests.support.site import codes


def item(site, kind, id):
    (found,) = (row for row in answer(site)["items"] if (row["kind"], row["id"]) == (kind, id))
    return found


def test_an_extension_has_its_version_source_and_deciding_line(site):
    receipt = {"source": "https://me:hunter2@example.invalid/kit", "type": "git"}
    extension(site, "kit", receipt=receipt, version="2.1.0")
    here = "/" + site.cwd.as_posix().lstrip("/")  # As in `/C:/repo`, on Windows.
    path = site.write(ENABLEMENT, {"kit": {"overrides": ["!/*", f"{here}/*", "!/other/*"]}})
    kit = item(site, "plugin", "kit")
    assert (kit["version"], kit["scope"], kit["effect"]) == ("2.1.0", "user", "allow")
    assert kit["marketplace"] == "https://...@example.invalid/kit"
    assert kit["enabled_by"].startswith(f"{path}:5:")
    assert item(site, "skill", "kit")["plugin"] == "kit"


def test_inspect_names_the_line_that_switches_a_skills_extension_off(site):
    extension(site, "kit")
    site.skill("review", root=f"{EXTENSIONS}/kit/skills")
    site.write(ENABLEMENT, {"kit": {"overrides": ["!/*"]}})
    done = site.run("inspect", "review")
    assert f"{ENABLEMENT}:4" in done.stdout + done.stderr


def test_two_extensions_of_one_name_stop_the_host(site):
    extension(site, "kit")
    extension(site, "kit", f"{EXTENSIONS}/copy")
    assert "is also called `kit`" in site.json("list")["error"]["message"]


@given(st.text("/a*?", max_size=7), st.text("/a?", max_size=6))
def test_a_star_matches_any_run_and_may_take_its_slash_along(pattern, middle):
    folder = f"/{middle}/"
    plain = re.escape(pattern).replace("/\\*", "(/.+|/)?").replace("\\*", "(.+)?")
    assert covers(pattern, folder) == bool(re.fullmatch(plain, folder))


def test_an_untrusted_folder_keeps_only_what_needs_no_trust(site):
    expected = untrusted_folder(site)
    assert ids_sent(answer(site)) == expected
    assert item(site, "mcp", "brought")["note"] == "Gemini CLI does not trust this folder"


def test_only_hooks_that_can_add_context_leave_the_answer_open(site):
    update(site, USER, hooks={"AfterAgent": [hook_group("AfterAgent", "")]})
    assert answer(site)["complete"]
    update(site, USER, hooks={"AfterTool": [hook_group("AfterTool", "")]})
    assert not answer(site)["complete"]


def test_a_remote_subagent_and_discovered_tools_leave_the_answer_open(site):
    card = subagent(site, "~/.gemini", "far", extra="agent_card_url: http://127.0.0.1:9/card\n")
    assert item(site, "agent", "far")["tokens"] is None
    card.unlink()
    update(site, PROJECT, tools={"discoveryCommand": "cat tools.json"})
    assert not answer(site)["complete"]


@pytest.mark.parametrize(
    ("model", "entry"),
    [
        ("gemini-2.5-pro", "- a -> B.\n"),
        ("auto-gemini-2.5", "- a -> B.\n"),
        *(
            (model, "<subagent>\n<name>a</name>\n<description>B.</description>\n</subagent>\n")
            for model in ("", "flash", "gemini-3.1-pro-preview", "gemma-4")
        ),
    ],
)
def test_a_subagents_markup_depends_on_the_model(site, model, entry):
    site.env["GEMINI_MODEL"] = model
    subagent(site, "~/.gemini", "a", "B.")
    indentation = 12 if "<" in entry else 0
    assert item(site, "agent", "a")["characters"] == len(entry) + indentation


@pytest.mark.parametrize(
    ("name", "frame"),
    [("~/.gemini/GEMINI.md", 906), ("GEMINI.md", 71), (f"{EXTENSIONS}/kit/GEMINI.md", 75)],
)
def test_the_first_instruction_file_of_a_section_brings_its_frame(site, name, frame):
    extension(site, "kit")
    before = answer(site)["characters"]
    path = site.write(name, "\nText.\n")
    entry = f"--- Context from: {path} ---\nText.\n--- End of Context from: {path} ---\n\n"
    assert answer(site)["characters"] - before == len(entry) + frame


def test_imports_that_multiply_are_cut_short_and_say_so(site):
    site.write("GEMINI.md", "@a0.md " * 200)
    for level in range(5):
        site.write(f"a{level}.md", f"@a{level + 1}.md " * 200)
    assert "not_evaluated" in codes(site.json("instructions"))


def test_an_edited_subagent_is_read_again(site):
    subagent(site, "~/.gemini", "helper")
    assert ids_sent(answer(site)) == {"agent": ["helper"]}
    subagent(site, "~/.gemini", "helper", extra="color: red\n")
    subagent(site, "~/.gemini", "other")
    assert ids_sent(answer(site)) == {"agent": ["other"]}


def test_trust_covers_an_extension_that_is_linked_into_the_project(site):
    link(site, "kit", extension(site, "kit", "tools/kit", mcpServers={"s": {"command": "serve"}}))
    assert "s (runs serve)" in site.run("trust", "--dry-run").stdout


def test_files_below_the_working_folder_arrive_later_with_their_imports(site):
    update(site, USER, context={"fileName": "AGENTS.md"})
    names = ("api/AGENTS.md", "api/GEMINI.md", "api/more.md")
    paths = [str(site.write(name, "See @more.md")) for name in names]
    later = site.json("instructions")["later"]
    assert sorted(file["source"] for file in later) == paths
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "false"
    assert site.json("instructions")["later"] == []
