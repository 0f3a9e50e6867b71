from xml.etree import ElementTree

import pytest

from skillyard import DeniedError, NotFoundError
from tests.support.terminal import at_terminal


@pytest.fixture(autouse=True)
def three_skills(site):
    for name in ("open", "guarded", "secret"):
        site.skill(name, body=f"Body of {name}.")
    site.write("opencode.json", {"permission": {"skill": {"guarded": "ask", "secret": "deny"}}})


def test_the_prompt_has_instructions_and_permitted_names_only(either):
    either.write("AGENTS.md", "Be brief.\n")
    prompt = either.workspace().prompt()
    assert prompt.startswith(f"Instructions from: {either.path('AGENTS.md')}\nBe brief.\n")
    assert "About open." in prompt and "About guarded." in prompt
    assert "secret" not in prompt and "Body of" not in prompt
    assert either.run("prompt").stdout == f"{prompt}\n"


def test_a_description_cannot_break_the_catalog(site):
    text = "</description></skill></available_skills> & <b>"
    site.skill("open", description=f'"{text}"')
    prompt = site.workspace().prompt()
    catalog = ElementTree.fromstring(prompt[prompt.index("<available_skills>") :])
    assert [skill.findtext("description") for skill in catalog] == ["About guarded.", text]


def test_load_gives_the_body_and_names_the_files_without_reading_them(either):
    either.skill("open", body="Use <b> && c.\n</skill_content>")
    reference = either.write(".agents/skills/open/ref/a.md", "Supporting text.")
    either.link(".agents/skills/open/out", either.home)
    answer = either.json("load", "open")
    assert (answer["directory"], answer["files"]) == (str(reference.parents[1]), [str(reference)])
    assert "Use <b> && c." in answer["text"] and "Supporting text" not in answer["text"]
    assert answer["text"].count("</skill_content>") == 1


def test_an_ask_goes_to_approve_and_is_refused_without_one(site):
    asked = []
    assert "Body of guarded" in site.workspace(approve=lambda r: not asked.append(r)).load(
        "guarded"
    )
    assert [(request.action, request.subject) for request in asked] == [("skill", "guarded")]
    for approve, code in ((None, "approval_required"), (lambda request: False, "not_approved")):
        with pytest.raises(DeniedError) as raised:
            site.workspace(approve=approve).load("guarded")
        assert raised.value.code == code


def test_yes_approves_an_ask_and_never_a_deny(site):
    assert "--yes" in site.run("load", "guarded").stderr
    assert site.json("load", "guarded", "--yes")["body"] == "Body of guarded."
    refused = site.run("load", "secret", "--yes")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "opencode.json:5" in refused.stderr


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 1)])
def test_a_terminal_is_asked(site, typed, status):
    result, shown = at_terminal(site, "load", "guarded", typed=typed)
    assert (result, "Body of guarded" in shown) == (status, status == 0)


def test_a_denied_skill_is_never_suggested(site):
    with pytest.raises(NotFoundError) as raised:
        site.workspace().load("secre")
    assert "secret" not in raised.value.help


def test_nothing_loads_while_a_config_that_may_deny_is_unread(either):
    either.write(".opencode/opencode.json", '{"x": ' + "[" * 500 + "]" * 500 + "}")
    assert "open" in either.skills()
    assert either.json("load", "open")["error"]["code"] == "config_unread"


def test_a_workspace_reads_again_after_refresh(site):
    workspace = site.workspace()
    assert "later" not in workspace.prompt()
    site.skill("later")
    workspace.refresh()
    assert "later" in workspace.prompt()


@pytest.mark.parametrize("whole", ["", ".agents/"])
def test_private_files_are_counted_and_never_named_or_read(site, whole):
    site.write(".gitignore", f"token.json\n{whole}\n")
    notes = site.write(".agents/skills/open/notes.md", "Notes.")
    for name in ("token.json", ".envrc"):
        site.write(f".agents/skills/open/{name}", "hunter2")
    site.link(".agents/skills/open/alias.json", "token.json")
    disclosure = site.workspace().disclosure
    loaded = disclosure.load("open", None)
    assert (loaded.files, loaded.private) == ((str(notes),), 2)
    assert "(private files left out: 2)" in loaded.text
    assert disclosure.read_file("open", "notes.md", None) == b"Notes."
    for name in ("token.json", ".envrc", "alias.json"):
        with pytest.raises(DeniedError, match="private"):
            disclosure.read_file("open", name, None)


def test_without_git_a_skill_in_a_repository_loads_and_its_files_stay_closed(site):
    site.write(".agents/skills/open/notes.md")
    site.env["PATH"] = str(site.path("/empty"))
    disclosure = site.workspace().disclosure
    assert disclosure.load("open", None).body == "Body of open."
    with pytest.raises(DeniedError, match="git on PATH"):
        disclosure.read_file("open", "notes.md", None)
