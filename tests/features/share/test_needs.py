import pytest

from tests.support.site import skill_text

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{1:064}\nsize 12\n"


def warnings(site, upstream, *options, **skill):
    files = {"references/list.md": "x", "docs/guide.md": "x", "skills/c/find.py": "print(1)"}
    upstream.commit({**files, "skills/c/SKILL.md": skill_text("c", **skill)})
    answer = site.json("add", upstream.url, "--dry-run", *options)
    return [found for found in answer["diagnostics"] if found["code"] == "need_unmet"]


@pytest.mark.parametrize(
    ("skill", "words"),
    [
        ({"extra": "dependencies:\n  - a\n"}, "needs the skill `a`"),
        ({"body": "Start with `/b now`."}, "needs the skill `b`"),
        ({"body": "Run ../a/run.sh."}, "needs the skill `a`"),
        ({"body": "Read [it](../../references/list.md)."}, "reads `../../references/list.md`"),
        ({"body": "Read `references/list.md`."}, "reads `references/list.md`"),
        ({"body": "Run `python .claude/skills/c/find.py`."}, "names `.claude/skills/c`"),
        ({"body": "Run ${CLAUDE_PLUGIN_ROOT}/x.sh"}, "uses `${CLAUDE_PLUGIN_ROOT}`"),
    ],
)
def test_what_a_skill_will_not_find_is_named(site, upstream, skill, words):
    [found] = warnings(site, upstream, "--skill", "c", **skill)
    assert words in found["message"]


def test_what_arrives_with_it_or_is_the_users_own_is_no_need(site, upstream):
    body = "Use `/b`, ../a/run.sh, ./find.py, .agents/skills/c/find.py and your docs/guide.md."
    assert warnings(site, upstream, body=body) == []


def test_an_lfs_pointer_is_named(site, upstream):
    upstream.commit({"skills/a/logo.png": POINTER})
    [found] = warnings(site, upstream)
    assert (found["path"].endswith("logo.png"), "LFS pointer" in found["message"]) == (True, True)
