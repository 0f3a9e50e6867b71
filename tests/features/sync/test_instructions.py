"""Each host gets each text once, by the least that works."""

from random import Random

import pytest

from skillyard import sync as sync_in_process
from skillyard.hosts import CHECKED_HOSTS
from tests.features.sync.set_ups import cells, lay_out, markdown, states, sync
from tests.support.site import codes

GUIDE = "MARK-guide: run the tests.\n"


@pytest.fixture(autouse=True)
def trusted(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.write("~/.pi/agent/trust.json", {str(site.root): True})


def written(site, answer):
    paths = (step["path"] for step in answer["items"] if step["action"] == "copied")
    return {site.path(path).relative_to(site.cwd).as_posix() for path in paths}


def sent(site, host):
    return "\n".join(file.entry for file in site.workspace(host=host).view.instructions.files)


def test_only_the_host_that_does_not_read_the_shared_file_gets_an_import(site):
    site.write("AGENTS.md", GUIDE)
    assert written(site, sync(site)) == {"GEMINI.md"}
    assert site.path("GEMINI.md").read_text() == "@AGENTS.md\n"


def test_a_host_that_can_name_the_original_gets_no_copy(site):
    site.write("CLAUDE.md", GUIDE)
    assert written(site, sync(site, "opencode-v1", "opencode-v2", "pi")) == {"opencode.json"}
    assert [sent(site, f"opencode-v{n}").count("MARK-guide") for n in "12"] == [1, 1]


def test_a_link_or_an_equal_file_is_the_same_text(site):
    site.write("AGENTS.md", GUIDE)
    site.link("CLAUDE.md", "AGENTS.md")
    site.write("GEMINI.md", GUIDE.replace("\n", "\r\n\r\n"))
    answer = sync(site)
    assert (answer["ok"], answer["changed"], len(answer["table"])) == (True, False, 1)


def test_two_main_texts_that_differ_are_a_conflict(site):
    site.write("AGENTS.md", GUIDE)
    site.write("CLAUDE.md", "Something else altogether.\n")
    answer = sync(site)
    assert (codes(answer), answer["changed"]) == (["originals_differ"], False)


@pytest.mark.parametrize(
    "text", ["@AGENTS.md\n\nUse plan mode for every change.\n", "See AGENTS.md."]
)
def test_an_addition_for_one_host_stays_there(site, text):
    site.write("AGENTS.md", GUIDE * 3)
    site.write("CLAUDE.md", text)
    answer = sync(site)
    assert answer["ok"]
    assert "adds to AGENTS.md" in cells(answer, "instruction", "CLAUDE.md")["codex"]["reason"]
    assert sent(site, "claude-code").count("MARK-guide") == 3


def test_a_subfolders_text_arrives_in_that_folder_only(site):
    lay_out(site, {"AGENTS.md": GUIDE, "CLAUDE.md": "@AGENTS.md\n", "api/AGENTS.md": "MARK-api\n"})
    site.write("tests/fixtures/app/AGENTS.md", "Test data.\n")
    answer = sync(site, "claude-code", "gemini")
    assert written(site, answer) == {"GEMINI.md", "api/CLAUDE.md", "api/GEMINI.md"}
    assert "MARK-api" not in sent(site, "claude-code")


def test_an_import_that_copilot_would_follow_too_gives_way_to_a_rule(site):
    lay_out(site, {"CLAUDE.md": GUIDE, "api/AGENTS.md": "MARK-api\n"})
    assert written(site, sync(site, "claude-code", "copilot")) == {".claude/rules/api-agents.md"}
    assert 'paths: ["api/**"]' in site.path(".claude/rules/api-agents.md").read_text()


def test_a_rule_for_some_paths_is_never_sent_for_all(site):
    site.write("~/.claude/rules/api.md", markdown("MARK-api", paths='["*.ts", "src/api"]'))
    answer = sync(site, options=["--global"])
    copy = site.path("~/.copilot/instructions/api.instructions.md").read_text()
    assert 'applyTo: "**/*.ts,src/api/**"' in copy
    assert states(answer, "instruction", ".claude/rules/api.md")["codex"] == "missing"
    assert not any("MARK-api" in sent(site, host) for host in CHECKED_HOSTS)


def test_private_notes_and_secrets_stay(site):
    lay_out(site, {"CLAUDE.local.md": "MARK-mine\n", ".claude/rules/wip.md": "MARK-ignored\n"})
    site.write(".gitignore", "wip.md\n")
    site.write("CLAUDE.md", f"Use the key ghp_{'aB3dE6gH9k' * 4}\n")
    answer = sync(site, "codex")
    assert not answer["changed"]
    assert "GitHub token" in cells(answer, "instruction", "CLAUDE.md")["codex"]["reason"]


def test_a_link_out_of_the_project_is_not_copied_in(site):
    site.link("CLAUDE.md", site.write("~/diary.md", "MARK-diary\n"))
    assert not sync(site)["changed"]


def test_a_copy_is_no_more_readable_than_its_original(site):
    site.write("CLAUDE.md", GUIDE).chmod(0o600)
    sync(site, "codex")
    assert site.path("AGENTS.md").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("seed", range(25))
def test_no_host_loses_a_text_or_gets_it_twice(site, seed):
    random = Random(seed)
    main = random.choice(["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"])
    extras = [".claude/rules/a.md", ".github/instructions/b.instructions.md", ".claude/rules/c.md"]
    names = [main, *random.sample(extras, random.randrange(4))]
    marks = [f"MARK-{number}." for number in range(len(names))]
    lay_out(site, {name: f"{mark}\n" for name, mark in zip(names, marks, strict=True)})
    if "/" not in main and main != "AGENTS.md" and random.random() < 0.5:
        site.write(main, "MARK-0.\n@docs/more.md\n")
        site.write("docs/more.md", "MARK-more.\n")
        marks.append("MARK-more.")
    hosts = random.sample(CHECKED_HOSTS, random.randrange(1, 8))
    sync_in_process(site.workspace(host=hosts), kinds=["instruction"])
    for host in hosts:
        assert [sent(site, host).count(mark) for mark in marks] == [1] * len(marks), host
    assert not sync_in_process(site.workspace(host=hosts), kinds=["instruction"]).changed


def test_a_conflict_holds_no_other_text_up(site):
    lay_out(
        site, {"AGENTS.md": GUIDE, "CLAUDE.md": "Other.\n", ".claude/rules/r.md": "MARK-rule\n"}
    )
    sync(site, "claude-code", "opencode-v1")
    assert "MARK-rule" in sent(site, "opencode-v1")


def test_skipping_the_other_main_text_takes_the_import_away(site):
    lay_out(site, {"AGENTS.md": GUIDE, "CLAUDE.md": "Other.\n"})
    for name in ("CLAUDE.md", "AGENTS.md"):
        site.write("skillyard.toml", f'[sync]\nskip = ["{name}"]\n')
        assert sync(site, "claude-code", "gemini")["ok"]
    assert "MARK-guide" not in sent(site, "claude-code")


def test_a_joined_copy_has_no_import_left_that_would_fail(site):
    lay_out(site, {"~/.claude/CLAUDE.md": f"{GUIDE}@more.md\n", "~/.claude/more.md": "MARK-more\n"})
    site.write("~/.gemini/GEMINI.md", "## Gemini Added Memories\n- Likes tea\n")
    assert sync(site, "gemini", "codex", options=["--global"])["ok"]
    assert (sent(site, "gemini").count("MARK-more"), "failed" in sent(site, "gemini")) == (1, False)
    assert "tea" not in sent(site, "codex")


def test_a_text_past_codexs_limit_is_named_as_such(site):
    site.write("CLAUDE.md", "".join(f"Rule number {number}.\n" for number in range(3_000)))
    assert "32,768" in cells(sync(site, "codex"), "instruction", "CLAUDE.md")["codex"]["reason"]


def test_a_page_that_is_named_like_a_skill_hides_no_folder(site):
    lay_out(site, {"docs/AGENTS.md": GUIDE, "docs/skill.md": "A page."})
    assert written(site, sync(site, "gemini")) == {"docs/GEMINI.md"}


def test_a_text_that_is_not_utf_8_is_not_copied_garbled(site):
    site.write("CLAUDE.md", "Café.\n".encode("latin-1"))
    assert "UTF-8" in cells(sync(site, "codex"), "instruction", "CLAUDE.md")["codex"]["reason"]
