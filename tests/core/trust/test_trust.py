import json

import pytest

from skillyard import limits
from tests.support.site import codes, skill_text
from tests.support.terminal import at_terminal

WAYS_OUT = {
    "a linked AGENTS.md": lambda site: site.link("AGENTS.md", site.path("~/private/x/SKILL.md")),
    "a linked skill": lambda site: site.link(".agents/skills/x", site.path("~/private/x")),
    "a linked root": lambda site: site.link(".claude/skills", site.path("~/private")),
    "a linked parent": lambda site: site.link(".agents", site.path("~/linked")),
    "an entry": lambda site: site.write("opencode.json", {"instructions": ["~/private/x/*"]}),
    "a parent": lambda site: site.write("opencode.json", {"instructions": ["../home/private/x/*"]}),
    "a skills path": lambda site: site.write("opencode.json", {"skills": ["~/private"]}),
    "the user's own entry": lambda site: (
        site.write("~/.config/opencode/opencode.json", {"instructions": ["rules.md"]}),
        site.link("rules.md", site.path("~/private/x/SKILL.md")),
    ),
}


@pytest.fixture(autouse=True)
def private_file(site):
    site.write("~/private/x/SKILL.md", skill_text("x", "PRIVATE"))
    site.link("~/linked/skills", site.path("~/private"))


def is_trusted(site):
    return site.json("trust", "--dry-run")["trusted"]


@pytest.mark.parametrize("way", WAYS_OUT)
def test_an_outside_file_reaches_a_model_only_with_trust(either, way):
    WAYS_OUT[way](either)
    answer = either.json("prompt")
    assert "PRIVATE" not in json.dumps(answer) and "untrusted" in codes(answer)
    assert not either.json("load", "x", "--yes")["ok"]
    assert "PRIVATE" in either.run("prompt", "--trust").stdout
    assert "PRIVATE" not in either.run("prompt").stdout
    either.run("trust")
    assert "PRIVATE" in either.run("prompt").stdout
    either.run("trust", "--remove")
    assert "PRIVATE" not in either.run("prompt").stdout


def test_the_users_own_links_need_no_trust(either):
    either.link("~/.agents/skills/x", either.path("~/private/x"))
    assert either.json("load", "x")["ok"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".opencode/plugin/p.js", "import '../lib/h.js'; run()"),
        (".opencode/lib/h.js", "changed"),
        (".opencode/plugins/new.ts", ""),
        (".opencode/command/c.md", "!`rm x`"),
        ("opencode.json", {"instructions": ["http://127.0.0.1:9/x"]}),
        ("opencode.json", {"plugin": ["some-package"]}),
        ("opencode.json", {"mcp": {"m": {"type": "local", "command": ["x"]}}}),
        ("opencode.json", {"username": "{env:HOME}"}),
    ],
)
def test_anything_new_to_run_or_reach_asks_again(either, name, content):
    either.write(".opencode/plugin/p.js", "import '../lib/h.js'")
    either.write(".opencode/lib/h.js", "")
    either.write(".opencode/command/c.md", "!`ls`")
    either.run("trust")
    either.skill("harmless")
    either.write(".opencode/command/c.md", "Reworded: !`ls`")
    assert is_trusted(either)
    either.write(name, content)
    assert not is_trusted(either)


def test_a_yes_at_a_terminal_is_remembered(site):
    WAYS_OUT["a linked skill"](site)
    status, shown = at_terminal(site, "load", "x", typed="y\n")
    assert status == 0 and "outside file" in shown
    assert is_trusted(site)


def test_false_overrides_the_list_and_the_variable(site):
    WAYS_OUT["a linked skill"](site)
    site.run("trust")
    site.env["SKILLYARD_TRUST"] = "1"
    assert "PRIVATE" not in site.workspace(trust=False).prompt()


@pytest.mark.parametrize(
    ("text", "code"), [("{", "stored_damaged"), ('{"version": 9}', "stored_newer")]
)
def test_a_list_that_cannot_be_read_is_left_alone(site, text, code):
    path = site.write("~/.local/state/skillyard/trust.json", text)
    assert site.json("trust")["error"]["code"] == code
    assert path.read_text() == text


def test_format_1_of_the_list_is_read(site):
    stored = {"version": 1, "projects": {str(site.cwd): {"opencode-v1": []}}}
    site.write("~/.local/state/skillyard/trust.json", stored)
    assert is_trusted(site)


def test_a_home_that_is_a_repository_does_not_make_its_folders_one_project(either):
    either.repository("~/")
    either.write("~/.config/opencode/opencode.json", {"instructions": ["rules.md"]})
    for name in ("p", "q"):
        either.link(f"~/{name}/rules.md", either.path("~/private/x/SKILL.md"))
    either.run("trust", "-C", either.path("~/p"))
    assert "PRIVATE" in either.run("prompt", "-C", either.path("~/p")).stdout
    assert "PRIVATE" not in either.run("prompt", "-C", either.path("~/q")).stdout


def test_a_config_in_the_project_is_the_projects_whoever_names_it(either):
    either.env["OPENCODE_CONFIG"] = "c.json"
    either.write("c.json", {"instructions": ["~/private/x/SKILL.md"]})
    assert "untrusted" in codes(either.json("prompt"))


def test_a_changed_server_script_asks_again(site):
    site.write("opencode.json", {"mcp": {"s": {"type": "local", "command": ["python3", "s.py"]}}})
    site.write("s.py", "one")
    assert "s (runs python3)" in site.run("trust").stdout
    site.write("s.py", "two")
    assert not is_trusted(site)


def folder_names():
    return [f"d{number}" for number in range(limits.CODE_FOLDERS + 1)]


def many_folders(site):
    for folder in folder_names():
        site.write(f"{folder}/other")
    return f"{folder_names()[-1]}/last"


def in_a_command(site):
    return (
        f"for d in {' '.join(folder_names())}; do sh $d/last.sh; done",
        f"{many_folders(site)}.sh",
    )


def in_a_shell_script(site):
    command, last = in_a_command(site)
    site.write("hook.sh", command)
    return "./hook.sh", last


def in_a_python_path(site):
    site.write("hook.py", f"sys.path += {folder_names()}\nimport last")
    return "python hook.py", f"{many_folders(site)}.py"


def in_a_program_that_starts_scripts(site):
    site.write("hook.py", f"for d in {folder_names()}: subprocess.run(Path(d, 'last.sh'))")
    return "python hook.py", f"{many_folders(site)}.sh"


def in_package_scripts(site):
    count = limits.PACKAGE_SCRIPTS
    scripts = {f"s{number}": f"npm run s{number + 1}" for number in range(count)}
    site.write("package.json", {"scripts": scripts | {f"s{count}": "./last.sh"}})
    return "npm run s0", "last.sh"


def write_hook(site, command):
    site.host = "claude-code"
    hooks = [{"type": "command", "command": command}]
    site.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": hooks}]}})


@pytest.mark.parametrize(
    "lay_out",
    [
        in_a_command,
        in_a_shell_script,
        in_a_python_path,
        in_a_program_that_starts_scripts,
        in_package_scripts,
    ],
)
def test_a_change_to_code_beyond_a_limit_ends_trust(site, lay_out):
    command, last = lay_out(site)
    site.write(last, "before")
    write_hook(site, command)
    assert "a change to any file in the project ends trust" in site.run("trust").stdout
    assert site.workspace().trust.is_remembered()
    site.write(last, "after")
    assert not site.workspace().trust.is_remembered()


def test_code_is_followed_to_any_depth_and_other_files_may_change(site):
    write_hook(site, "cd a && cd b && cd c && cd d && cd e && ./last.sh")
    site.write("a/b/c/d/e/last.sh", "before")
    site.workspace().trust.grant()
    site.write("notes.md")
    assert site.workspace().trust.is_remembered()
    site.write("a/b/c/d/e/last.sh", "after")
    assert not site.workspace().trust.is_remembered()
